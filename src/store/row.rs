//! A memory as it is stored.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::backend::{Address, Detail, Key, Role, Timestamp};

/// The name of a memory within its scope. It dereferences to `str`.
///
/// An id means nothing without a scope: two scopes may use the same one, and no operation takes
/// an id alone.
///
/// `Debug` does not show it. An application's own id may name a person, and one that release 0.1
/// made is a digest from which a short text can be guessed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RecordId(Arc<str>);

impl RecordId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for RecordId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for RecordId {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for RecordId {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Debug for RecordId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RecordId").finish_non_exhaustive()
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl PartialEq<&str> for RecordId {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl From<&str> for RecordId {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

impl From<String> for RecordId {
    fn from(id: String) -> Self {
        Self(id.into())
    }
}

impl From<&RecordId> for RecordId {
    fn from(id: &RecordId) -> Self {
        id.clone()
    }
}

impl From<RecordId> for Arc<str> {
    fn from(id: RecordId) -> Self {
        id.0
    }
}

/// One memory, already validated. A store hands every field back exactly as it was given.
///
/// Any string may hold any character, NUL included.
#[derive(Clone, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct Row {
    /// Unique in its scope.
    pub id: RecordId,
    /// Its place in the order of writing: unique in its scope, above 0 and below 2⁶³.
    pub position: u64,
    /// What is remembered.
    pub text: Arc<str>,
    /// When it happened.
    pub recorded_at: Timestamp,
    /// The first instant at which no read may show it.
    pub expires_at: Option<Timestamp>,
    /// Its kind, and what only that kind has.
    pub detail: Detail,
    /// The application's own data, as JSON text. Never `null`.
    pub metadata: Option<Arc<str>>,
    /// The text's vector.
    pub vector: Option<Arc<Embedding>>,
    /// Where it was first written, if it is a promoted copy.
    pub origin: Option<Arc<Origin>>,
}

impl Row {
    /// Whether the row has not expired at `now`.
    pub fn is_live(&self, now: Timestamp) -> bool {
        self.expires_at.is_none_or(|expiry| now < expiry)
    }

    /// Whether a recall may find the row, and so whether it should have a vector.
    pub fn is_searchable(&self) -> bool {
        !self.text.is_empty() && !matches!(self.detail, Detail::Message { role: Role::Tool, .. })
    }

    /// The length of its text, metadata and tool calls together.
    pub fn bytes(&self) -> u64 {
        let tools = match &self.detail {
            Detail::Message { tools, .. } => tools.as_deref(),
            Detail::Fact { .. } | Detail::Part { .. } => None,
        };
        let texts = [Some(&*self.text), self.metadata.as_deref(), tools];
        texts.into_iter().flatten().map(|text| text.len() as u64).sum()
    }

    /// A row of nothing but text, for checks of a store.
    #[cfg(any(feature = "conformance", all(test, feature = "sqlite")))]
    pub(super) fn plain(id: &str, text: &str) -> Self {
        Self {
            id: id.into(),
            position: 0,
            text: text.into(),
            recorded_at: Timestamp::from_micros(0),
            expires_at: None,
            detail: Detail::FACT,
            metadata: None,
            vector: None,
            origin: None,
        }
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row")
            .field("position", &self.position)
            .field("kind", &self.detail.kind())
            .field("text", &format_args!("<{} bytes>", self.text.len()))
            .finish_non_exhaustive()
    }
}

/// A vector, with the name of the model that made it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct Embedding {
    /// Vectors of different models are never compared.
    pub model: Arc<str>,
    /// At least one number, all finite.
    pub values: Box<[f32]>,
}

impl fmt::Debug for Embedding {
    // Text can be reconstructed from its vector.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Embedding({:?}, <{} values>)", self.model, self.values.len())
    }
}

/// The memory that a promoted copy was first made from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct Origin {
    /// The scope that it was written in.
    pub scope: Address,
    /// Its id there.
    pub id: RecordId,
}

impl Origin {
    /// Every key by which [`Transaction::copies`](super::backend::Transaction::copies) must find
    /// the copy: those of the scope's lineage, and one for the memory itself.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.scope.lineage().iter().copied().chain([self.key()])
    }

    /// No level has an empty kind, so this is never a scope's key.
    pub(crate) fn key(&self) -> Key {
        self.scope.key().child("", &self.id)
    }
}
