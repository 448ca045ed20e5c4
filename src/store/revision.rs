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
    /// The held revision is the base of a log entry, and what has changed since fits one page.
    Delta {
        /// The present revision.
        revision: Revision,
        /// Each id in that entry and the later ones, once. The caller drops these rows.
        changed: Vec<RecordId>,
        /// Those of the changed rows that exist now.
        rows: Vec<Row>,
    },
    /// No revision is held, the log does not know it, or too much has changed. The caller catches
    /// up in pages: from the [log](super::Store::changed) if it can, or else from all the rows.
    Stale(Head),
}

impl Synced {
    /// A delta spans at most this many steps of the [sequence](Revision::sequence).
    pub const MAX_CHANGES: u64 = 1024;
    /// The sum of [`Row::bytes`] in a delta is at most this.
    pub const MAX_BYTES: u64 = 1 << 20;

    /// The scope's present revision, given the one that was `held`. `None` if it has no rows.
    #[cfg(feature = "postgres")]
    pub(crate) fn revision(&self, held: Option<Revision>) -> Option<Revision> {
        match self {
            Self::Absent => None,
            Self::Unchanged => held,
            Self::Delta { revision, .. } | Self::Stale(Head { revision, .. }) => Some(*revision),
        }
    }

    /// Chooses the answer for a scope that has rows, and reads no more than that takes.
    ///
    /// `log` answers as [`Store::changed`](super::Store::changed) does, and `row` looks up one id.
    /// Both read the snapshot that `head` came from.
    ///
    /// # Errors
    ///
    /// The first error of `log` or `row`.
    pub fn choose<E>(
        head: Head,
        held: Option<Revision>,
        log: impl FnOnce(Revision) -> Result<Option<Changed>, E>,
        mut row: impl FnMut(&RecordId) -> Result<Option<Row>, E>,
    ) -> Result<Self, E> {
        let revision = head.revision;
        if held == Some(revision) {
            return Ok(Self::Unchanged);
        }
        let is_near = |held: &Revision| {
            revision.sequence.checked_sub(held.sequence).is_some_and(|n| n <= Self::MAX_CHANGES)
        };
        let Some(held) = held.filter(is_near) else { return Ok(Self::Stale(head)) };
        let Some(changed) = log(held)? else { return Ok(Self::Stale(head)) };
        let (mut rows, mut bytes) = (Vec::new(), 0);
        for id in &changed.ids {
            let Some(row) = row(id)? else { continue };
            bytes += row.bytes();
            if bytes > Self::MAX_BYTES {
                return Ok(Self::Stale(head));
            }
            rows.push(row);
        }
        rows.sort_unstable_by_key(|row| row.position);
        Ok(Self::Delta { revision, changed: changed.ids, rows })
    }
}

/// One page of a scope's log: the rows that changed between two revisions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changed {
    /// The revision that the page leads to. It is the present one only on the last page.
    pub revision: Revision,
    /// Each row that was added, replaced or removed on the way, once.
    pub ids: Vec<RecordId>,
}

impl Changed {
    /// The page that starts at `held`, or `None` if the log does not know that revision.
    ///
    /// `entries` are those whose base has `held`'s sequence or a higher one, in order. The page
    /// ends before the first that is [`Synced::MAX_CHANGES`] or more ahead of `held`. Of that one
    /// only the base is used, and no later one is read.
    ///
    /// # Errors
    ///
    /// The first error among the entries that it reads.
    pub fn since<E>(
        held: Revision,
        present: Revision,
        entries: impl IntoIterator<Item = Result<LogEntry, E>>,
    ) -> Result<Option<Self>, E> {
        let mut page = Self { revision: present, ids: Vec::new() };
        let mut is_known = held == present;
        for entry in entries {
            let entry = entry?;
            is_known |= entry.base == held;
            if !is_known || entry.base.sequence >= held.sequence + Synced::MAX_CHANGES {
                page.revision = entry.base;
                break;
            }
            page.ids.extend(entry.ids);
        }
        page.ids.sort_unstable();
        page.ids.dedup();
        Ok(is_known.then_some(page))
    }
}

/// 128 bits from the operating system, which stay unique across forks and restored snapshots.
pub(crate) fn random() -> Result<[u8; 16], StoreError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| StoreError::failed(error.to_string()))?;
    Ok(bytes)
}
