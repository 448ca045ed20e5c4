//! What an index keeps of a row.

use std::sync::Arc;

use crate::kind::{MemoryKind, Role};
use crate::search::text::{self, Term};
use crate::search::vector::UnitVector;
use crate::store::RecordId;
use crate::store::backend::{Detail, Row, Timestamp};

/// An `Arc`'s two counts, and about what an allocator adds to a block.
const ARC_OVERHEAD: usize = 32;

/// One live memory.
pub(crate) struct Indexed {
    pub(crate) id: RecordId,
    pub(crate) text: Arc<str>,
    pub(crate) recorded_at: Timestamp,
    /// As JSON text.
    pub(crate) metadata: Option<Arc<str>>,
    pub(crate) kind: MemoryKind,
    /// Who said it, if it is a message.
    pub(crate) role: Option<Role>,
    /// The name of its conversation or document.
    pub(crate) episode: Option<Arc<str>>,
    /// Its place in that episode.
    pub(crate) order: Option<u64>,
    /// Its place in its scope's order of writing.
    pub(crate) position: u64,
    /// Equal for texts that differ only in case, spacing or a final full stop.
    pub(in crate::search) fingerprint: Term,
    pub(in crate::search) vector: Option<UnitVector>,
    pub(super) expires_at: Option<Timestamp>,
}

impl Indexed {
    pub(super) fn new(row: Row) -> Self {
        Self {
            id: row.id,
            fingerprint: text::fingerprint(&row.text),
            text: row.text,
            recorded_at: row.recorded_at,
            metadata: row.metadata,
            kind: row.detail.kind(),
            role: if let Detail::Message { role, .. } = row.detail { Some(role) } else { None },
            episode: row.detail.episode().map(|episode| episode.name),
            order: row.detail.order(),
            position: row.position,
            vector: row.vector.as_deref().and_then(UnitVector::of),
            expires_at: row.expires_at,
        }
    }

    /// What tells its episode from the others of its scope.
    pub(super) fn episode_key(&self) -> Option<(MemoryKind, &str)> {
        Some((self.kind, self.episode.as_deref()?))
    }

    /// Sorts the memories of one scope from the oldest to the newest.
    pub(in crate::search) fn chronology(&self) -> (Timestamp, u64) {
        (self.recorded_at, self.position)
    }

    /// What it takes on the heap.
    pub(super) fn bytes(&self) -> usize {
        let texts =
            [Some(&*self.id), Some(&*self.text), self.metadata.as_deref(), self.episode.as_deref()];
        let blocks = texts.into_iter().flatten().map(str::len);
        let blocks = blocks.chain(self.vector.as_ref().map(UnitVector::bytes));
        blocks.chain([size_of::<Self>()]).map(|bytes| ARC_OVERHEAD + bytes).sum()
    }
}
