//! How a store names a scope.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::StoreError;
use crate::scope::{AnyScope, Scope, Version};

/// A SHA-256 digest that stands for a scope, for one memory of a scope, or for a fact's text.
///
/// A path can outgrow an index entry, and invites prefix matching and collation. A key has a fixed
/// size and can only be equal or not.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key([u8; 32]);

impl Key {
    /// The bytes to store. Keys are ordered as these bytes are.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// Restores a stored key.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The SHA-256 digest of a fact's text, by which a repeat finds it.
    pub fn of_text(text: &str) -> Self {
        Self(Sha256::digest(text).into())
    }

    /// The key of the level below, as in a hash chain. The kind's length is hashed too, so that
    /// the kind `a` with the id `bc` differs from the kind `ab` with the id `c`.
    pub(super) fn child(&self, kind: &str, id: &str) -> Self {
        let digest = Sha256::new()
            .chain_update(self.0)
            .chain_update((kind.len() as u32).to_be_bytes())
            .chain_update(kind)
            .chain_update(id);
        Self(digest.finalize().into())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// A scope of either version as a store sees it: a path, and a [`Key`] for each of its levels.
#[derive(Clone, Eq)]
pub struct Address {
    path: Arc<str>,
    lineage: Arc<[Key]>,
}

impl Address {
    /// The address of `scope`, in time linear in its path.
    ///
    /// # Escape hatch
    ///
    /// With an address and a store, code can read and write that scope with no check. Only a
    /// backend and its tests need one.
    pub fn of<V: Version>(scope: &Scope<V>) -> Self {
        let mut key = Key([scope.identity_version(); 32]);
        let mut lineage = Vec::new();
        for (kind, id) in scope.levels() {
            key = key.child(kind, id);
            lineage.push(key);
        }
        Self { path: scope.path().into(), lineage: lineage.into() }
    }

    /// Restores an address from its stored [`path`](Self::path).
    ///
    /// # Escape hatch
    ///
    /// As [`of`](Self::of), for any path at all.
    ///
    /// # Errors
    ///
    /// [`StoreError::Damaged`] if `path` is not a scope's path.
    pub fn parse(path: &str) -> Result<Self, StoreError> {
        Ok(match AnyScope::parse(path).map_err(StoreError::damaged)? {
            AnyScope::V0(scope) => Self::of(&scope),
            AnyScope::V1(scope) => Self::of(&scope),
        })
    }

    /// The scope's canonical path. Store it to hand it back, and never search by it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The scope's own key.
    pub fn key(&self) -> Key {
        self.lineage[self.lineage.len() - 1]
    }

    /// The keys of the scope's ancestors: the root first, its own last.
    pub fn lineage(&self) -> &[Key] {
        &self.lineage
    }

    /// Whether `other` is this scope or lies below it.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self == other || self.is_above(other)
    }

    pub(crate) fn root(&self) -> Key {
        self.lineage()[0]
    }

    /// Whether `other` is a descendant of this scope, and not the scope itself.
    pub(crate) fn is_above(&self, other: &Self) -> bool {
        let depth = self.lineage.len();
        other.lineage.len() > depth && other.lineage[depth - 1] == self.key()
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Address").field(&self.path).finish()
    }
}
