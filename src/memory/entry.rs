//! A memory as it is read back.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;
use tracing::{Instrument, debug_span};

use super::{Handle, MemoryError};
use crate::contribution::Untrusted;
use crate::scope::Version;
use crate::store::RecordId;
use crate::store::backend::{Row, Timestamp};

/// A stored memory, from [`Handle::get`] or [`Handle::list`].
///
/// Its text is [`Untrusted`], as in a recall, so it has no `Serialize` by which a tool's answer
/// could carry raw text to a model. It never tells where a promoted copy came from.
///
/// ```
/// use scoped_recall::{InMemory, Memory, Record, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).at(&scope!("acme/alice"));
/// alice.remember(Record::new("Works at Initech").id("employer")).await?;
///
/// let entry = alice.get("employer").await?.expect("it was just written");
/// assert_eq!(entry.text().expose(), "Works at Initech");
/// # Ok(()) }
/// ```
#[derive(Clone, PartialEq)]
pub struct Entry {
    id: RecordId,
    text: Untrusted,
    recorded_at: Timestamp,
    expires_at: Option<Timestamp>,
    episode: Option<Arc<str>>,
    metadata: Option<Arc<Value>>,
}

impl Entry {
    pub(super) fn new(row: Row) -> Self {
        let Row { id, text, recorded_at, expires_at, detail, metadata, .. } = row;
        let episode = detail.episode().map(|episode| episode.name);
        let metadata = metadata.and_then(|json| serde_json::from_str(&json).ok());
        Self { id, text: text.into(), recorded_at, expires_at, episode, metadata }
    }

    /// Its name within its scope.
    pub fn id(&self) -> &RecordId {
        &self.id
    }

    /// What is remembered.
    pub fn text(&self) -> &Untrusted {
        &self.text
    }

    /// When it happened.
    pub fn recorded_at(&self) -> SystemTime {
        self.recorded_at.into()
    }

    /// When it expires, if ever.
    pub fn expires_at(&self) -> Option<SystemTime> {
        self.expires_at.map(Into::into)
    }

    /// The conversation or document that it is a part of.
    pub fn episode(&self) -> Option<&str> {
        self.episode.as_deref()
    }

    /// The application's own data.
    pub fn metadata(&self) -> Option<&Value> {
        self.metadata.as_deref()
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry").field("id", &self.id).finish_non_exhaustive()
    }
}

impl<V: Version> Handle<V> {
    /// The memory `id` of this scope itself, unless it has expired.
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub async fn get(&self, id: &str) -> Result<Option<Entry>, MemoryError> {
        let span = debug_span!("get", depth = self.scope.depth());
        let row = self.shared.store.get(&self.address, &id.into()).instrument(span).await?;
        Ok(row.filter(|row| row.is_live(self.shared.now())).map(Entry::new))
    }
}
