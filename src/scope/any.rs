//! A scope whose version is known only at run time.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{FromOutside, Path, Scope, V0, V1, Version, deserialize_parsed};
use crate::error::ContractError;

/// A scope of either version, for reading data that may hold both.
///
/// It has no `covers`: match on it first, and the compiler keeps the versions apart from there.
///
/// ```
/// use scoped_recall::{AnyScope, scope};
///
/// match AnyScope::parse("acme/alice")? {
///     AnyScope::V0(alice) => assert!(scope!("acme").covers(&alice)),
///     AnyScope::V1(_) => unreachable!("a native path starts with `[`"),
/// }
/// # Ok::<(), scoped_recall::ContractError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a new version should break every match")]
pub enum AnyScope {
    /// A positional scope.
    V0(Scope<V0>),
    /// A scope of `(kind, id)` pairs.
    V1(Scope<V1>),
}

impl AnyScope {
    /// Reads the canonical path of either version.
    ///
    /// # Escape hatch
    /// As for [`Scope::parse`].
    ///
    /// # Errors
    /// If `path` is not the canonical path of any scope.
    pub fn parse(path: &str) -> Result<Self, ContractError> {
        let parse = if path.starts_with('[') { Path::parse_native } else { Path::parse_positional };
        parse(path).map(Self::from_path)
    }

    /// The canonical path. The paths of the two versions never coincide.
    #[must_use]
    pub fn path(&self) -> &str {
        self.erased().as_str()
    }

    /// 0 for [`V0`] and 1 for [`V1`].
    #[must_use]
    pub fn identity_version(&self) -> u8 {
        self.erased().is_native().into()
    }

    pub(crate) fn from_path(path: Path) -> Self {
        match path.is_native() {
            false => Self::V0(Scope::from_path(path)),
            true => Self::V1(Scope::from_path(path)),
        }
    }

    fn erased(&self) -> &Path {
        match self {
            Self::V0(scope) => scope.erased(),
            Self::V1(scope) => scope.erased(),
        }
    }
}

impl<V: Version> From<Scope<V>> for AnyScope {
    fn from(scope: Scope<V>) -> Self {
        Self::from_path(scope.erased().clone())
    }
}

impl<V: Version> TryFrom<AnyScope> for Scope<V> {
    type Error = ContractError;

    fn try_from(scope: AnyScope) -> Result<Self, ContractError> {
        if scope.identity_version() != V::NUMBER {
            return Err(ContractError::MixedVersions {
                scope: scope.erased().to_string(),
                found: scope.identity_version(),
                required: V::NUMBER,
            });
        }
        Ok(Self::from_path(scope.erased().clone()))
    }
}

impl fmt::Display for AnyScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.path())
    }
}

impl FromStr for AnyScope {
    type Err = ContractError;

    fn from_str(path: &str) -> Result<Self, ContractError> {
        Self::parse(path)
    }
}

impl Serialize for AnyScope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.path())
    }
}

#[doc(hidden)]
impl<'de> Deserialize<'de> for AnyScope
where
    &'de Self: FromOutside, // Never holds.
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_parsed(deserializer)
    }
}
