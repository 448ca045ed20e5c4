//! The indexes of a scope and its ancestors, as one snapshot of the store had them.
//!
//! A recall takes the cached indexes and asks the store, once, how they differ from the present. It
//! applies small differences to its own copies, so it never waits for another recall. For anything
//! larger it waits for the scope's loader, and asks again unless that gives the very revision that
//! the store named. So all the levels are always those of one answer from the store.

use std::sync::Arc;

use super::cache::Cache;
use super::loader::{LoadRequest, Loaded, Loader};
use super::reader::invalid_sync_answer;
use super::scope_index::ScopeIndex;
use crate::error::MemoryError;
use crate::scope::{Scope, Version};
use crate::search::{Changes, Index};
use crate::store::StoreError;
use crate::store::backend::{Address, Key, Revision, Synced, Timestamp};

/// Indexing more bytes than this takes milliseconds, so one loader does it for all recalls.
const UNSHARED_EFFORT: usize = 256 << 10;

/// How often writes may outrun a recall's loads before the store counts as busy.
const ATTEMPTS: usize = 32;

pub(super) struct Snapshot {
    /// One for each level, the root first.
    levels: Vec<Loaded>,
    /// The time at which its memories are live.
    pub(super) now: Timestamp,
}

impl Snapshot {
    pub(super) async fn take<V: Version>(
        loader: &Arc<Loader>,
        clock: impl Fn() -> Timestamp,
        scope: &Scope<V>,
        address: &Address,
    ) -> Result<Self, MemoryError> {
        let (cache, keys) = (&loader.cache, address.lineage());
        let mut levels: Vec<Loaded> = keys.iter().map(|&key| cache.get(key)).collect();
        for attempt in 0..ATTEMPTS {
            // Read after the indexes, so that only a clock that was set back can be behind one.
            let now = clock();
            for level in &mut levels {
                level.take_if(|index| !index.is_complete_at(now));
            }
            let held: Vec<_> = levels.iter().map(|level| Some(level.as_ref()?.revision)).collect();
            let answers = loader.store.sync(address, &held).await?;
            if answers.len() != levels.len() {
                return Err(invalid_sync_answer().into());
            }

            let mut loads = Vec::new();
            for (level, answer) in answers.into_iter().enumerate() {
                let held = levels[level].take();
                match refresh(cache, keys[level], held.as_ref(), answer, now).await? {
                    Refreshed::Ready(index) => levels[level] = index,
                    Refreshed::NeedsLoad(revision, answer) => {
                        let ancestor = scope.ancestor(level + 1)?;
                        let request =
                            LoadRequest { scope: Address::of(&ancestor), held, answer, now };
                        loads.push((level, revision, loader.load(request)));
                    }
                }
            }
            if attempt == 0 {
                let counters = &cache.counters;
                let counter = if loads.is_empty() { &counters.hits } else { &counters.misses };
                counter.increment();
            }

            let mut is_exact = true;
            for (level, revision, load) in loads {
                levels[level] = load.await?;
                is_exact &= levels[level].as_ref().is_some_and(|it| it.is_exactly(revision, now));
            }
            if is_exact {
                return Ok(Self { levels, now });
            }
        }
        Err(StoreError::Busy.into())
    }

    /// The indexes with their distances, nearest first.
    pub(super) fn visible(&self) -> Vec<(&Index, usize)> {
        let levels = self.levels.iter().rev().zip(0..);
        levels.filter_map(|(level, distance)| Some((&level.as_ref()?.index, distance))).collect()
    }

    pub(super) fn memories(&self) -> usize {
        self.levels.iter().flatten().map(|level| level.index.len()).sum()
    }
}

enum Refreshed {
    Ready(Loaded),
    /// The revision that the snapshot needs, and the store's answer, for the loader to go on from.
    NeedsLoad(Revision, Synced),
}

/// Brings one level to the state that the store's `answer` about `held` describes, if that is cheap.
async fn refresh(
    cache: &Arc<Cache>,
    key: Key,
    held: Option<&Arc<ScopeIndex>>,
    answer: Synced,
    now: Timestamp,
) -> Result<Refreshed, StoreError> {
    let cached_at = |revision| cache.get(key).filter(|index| index.is_exactly(revision, now));
    let (held, revision, dropped, rows) = match (held, answer) {
        (None, Synced::Absent) => return Ok(Refreshed::Ready(None)),
        (Some(held), Synced::Absent) => {
            cache.remove_if(key, |cached| cached.is_related_to(held));
            return Ok(Refreshed::Ready(None));
        }
        (_, Synced::Stale(head)) => {
            return Ok(match cached_at(head.revision) {
                Some(index) => Refreshed::Ready(Some(index)),
                None => Refreshed::NeedsLoad(head.revision, Synced::Stale(head)),
            });
        }
        (Some(held), Synced::Unchanged) if !held.index.is_behind(now) => {
            return Ok(Refreshed::Ready(Some(held.clone())));
        }
        // Nothing was written, but a memory has expired.
        (Some(held), Synced::Unchanged) => (held, held.revision, Vec::new(), Vec::new()),
        (Some(held), Synced::Delta { revision, changed, rows }) => (held, revision, changed, rows),
        _ => return Err(invalid_sync_answer()),
    };
    if let Some(index) = cached_at(revision) {
        return Ok(Refreshed::Ready(Some(index)));
    }
    let changes = Changes { dropped, rows, now };
    if held.index.effort(&changes) > UNSHARED_EFFORT {
        let Changes { dropped: changed, rows, .. } = changes;
        return Ok(Refreshed::NeedsLoad(revision, Synced::Delta { revision, changed, rows }));
    }
    let index = held.successor(revision, changes).await;
    cache.advance(&index);
    Ok(Refreshed::Ready(Some(index)))
}
