//! The `Scope` type.

use std::{
    borrow::Borrow,
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    str::FromStr,
};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    AnyScope, FromOutside, LevelId, Path, Positional, SameVersion, V0, V1, Version,
    deserialize_parsed, grammar::POSITIONAL_KINDS,
};
use crate::error::{ContractError, field};

/// Where a memory lives. A memory is visible in its scope and below, never above or beside it.
///
/// ```
/// use scoped_recall::{Scope, scope};
///
/// let session = Scope::positional("acme").principal("alice").session("s1").build()?;
/// let alice = session.up_to_principal()?;
///
/// assert!(alice.covers(&session)); // below
/// assert!(!alice.covers(&scope!("acme"))); // above
/// assert!(!alice.covers(&scope!("acme/bob"))); // beside
/// # Ok::<(), scoped_recall::ContractError>(())
/// ```
///
/// | | `Scope<V0>` | `Scope<V1>` |
/// |---|---|---|
/// | levels | `tenant`, `principal`, `session`, with no gaps | any number, of any kinds |
/// | ids | `A-Z a-z 0-9 _ . : @ -` | any text that is not blank and has no control character |
/// | path | `acme/alice` | `["memory-scope",1,[["org","acme"],["team","ml"]]]` |
/// | built by | [`positional`](Scope::positional) | [`from_levels`](Scope::from_levels), [`child`](Scope::child) |
///
/// Every value is valid, and has one path of at most 65,536 bytes, which is also its form in
/// `Display`, `FromStr` and `Serialize`. It does not deserialize, since a scope in a request is
/// only a claim: see [`StatedScope`](crate::StatedScope) and [`trusted_scope`](crate::trusted_scope).
///
/// Ids are never normalised or case-folded. A clone does not
/// allocate. Scopes sort level by level, so a scope comes just before its descendants; to ask
/// about visibility, use [`covers`](Scope::covers) and not `<`.
pub struct Scope<V> {
    path: Path,
    version: PhantomData<fn() -> V>,
}

impl Scope<V0> {
    /// Starts a positional scope at its tenant.
    ///
    /// # Escape hatch
    /// The ids can name any tenant, so take them from your authentication. To go below a scope that
    /// you have, call [`with_session`](Scope::with_session).
    pub fn positional(tenant: impl LevelId) -> Positional {
        Positional::new(tenant.as_text())
    }

    /// The tenant's id.
    ///
    /// ```
    /// let alice = scoped_recall::scope!("acme/alice");
    /// assert_eq!((alice.tenant(), alice.principal(), alice.session()), ("acme", Some("alice"), None));
    /// ```
    #[must_use]
    pub fn tenant(&self) -> &str {
        self.segments().next().expect("a scope has at least one level")
    }

    /// The principal's id, unless this is a tenant's own scope.
    #[must_use]
    pub fn principal(&self) -> Option<&str> {
        self.segments().nth(1)
    }

    /// The session's id, if this is a session's scope.
    #[must_use]
    pub fn session(&self) -> Option<&str> {
        self.segments().nth(2)
    }

    /// The tenant's scope. What is written there is visible to all of the tenant's principals.
    #[must_use]
    pub fn up_to_tenant(&self) -> Self {
        Self::from_path(self.path.truncated(1))
    }

    /// The principal's scope. What is written there is visible in all of its sessions.
    ///
    /// # Errors
    /// If this scope has no principal. It never falls back to the tenant.
    pub fn up_to_principal(&self) -> Result<Self, ContractError> {
        self.up_to(POSITIONAL_KINDS[1])
    }

    /// The session `id` of this scope's principal. The id may be a client's: it cannot name anyone
    /// else's session.
    ///
    /// ```
    /// use scoped_recall::scope;
    ///
    /// assert_eq!(scope!("acme/alice").with_session("s1")?, scope!("acme/alice/s1"));
    /// assert!(scope!("acme").with_session("s1").is_err());
    /// # Ok::<(), scoped_recall::ContractError>(())
    /// ```
    ///
    /// # Errors
    /// If this scope has no principal or is another session's, or as for [`Positional::build`].
    pub fn with_session(&self, id: impl LevelId) -> Result<Self, ContractError> {
        let user = self.up_to_principal()?;
        let principal = user.principal().expect("it ends in its principal");
        let session = Self::positional(user.tenant()).principal(principal).session(id).build()?;
        self.narrow_to(&session)
    }

    /// This scope, if it is a session's.
    ///
    /// # Errors
    /// If it has no session. It never falls back to the principal.
    pub fn up_to_session(&self) -> Result<Self, ContractError> {
        self.up_to(POSITIONAL_KINDS[2])
    }
}

impl Scope<V1> {
    /// A `V1` scope from `(kind, id)` pairs, root first. Kinds may repeat.
    ///
    /// ```
    /// use scoped_recall::Scope;
    ///
    /// let team = Scope::from_levels([("org", "Acme & Co"), ("team", "ml")])?;
    /// assert!(team.covers(&team.child("user", "花子")?));
    /// # Ok::<(), scoped_recall::ContractError>(())
    /// ```
    ///
    /// # Escape hatch
    /// The ids can name any tenant, so take them from your authentication. To go below a scope that
    /// you have, call [`child`](Scope::child).
    ///
    /// # Errors
    /// If there is no level, a kind or id is blank or holds a control character, or the path
    /// would be too long.
    pub fn from_levels<K: AsRef<str>, I: LevelId>(
        levels: impl IntoIterator<Item: Borrow<(K, I)>>,
    ) -> Result<Self, ContractError> {
        Path::native(None, levels).map(Self::from_path)
    }

    /// The scope one level below this one.
    ///
    /// # Errors
    /// As for [`from_levels`](Scope::from_levels).
    pub fn child(&self, kind: impl AsRef<str>, id: impl LevelId) -> Result<Self, ContractError> {
        Path::native(Some(&self.path), [(kind, id)]).map(Self::from_path)
    }
}

impl<V: Version> Scope<V> {
    /// Reads a canonical path. To build a scope from ids, use a builder and not `format!`: an id
    /// with a `/` in it would parse as two levels.
    ///
    /// # Escape hatch
    /// The path's form is checked, and its owner is not. A client's is a
    /// [`StatedScope`](crate::StatedScope).
    ///
    /// # Errors
    /// If `path` is not, byte for byte, the [`path`](Scope::path) of a scope of this version.
    pub fn parse(path: &str) -> Result<Self, ContractError> {
        let parsed = match V::NUMBER {
            0 => Path::parse_positional(path),
            _ => Path::parse_native(path),
        };
        match parsed {
            Ok(path) => Ok(Self::from_path(path)),
            // If it is a good path of the other version, that is the more useful thing to say.
            Err(error) => match AnyScope::parse(path) {
                Ok(of_other_version) => of_other_version.try_into(),
                Err(_) => Err(error),
            },
        }
    }

    /// Whether a memory written at this scope is visible at `other`: whether `other` is this
    /// scope or lies below it. Levels compare whole, so `acme` does not cover `acmecorp`.
    #[must_use]
    pub fn covers<W: SameVersion<V>>(&self, other: &Scope<W>) -> bool {
        self.path.covers(&other.path)
    }

    /// How many levels `other` lies below this scope, if this scope covers it.
    #[must_use]
    pub fn distance<W: SameVersion<V>>(&self, other: &Scope<W>) -> Option<usize> {
        self.covers(other).then(|| other.path.depth() - self.depth())
    }

    /// `other`, if it is this scope or lies below it: [`covers`](Scope::covers) for use with `?`.
    ///
    /// # Errors
    /// If `other` is above or beside this scope.
    pub fn narrow_to<W: SameVersion<V>>(&self, other: &Scope<W>) -> Result<Self, ContractError> {
        self.path.require_descendant(&other.path).map(|()| other.retag())
    }

    /// The ancestor that ends in the level of this kind, which may be this scope itself.
    ///
    /// In `V0`, prefer [`up_to_principal`](Scope::up_to_principal) and its like, which cannot be
    /// misspelt.
    ///
    /// # Errors
    /// If no level has this kind, or several do.
    pub fn up_to(&self, kind: &str) -> Result<Self, ContractError> {
        let mut matching = (1..).zip(self.levels()).filter(|(_, level)| level.0 == kind);
        match (matching.next(), matching.next()) {
            (Some((depth, _)), None) => self.ancestor(depth),
            (Some(_), Some(_)) => {
                Err(ContractError::KindRepeated { scope: self.to_string(), kind: field(kind) })
            }
            (None, _) if V::NUMBER == 0 && !POSITIONAL_KINDS.contains(&kind) => {
                Err(ContractError::UnknownKind { kind: field(kind) })
            }
            (None, _) => {
                Err(ContractError::KindAbsent { scope: self.to_string(), kind: field(kind) })
            }
        }
    }

    /// The ancestor with `depth` levels: 1 is the root, and [`depth`](Scope::depth) is this scope.
    /// Prefer [`up_to`](Scope::up_to), since depth 2 is a user in one hierarchy and a team in
    /// another.
    ///
    /// # Errors
    /// If `depth` is 0 or more than this scope has.
    pub fn ancestor(&self, depth: usize) -> Result<Self, ContractError> {
        if !(1..=self.depth()).contains(&depth) {
            return Err(ContractError::NoSuchDepth {
                scope: self.path.to_string(),
                depth,
                levels: self.depth(),
            });
        }
        Ok(Self::from_path(self.path.truncated(depth)))
    }

    /// The canonical path, which [`parse`](Scope::parse) reads back.
    #[must_use]
    pub fn path(&self) -> &str {
        self.path.as_str()
    }

    /// Each level's `(kind, id)`, root first.
    pub fn levels(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.path.levels()
    }

    /// Each level's id, root first.
    pub fn segments(&self) -> impl Iterator<Item = &str> + Clone {
        self.levels().map(|(_, id)| id)
    }

    /// The number of levels, which is at least 1.
    #[must_use]
    pub fn depth(&self) -> usize {
        self.path.depth()
    }

    /// 0 for [`V0`] and 1 for [`V1`].
    #[must_use]
    pub fn identity_version(&self) -> u8 {
        V::NUMBER
    }

    /// The caller vouches that `path` is of version `V`.
    pub(crate) fn from_path(path: Path) -> Self {
        debug_assert_eq!(path.is_native(), V::NUMBER == 1);
        Self { path, version: PhantomData }
    }
}

impl<W> Scope<W> {
    /// The same scope as a `Scope<V>`. The bound means that `W` is `V`, but the compiler cannot
    /// infer that.
    pub(crate) fn retag<V>(&self) -> Scope<V>
    where
        W: SameVersion<V>,
    {
        Scope { path: self.path.clone(), version: PhantomData }
    }

    pub(crate) fn erased(&self) -> &Path {
        &self.path
    }
}

impl<V> Clone for Scope<V> {
    fn clone(&self) -> Self {
        Self { path: self.path.clone(), version: PhantomData }
    }
}

// Generic over both sides, so that mixing versions gets our error and not "mismatched types".
impl<V, W: SameVersion<V>> PartialEq<Scope<W>> for Scope<V> {
    fn eq(&self, other: &Scope<W>) -> bool {
        self.path == other.path
    }
}

impl<V: Version> Eq for Scope<V> {}

impl<V: Version> PartialOrd for Scope<V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<V: Version> Ord for Scope<V> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.levels().cmp(other.levels())
    }
}

impl<V> Hash for Scope<V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.as_str().hash(state);
    }
}

impl<V> fmt::Debug for Scope<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scope").field(&self.path).finish()
    }
}

impl<V> fmt::Display for Scope<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.path.as_str())
    }
}

impl<V: Version> FromStr for Scope<V> {
    type Err = ContractError;

    fn from_str(path: &str) -> Result<Self, ContractError> {
        Self::parse(path)
    }
}

impl<V> Serialize for Scope<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.path.as_str())
    }
}

// This impl never applies. It exists so that the error is that of `FromOutside`.
#[doc(hidden)]
impl<'de, V: Version> Deserialize<'de> for Scope<V>
where
    &'de Self: FromOutside, // Never holds.
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_parsed(deserializer)
    }
}
