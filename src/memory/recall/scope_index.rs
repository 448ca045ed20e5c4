//! One scope's index at one revision.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tracing::debug_span;

use super::background::compute;
use crate::search::{Changes, Index, Language};
use crate::store::backend::{Address, Key, Revision, Timestamp};

/// Indexing this many bytes of text takes about a tenth of a millisecond. More is indexed on the
/// thread pool.
pub(super) const INLINE_EFFORT: usize = 4 << 10;

/// The memories of one scope, exactly as the store had them at `revision`.
///
/// It never changes, so a recall ranks it with no lock. A write leads to a successor, which shares
/// most of its data.
pub(super) struct ScopeIndex {
    pub(super) revision: Revision,
    pub(super) index: Index,
    family: Arc<Family>,
}

/// What an index that was loaded whole has in common with all its successors.
struct Family {
    scope: Address,
    /// A reading of the cache's logical clock.
    last_used: AtomicU64,
}

impl ScopeIndex {
    pub(super) fn new(
        scope: Address,
        language: Language,
        revision: Revision,
        contents: Changes,
    ) -> Self {
        let family = Arc::new(Family { scope, last_used: AtomicU64::new(0) });
        Self { revision, index: applied(Index::new(language), contents), family }
    }

    /// The index that `changes` lead to.
    pub(super) async fn successor(&self, revision: Revision, changes: Changes) -> Arc<Self> {
        let is_heavy = self.index.effort(&changes) > INLINE_EFFORT;
        let (index, family) = (self.index.clone(), self.family.clone());
        let index = compute(is_heavy, move || applied(index, changes)).await;
        Arc::new(Self { revision, index, family })
    }

    pub(super) fn scope(&self) -> &Address {
        &self.family.scope
    }

    pub(super) fn key(&self) -> Key {
        self.scope().key()
    }

    /// Whether it still has every memory that is live at `now`. Only a clock that was set back can
    /// make this false.
    pub(super) fn is_complete_at(&self, now: Timestamp) -> bool {
        self.index.valid_from() <= Some(now)
    }

    /// Whether it has just the memories of `revision` that are live at `now`.
    pub(super) fn is_exactly(&self, revision: Revision, now: Timestamp) -> bool {
        self.revision == revision && self.is_complete_at(now) && !self.index.is_behind(now)
    }

    /// Whether both come from the same load of the whole scope.
    pub(super) fn is_related_to(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.family, &other.family)
    }

    /// Whether it is a later state of `other`. Indexes from different loads cannot be compared,
    /// because an erase or a restored backup resets a scope's sequence number.
    pub(super) fn supersedes(&self, other: &Self) -> bool {
        let progress = |index: &Self| (index.revision.sequence, index.index.valid_from());
        self.is_related_to(other) && progress(self) > progress(other)
    }

    pub(super) fn last_used(&self) -> u64 {
        self.family.last_used.load(Ordering::Relaxed)
    }

    pub(super) fn mark_used(&self, tick: u64) {
        if self.last_used() < tick {
            self.family.last_used.store(tick, Ordering::Relaxed);
        }
    }
}

fn applied(mut index: Index, changes: Changes) -> Index {
    debug_span!("index", rows = changes.rows.len()).in_scope(|| index.apply(changes));
    index
}
