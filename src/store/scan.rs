//! Which rows a store is asked for.

use std::fmt;
use std::sync::Arc;

use super::RecordId;
use super::backend::{Episode, EpisodeHead, Head, Key, Row, Timestamp};
use crate::kind::MemoryKind;

/// One page of a scope's rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scan {
    /// Which rows, and in what order.
    pub range: Range,
    /// If given, only the rows that are [live](Row::is_live) at this time count.
    pub live_at: Option<Timestamp>,
    /// Whether the caller needs vectors. If not, each row comes without its vector.
    pub vectors: bool,
    /// The most rows that the page may have. At least 1.
    pub rows: u32,
    /// The page ends with the row that brings the sum of [`Row::bytes`] to this many or more.
    pub bytes: u64,
}

impl Scan {
    /// Makes the page from `range`, an iterator over the rows of [`Self::range`] in their order. It
    /// stops at the first row that counts and does not fit.
    ///
    /// # Errors
    ///
    /// The first error among the rows that it reads.
    pub fn page<E>(&self, range: impl IntoIterator<Item = Result<Row, E>>) -> Result<Scanned, E> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        for row in range {
            let mut row = row?;
            if self.live_at.is_some_and(|now| !row.is_live(now)) {
                continue;
            }
            if !rows.is_empty() && (rows.len() >= self.rows as usize || bytes >= self.bytes) {
                return Ok(Scanned { rows, more: true });
            }
            if !self.vectors {
                row.vector = None;
            }
            bytes += row.bytes();
            rows.push(row);
        }
        Ok(Scanned { rows, more: false })
    }
}

/// The rows that a [`Scan`] goes through.
#[derive(Clone, Debug)]
#[expect(clippy::exhaustive_enums, reason = "a backend must serve every range")]
pub enum Range {
    /// By ascending position.
    Written {
        /// Only rows with a higher position count.
        after: u64,
        /// If given, only rows of this kind count.
        kind: Option<MemoryKind>,
    },
    /// Some rows, by ascending position.
    Named {
        /// Their ids, without repeats. An id that the scope does not have is passed over.
        ids: Arc<[RecordId]>,
        /// Only rows with a higher position count.
        after: u64,
    },
    /// One episode from its end, by descending order.
    Latest {
        /// The episode.
        episode: Episode,
        /// If given, only rows with a lower order count.
        before: Option<u64>,
    },
}

/// The answer to a [`Scan`].
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct Scanned {
    /// The page. It is empty only if no row counts.
    pub rows: Vec<Row>,
    /// Whether a further row counts.
    pub more: bool,
}

/// What a write must know of its scope. A row is selected if any field selects it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Selects the rows with these ids.
    pub ids: Vec<RecordId>,
    /// Selects the facts with these digests.
    pub digests: Vec<Key>,
    /// Selects the facts with this topic.
    pub topic: Option<Arc<str>>,
    /// Selects every row of this episode.
    pub contents: Option<Episode>,
    /// Selects no row, but asks for the heads of these episodes.
    pub episodes: Vec<Episode>,
}

/// Shows counts alone: a short text can be guessed from its digest, and a topic is a user's words.
impl fmt::Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selection")
            .field("ids", &self.ids.len())
            .field("digests", &self.digests.len())
            .field("topic", &self.topic.is_some())
            .field("contents", &self.contents)
            .field("episodes", &self.episodes)
            .finish()
    }
}

/// The answer to a [`Selection`], for a scope that has rows.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a backend that drops a new field must not compile")]
pub struct Selected {
    /// The scope's head.
    pub head: Head,
    /// Each selected row once, expired or not, in any order.
    pub rows: Vec<Row>,
    /// The head of each episode that was asked for or has a selected row, once, in any order.
    pub episodes: Vec<EpisodeHead>,
}
