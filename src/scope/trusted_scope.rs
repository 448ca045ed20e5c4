//! Serde for a scope in data that only your own code writes, such as a job queue or a signed token.
//!
//! The field may be a [`Scope`] or an [`AnyScope`], or an `Option` or a `Vec` of either.
//!
//! ```
//! use scoped_recall::{Scope, V0, scope};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Job {
//!     #[serde(with = "scoped_recall::trusted_scope")]
//!     owner: Scope<V0>,
//! }
//!
//! let job: Job = serde_json::from_str(r#"{"owner":"acme/alice"}"#)?;
//! assert_eq!(job.owner, scope!("acme/alice"));
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! A field that a client can write is a [`StatedScope`](crate::StatedScope).

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{AnyScope, Scope, Version};
use crate::error::ContractError;

/// Writes each scope as its path.
///
/// # Errors
/// Those of the serializer.
pub fn serialize<T: Scopes, S: Serializer>(scopes: &T, serializer: S) -> Result<S::Ok, S::Error> {
    scopes.serialize(serializer)
}

/// Reads each scope from its path.
///
/// # Escape hatch
/// The path's form is checked, and its owner is not.
///
/// # Errors
/// If a path is not a scope's, or is of the other version.
pub fn deserialize<'de, T: Scopes, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::parse(Deserialize::deserialize(deserializer)?).map_err(de::Error::custom)
}

use seal::Scopes;

mod seal {
    use super::{ContractError, Serialize, de};

    #[diagnostic::on_unimplemented(
        message = "`trusted_scope` reads a scope, or an `Option` or a `Vec` of scopes, and `{Self}` is none of them"
    )]
    pub trait Scopes: Serialize + Sized {
        type Paths: de::DeserializeOwned;
        fn parse(paths: Self::Paths) -> Result<Self, ContractError>;
    }
}

impl<V: Version> Scopes for Scope<V> {
    type Paths = String;
    fn parse(path: String) -> Result<Self, ContractError> {
        path.parse()
    }
}

impl Scopes for AnyScope {
    type Paths = String;
    fn parse(path: String) -> Result<Self, ContractError> {
        path.parse()
    }
}

impl<T: Scopes> Scopes for Option<T> {
    type Paths = Option<T::Paths>;
    fn parse(path: Self::Paths) -> Result<Self, ContractError> {
        path.map(T::parse).transpose()
    }
}

impl<T: Scopes> Scopes for Vec<T> {
    type Paths = Vec<T::Paths>;
    fn parse(paths: Self::Paths) -> Result<Self, ContractError> {
        paths.into_iter().map(T::parse).collect()
    }
}
