//! A memory as it is read back.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;

use crate::contribution::{Metadata, Untrusted};
use crate::kind::MemoryKind;
use crate::scope::{AnyScope, Scope, Version};
use crate::store::RecordId;
use crate::store::backend::{Row, Timestamp};

/// A stored memory, from [`Handle::get`](super::Handle::get) or [`Handle::list`](super::Handle::list).
///
/// Its text is [`Untrusted`] and knows its scope, as in a recall. So an entry has no `Serialize` by
/// which a tool's answer could carry raw text to a model. It never tells where a promoted copy came
/// from.
///
/// ```
/// use scoped_recall::{InMemory, Memory, MemoryKind, Record, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice")).root();
/// alice.remember(Record::new("Works at Initech").id("employer")).await?;
///
/// let entry = alice.get("employer").await?.expect("it was just written");
/// assert_eq!((entry.kind(), entry.text().expose()), (MemoryKind::Fact, "Works at Initech"));
/// # Ok(()) }
/// ```
#[derive(Clone, PartialEq)]
pub struct Entry {
    id: RecordId,
    text: Untrusted,
    scope: AnyScope,
    kind: MemoryKind,
    recorded_at: Timestamp,
    expires_at: Option<Timestamp>,
    episode: Option<Arc<str>>,
    metadata: Option<Metadata>,
}

impl Entry {
    pub(super) fn new<V: Version>(row: Row, scope: &Scope<V>) -> Self {
        let Row { id, text, recorded_at, expires_at, detail, metadata, .. } = row;
        Self {
            id,
            text: Untrusted::from(text).owned_by(scope.erased()),
            scope: scope.clone().into(),
            kind: detail.kind(),
            recorded_at,
            expires_at,
            episode: detail.episode().map(|episode| episode.name),
            metadata: metadata.map(Metadata::stored),
        }
    }

    /// Its name within its scope.
    pub fn id(&self) -> &RecordId {
        &self.id
    }

    /// What is remembered.
    pub fn text(&self) -> &Untrusted {
        &self.text
    }

    /// The scope that it is stored in.
    pub fn scope(&self) -> &AnyScope {
        &self.scope
    }

    /// Whether it is a fact, a message of a conversation or a part of a document.
    pub fn kind(&self) -> MemoryKind {
        self.kind
    }

    /// The name of its conversation or document.
    pub fn episode(&self) -> Option<&str> {
        self.episode.as_deref()
    }

    /// When it happened.
    pub fn recorded_at(&self) -> SystemTime {
        self.recorded_at.into()
    }

    /// When it expires, if ever.
    pub fn expires_at(&self) -> Option<SystemTime> {
        self.expires_at.map(Into::into)
    }

    /// The application's own data.
    ///
    /// # Escape hatch
    /// As for [`Passage::metadata`](crate::Passage::metadata).
    pub fn metadata(&self) -> Option<&Value> {
        self.metadata.as_ref()?.value()
    }
}

/// Leaves out the id, the episode and the metadata, which may be as private as the text.
impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("kind", &self.kind)
            .field("text", &self.text)
            .finish_non_exhaustive()
    }
}
