//! Brings the cached indexes of a scope and its ancestors to one snapshot of the store.
//!
//! The first attempt holds no lock while it asks the store, so recalls never wait for each other's
//! round trips. If another recall has moved an index meanwhile, the second attempt locks the indexes
//! first and cannot be overtaken. Locks are always taken from the deepest scope to the root.

use std::sync::Arc;

use async_lock::{RwLockReadGuardArc, RwLockWriteGuardArc};
use tracing::debug_span;

use super::cache::{Cache, Cached, Slot};
use crate::memory::Shared;
use crate::search::{Changes, Index};
use crate::store::StoreError;
use crate::store::backend::{Address, Key, Revision, Synced, Timestamp};

/// Indexing this many bytes of text takes about a tenth of a millisecond. More leaves the executor.
const INLINE_EFFORT: usize = 4 << 10;

type Reading = RwLockReadGuardArc<Cached>;
type Writing = RwLockWriteGuardArc<Cached>;

/// The indexes that one recall can see, with their distances, nearest first. They cannot change
/// while it lives.
pub(super) struct Snapshot(Vec<(Reading, usize)>);

#[derive(Clone, Copy, PartialEq)]
enum Attempt {
    Unlocked,
    Locked,
}

impl Snapshot {
    pub(super) async fn take(shared: &Shared, scope: &Address) -> Result<Self, StoreError> {
        for attempt in [Attempt::Unlocked, Attempt::Locked] {
            if let Some(snapshot) = Self::attempt(shared, scope, attempt).await? {
                return Ok(snapshot);
            }
        }
        Err(StoreError::Failed(
            "its answer to `sync` does not fit the revisions that it was given".into(),
        ))
    }

    async fn attempt(
        shared: &Shared,
        scope: &Address,
        attempt: Attempt,
    ) -> Result<Option<Self>, StoreError> {
        let cache = &shared.recaller.cache;
        let mut levels = Vec::with_capacity(scope.lineage().len());
        for &key in scope.lineage().iter().rev() {
            levels.push(Level::look_up(cache, key, attempt).await);
        }
        // Read last, so that only a clock that was set back can be behind an index.
        let now = shared.now();
        let held: Vec<_> = levels.iter().rev().map(|level| level.seen.usable_at(now)).collect();
        let answers = shared.store.sync(scope, &held).await?;
        if answers.len() != levels.len() {
            return Ok(None);
        }

        let mut indexes = Vec::with_capacity(levels.len());
        for (distance, (level, answer)) in
            levels.into_iter().zip(answers.into_iter().rev()).enumerate()
        {
            if answer == Synced::Absent {
                level.slot.inspect(|_| cache.remove(level.key));
                continue;
            }
            let Some(cached) = level.catch_up(cache, answer, now, attempt).await else {
                return Ok(None);
            };
            cached.mark_used();
            indexes.push((cached, distance));
        }
        Ok(Some(Self(indexes)))
    }

    pub(super) fn visible(&self) -> Vec<(&Index, usize)> {
        self.0.iter().map(|(cached, distance)| (&cached.index, *distance)).collect()
    }

    pub(super) fn memories(&self) -> usize {
        self.0.iter().map(|(cached, _)| cached.index.len()).sum()
    }
}

/// Which state an index is in.
#[derive(Clone, Copy, Default)]
struct Stamp {
    revision: Option<Revision>,
    valid_from: Option<Timestamp>,
}

impl Stamp {
    fn of(cached: &Cached) -> Self {
        Self { revision: cached.revision, valid_from: cached.index.valid_from() }
    }

    /// The revision, unless the index has dropped as expired what is still live at `now`.
    fn usable_at(self, now: Timestamp) -> Option<Revision> {
        self.revision.filter(|_| self.valid_from <= Some(now))
    }
}

/// One scope of the lineage, as it was cached before the store was asked.
struct Level {
    key: Key,
    slot: Option<Slot>,
    lock: Option<Writing>,
    seen: Stamp,
}

impl Level {
    async fn look_up(cache: &Cache, key: Key, attempt: Attempt) -> Self {
        let slot = cache.get(key);
        let (seen, lock) = match (&slot, attempt) {
            (None, _) => (Stamp::default(), None),
            (Some(slot), Attempt::Unlocked) => (Stamp::of(&*slot.read().await), None),
            (Some(slot), Attempt::Locked) => {
                let lock = slot.write_arc().await;
                (Stamp::of(&lock), Some(lock))
            }
        };
        Self { key, slot, lock, seen }
    }

    /// The index in the state that `answer` describes, or `None` if it has gone to another.
    async fn catch_up(
        self,
        cache: &Arc<Cache>,
        answer: Synced,
        now: Timestamp,
        attempt: Attempt,
    ) -> Option<Reading> {
        let Self { key, slot, lock, seen } = self;
        let held = seen.usable_at(now);
        let target = match answer {
            Synced::Delta { revision, .. } | Synced::Full { revision, .. } => revision,
            Synced::Unchanged | Synced::Absent => held?,
            Synced::Stale(_) => return None,
        };
        let is_at = |cached: &Cached, revision| Stamp::of(cached).usable_at(now) == Some(revision);

        let slot = slot.unwrap_or_else(|| match attempt {
            Attempt::Unlocked => cache.get_or_reserve(key),
            // Waiting for a shared slot now would take locks out of order.
            Attempt::Locked => Slot::default(),
        });
        let is_ready = |cached: &Cached| is_at(cached, target) && !cached.index.is_behind(now);
        let mut cached = match lock {
            Some(lock) => lock,
            None => match Some(slot.read_arc().await).filter(|cached| is_ready(cached)) {
                Some(ready) => return Some(ready),
                None => slot.write_arc().await,
            },
        };
        if is_ready(&cached) {
            return Some(Writing::downgrade(cached));
        }

        let (from_scratch, dropped, rows) = match answer {
            _ if is_at(&cached, target) => (false, Vec::new(), Vec::new()),
            Synced::Delta { changed, rows, .. } if is_at(&cached, held?) => (false, changed, rows),
            Synced::Full { rows, .. } if cached.revision == seen.revision => {
                (true, Vec::new(), rows)
            }
            _ => return None,
        };
        let changes = Changes { dropped, rows, now };
        if from_scratch {
            (cached.revision, cached.index) = (None, Index::new(cache.settings.language));
        }
        let is_heavy = cached.index.effort(&changes) > INLINE_EFFORT;
        let (cache, span) =
            (cache.clone(), debug_span!("index", from_scratch, rows = changes.rows.len()));
        // The work owns the lock, so a recall that is dropped cannot leave half a change behind.
        let apply = move || {
            let _entered = span.entered();
            cached.revision = None;
            cached.index.apply(changes);
            cached.revision = Some(target);
            cache.keep(key, slot, cached.index.bytes());
            Writing::downgrade(cached)
        };
        Some(super::run(is_heavy, apply).await)
    }
}
