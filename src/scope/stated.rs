//! Scopes as they arrive from outside.

use std::{fmt, str::FromStr};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

use super::{Scope, Version};
use crate::error::ContractError;

/// A scope that someone outside claims, and that nothing has checked yet.
///
/// In JSON it is a path or an array of `[kind, id]` pairs. It becomes a [`Scope`] only when
/// it is checked against the authenticated one, by
/// [`Composition::turn_within`](crate::Composition::turn_within) or by a `Subtree`.
///
/// ```
/// use scoped_recall::{Composition, StatedScope, V1, scope};
///
/// let stated: StatedScope = serde_json::from_str(r#"[["org","acme"],["team","ml"]]"#)?;
/// let team = Composition::<V1>::unbound().turn_within(&scope!("org" => "acme"), Some(&stated))?;
/// assert_eq!(team, scope!("org" => "acme", "team" => "ml"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct StatedScope(Claim);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
enum Claim {
    Path(String),
    Levels(Vec<(String, String)>),
}

impl StatedScope {
    pub(crate) fn check<V: Version>(&self) -> Result<Scope<V>, ContractError> {
        match &self.0 {
            Claim::Path(path) => Scope::parse(path),
            Claim::Levels(levels) => {
                let native = Scope::from_levels(levels)?;
                match V::NUMBER {
                    0 => Err(ContractError::TypedScopeInV0 { levels: native.to_string() }),
                    _ => Ok(Scope::from_path(native.erased().clone())),
                }
            }
        }
    }
}

/// A stated path, such as a header's value.
impl From<String> for StatedScope {
    fn from(path: String) -> Self {
        Self(Claim::Path(path))
    }
}

/// A stated path, such as a header's value.
impl From<&str> for StatedScope {
    fn from(path: &str) -> Self {
        path.to_owned().into()
    }
}

/// A stated path, such as a header's value.
impl From<&String> for StatedScope {
    fn from(path: &String) -> Self {
        path.clone().into()
    }
}

impl<'de> Deserialize<'de> for StatedScope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ClaimVisitor).map(Self)
    }
}

// By hand, because `untagged` would say only that no variant matched.
struct ClaimVisitor;

impl<'de> Visitor<'de> for ClaimVisitor {
    type Value = Claim;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a scope's path, or an array of [kind, id] pairs")
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<Claim, E> {
        Ok(Claim::Path(path.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, levels: A) -> Result<Claim, A::Error> {
        // serde's own error would repeat a client's text at any length.
        Vec::deserialize(SeqAccessDeserializer::new(levels))
            .map(Claim::Levels)
            .map_err(|_| de::Error::custom("each level of a scope is a [kind, id] pair of strings"))
    }
}

/// Deserializes a string through `FromStr`, so that serde enforces the same rules in the same words.
pub(crate) fn deserialize_parsed<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err = ContractError>,
{
    String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
}
