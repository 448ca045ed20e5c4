//! A contribution's settings, as data.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, MapAccess, Visitor},
    ser::SerializeStruct,
};

use super::{ContributionId, Layer, Sharing, Tier, vocabulary::vocabulary};

/// A contribution's settings as plain data: what [`spec`](crate::Contribution::spec) shows, and
/// what [`from_declaration`](crate::Contribution::from_declaration) checks.
///
/// In serde it is a map. Only `contribution_id` is required, and an unknown or repeated key is
/// refused. The defaults are those of a recall.
///
/// ```
/// use scoped_recall::{ContractError, Contribution, Declaration, StaticSource};
///
/// let declaration: Declaration = serde_json::from_str(r#"{"contribution_id":"faq","layer":"L0"}"#)?;
/// let refused = Contribution::from_declaration(declaration, StaticSource::new("…"));
/// assert!(matches!(refused, Err(ContractError::RecallOnL0 { .. })));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name. The key is `contribution_id`.
    pub id: ContributionId,
    /// The part of the application that declares it, for reports. The default is `memory`.
    pub capability: Cow<'static, str>,
    /// The default is `L2`.
    pub layer: Layer,
    /// The default is `session`.
    pub tier: Tier,
    /// The key is `scope`. The default, also for `null`, is `deployment`.
    pub sharing: Sharing,
    /// Its place within its layer and tier, lowest first. The default is 0.
    pub order: i32,
    /// Whether a sub-agent's prompt takes it. The default is true.
    pub inherit: bool,
    /// Whether a compile fails rather than drop it. The default is false.
    pub pinned: bool,
    /// Whether an offline compile fails rather than go without it. The default is true.
    pub requires_hydration: bool,
    /// Whether its passages are numbered for the model to cite. The default is false.
    pub cited: bool,
    /// The most of a prompt's budget that it may take, in the budget's unit. The default is no cap.
    pub cap: Option<usize>,
}

impl Declaration {
    /// The default settings of a recall.
    #[must_use]
    pub const fn new(id: ContributionId) -> Self {
        Self {
            id,
            capability: Cow::Borrowed("memory"),
            layer: Layer::L2,
            tier: Tier::Session,
            sharing: Sharing::Deployment,
            order: 0,
            inherit: true,
            pinned: false,
            requires_hydration: true,
            cited: false,
            cap: None,
        }
    }
}

vocabulary! {
    Key as "key of a declaration" {
        Id = "contribution_id",
        Capability = "capability",
        Layer = "layer",
        Tier = "tier",
        Sharing = "scope",
        Order = "order",
        Inherit = "inherit",
        Pinned = "pinned",
        RequiresHydration = "requires_hydration",
        Cited = "cited",
        Cap = "cap",
    }
}

impl Serialize for Declaration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The specification has neither `cited` nor `cap`, so each is written only if it is set.
        let keys = 9 + usize::from(self.cited) + usize::from(self.cap.is_some());
        let mut map = serializer.serialize_struct("Declaration", keys)?;
        map.serialize_field(Key::Id.as_str(), &self.id)?;
        map.serialize_field(Key::Capability.as_str(), &self.capability)?;
        map.serialize_field(Key::Layer.as_str(), &self.layer)?;
        map.serialize_field(Key::Tier.as_str(), &self.tier)?;
        map.serialize_field(Key::Sharing.as_str(), &self.sharing)?;
        map.serialize_field(Key::Order.as_str(), &self.order)?;
        map.serialize_field(Key::Inherit.as_str(), &self.inherit)?;
        map.serialize_field(Key::Pinned.as_str(), &self.pinned)?;
        map.serialize_field(Key::RequiresHydration.as_str(), &self.requires_hydration)?;
        if self.cited {
            map.serialize_field(Key::Cited.as_str(), &self.cited)?;
        }
        if self.cap.is_some() {
            map.serialize_field(Key::Cap.as_str(), &self.cap)?;
        }
        map.end()
    }
}

// By hand, because the derive would take an array for a map, and would repeat an unknown key in
// its error unescaped and at any length.
impl<'de> Deserialize<'de> for Declaration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(DeclarationVisitor)
    }
}

struct DeclarationVisitor;

impl<'de> Visitor<'de> for DeclarationVisitor {
    type Value = Declaration;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map that declares a contribution")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Declaration, M::Error> {
        let mut read = Declaration::new(super::id_literal("unread"));
        let mut seen = Vec::new();
        while let Some(key) = map.next_key::<Key>()? {
            if seen.contains(&key) {
                return Err(de::Error::duplicate_field(key.as_str()));
            }
            seen.push(key);
            match key {
                Key::Id => read.id = map.next_value()?,
                Key::Capability => read.capability = map.next_value()?,
                Key::Layer => read.layer = map.next_value()?,
                Key::Tier => read.tier = map.next_value()?,
                Key::Sharing => {
                    read.sharing = map.next_value::<Option<_>>()?.unwrap_or(read.sharing)
                }
                Key::Order => read.order = map.next_value()?,
                Key::Inherit => read.inherit = map.next_value()?,
                Key::Pinned => read.pinned = map.next_value()?,
                Key::RequiresHydration => read.requires_hydration = map.next_value()?,
                Key::Cited => read.cited = map.next_value()?,
                Key::Cap => read.cap = map.next_value()?,
            }
        }
        if !seen.contains(&Key::Id) {
            return Err(de::Error::missing_field(Key::Id.as_str()));
        }
        Ok(read)
    }
}
