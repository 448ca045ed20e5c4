//! How a store says what changed.

use super::backend::{Address, Episode, Row, Timestamp};
use super::{RecordId, StoreError};

/// One state of one scope.
///
/// A counter alone would repeat after an erase or a restored backup, and a cache would then serve
/// erased text. Two revisions are the same only if both fields are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct Revision {
    /// How many changes the scope has seen since it was last empty. Below 2⁶³.
    pub sequence: u64,
    /// Random, and new with every write.
    pub token: [u8; 16],
}

/// What a store keeps about a scope, beside its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct Head {
    /// The scope's present state.
    pub revision: Revision,
    /// How many rows it has, expired ones included.
    pub rows: u64,
    /// The sum of their [`Row::bytes`].
    pub bytes: u64,
    /// How many of them are [searchable](Row::is_searchable) and have no vector.
    pub unembedded: u64,
}

/// What a store keeps about a conversation or document, beside its rows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct EpisodeHead {
    /// The episode.
    pub episode: Episode,
    /// The position of the row that began it. It is unique in the scope, and never changes.
    pub position: u64,
    /// How many rows it has, expired ones included.
    pub rows: u64,
    /// No row of it has a higher order.
    pub last_order: u64,
    /// The earliest time that a row of it was given.
    pub started_at: Timestamp,
    /// The latest such time.
    pub updated_at: Timestamp,
    /// When the last of its rows expires, if all that it was given expire.
    pub expires_at: Option<Timestamp>,
}

/// One write in a scope's change log. It holds ids and never text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct LogEntry {
    /// The revision that the write started from.
    pub base: Revision,
    /// The rows that it added, replaced or removed.
    pub ids: Vec<RecordId>,
}

/// A write to one scope, worked out in full: a store decides nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Update {
    /// The scope, which need not exist yet.
    pub scope: Address,
    /// Its new head, which counts at least one row.
    pub head: Head,
    /// Rows to delete first. Each exists.
    pub delete: Vec<RecordId>,
    /// Rows to insert then, by ascending position. No id or position of theirs is taken.
    pub insert: Vec<Row>,
    /// The heads of the episodes that change. One that counts no rows is to be deleted.
    pub episodes: Vec<EpisodeHead>,
    /// What to append to the scope's log.
    pub log: Option<LogEntry>,
    /// Log entries whose base has a lower sequence than this are to be deleted.
    pub log_floor: u64,
}

/// How one scope differs from the revision that the caller holds.
///
/// Rows come by ascending position, expired ones included.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::exhaustive_enums, reason = "a cache must handle every answer")]
pub enum Synced {
    /// The scope has no rows.
    Absent,
    /// The held revision is the present one.
    Unchanged,
    /// The held revision is the base of a log entry.
    Delta {
        /// The present revision.
        revision: Revision,
        /// Each id in that entry and the later ones, once. The caller drops these rows.
        changed: Vec<RecordId>,
        /// Those of the changed rows that exist now.
        rows: Vec<Row>,
    },
    /// No revision is held, or the log does not know it. The caller reads the scope in pages, and
    /// then asks what has changed since this head's revision.
    Stale(Head),
    /// Replaced by `Stale`.
    Full {
        /// The present revision.
        revision: Revision,
        /// Every row of the scope.
        rows: Vec<Row>,
    },
}

impl Synced {
    /// A delta from the ids of the log entries, which may repeat, and the present rows of those ids.
    pub fn delta(revision: Revision, mut changed: Vec<RecordId>, mut rows: Vec<Row>) -> Self {
        changed.sort_unstable();
        changed.dedup();
        rows.sort_unstable_by_key(|row| row.position);
        rows.dedup_by_key(|row| row.position);
        Self::Delta { revision, changed, rows }
    }
}

/// 128 bits from the operating system, which stay unique across forks and restored snapshots.
pub(crate) fn random() -> Result<[u8; 16], StoreError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| StoreError::failed(error.to_string()))?;
    Ok(bytes)
}
