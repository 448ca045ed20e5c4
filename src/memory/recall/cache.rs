//! The latest index of each recently used scope, within a budget of bytes and of idle time.
//!
//! `quick_cache` keeps the indexes within the budget, and evicts by a variant of CLOCK-Pro. An index
//! that is too large for it is kept in a map beside it. A sweeper thread drops idle ones from both.
//!
//! The cache may be out of date. That costs only time, since every recall checks with the store.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Duration;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use quick_cache::{Lifecycle, OptionsBuilder, Weighter};

use super::scope_index::ScopeIndex;
use super::stats::{CacheStats, Counter, Counters};
use crate::search::Language;
use crate::store::backend::Key;

/// What a cache is made with, and cannot change.
#[derive(Clone, Copy)]
pub(in crate::memory) struct Settings {
    pub(in crate::memory) language: Language,
    pub(in crate::memory) bytes: usize,
    pub(in crate::memory) idle_lifetime: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            language: Language::default(),
            bytes: 512 << 20,
            idle_lifetime: Duration::from_secs(30 * 60),
        }
    }
}

/// Each scope is in `within_budget` or in `oversize`, and never in both.
///
/// A lock is held only for a few look-ups. No index is built, ranked or freed under one.
pub(super) struct Cache {
    pub(super) settings: Settings,
    pub(super) counters: Counters,
    within_budget: quick_cache::sync::Cache<Key, CacheEntry, ByBytes, RandomState, CollectEvicted>,
    /// Every change to the cache holds this lock, so that it can compare before it replaces.
    state: RwLock<State>,
    /// A logical clock for [`ScopeIndex::last_used`]. It ticks at each load and each sweep.
    clock: Counter,
}

#[derive(Default)]
struct State {
    /// Indexes that are larger than the whole budget.
    oversize: HashMap<Key, CacheEntry>,
    /// Dropping this ends the sweeper's thread.
    sweeper: Option<mpsc::Sender<()>>,
}

#[derive(Clone)]
struct CacheEntry {
    index: Arc<ScopeIndex>,
    bytes: usize,
}

impl Cache {
    pub(super) fn new(settings: Settings) -> Self {
        // With more shards, a large scope could be refused by its shard although it fits the whole.
        let options =
            OptionsBuilder::new().shards(1).weight_capacity(settings.bytes as u64).build();
        let options = options.expect("the one required option is set");
        let hasher = RandomState::default();
        Self {
            settings,
            counters: Counters::default(),
            within_budget: quick_cache::sync::Cache::with_options(
                options,
                ByBytes,
                hasher,
                CollectEvicted,
            ),
            state: RwLock::default(),
            clock: Counter::default(),
        }
    }

    /// The latest index of a scope, which now counts as used.
    pub(super) fn get(&self, key: Key) -> Option<Arc<ScopeIndex>> {
        let index = match self.within_budget.get(&key) {
            Some(entry) => entry.index,
            None => self.peek(&self.read(), key)?.index,
        };
        index.mark_used(self.clock.get());
        Some(index)
    }

    /// Advances the logical clock, and returns its new reading.
    pub(super) fn tick(&self) -> u64 {
        self.clock.increment()
    }

    /// Keeps a scope that was read whole, by a load that began at the tick `started`.
    pub(super) fn insert(self: &Arc<Self>, index: &Arc<ScopeIndex>, started: u64) {
        self.put_if(index, started, |_| true);
    }

    /// Caches `index` only if an earlier state of it is cached now. So a slow recall can neither
    /// replace a newer index, nor put back the text of a scope that has been erased meanwhile.
    pub(super) fn advance(self: &Arc<Self>, index: &Arc<ScopeIndex>) {
        let is_later =
            |cached: Option<&ScopeIndex>| cached.is_some_and(|old| index.supersedes(old));
        self.put_if(index, self.clock.get(), is_later);
    }

    /// Drops the index of a scope if `condition` holds for it, and says whether it did.
    pub(super) fn remove_if(&self, key: Key, condition: impl FnOnce(&ScopeIndex) -> bool) -> bool {
        let mut state = self.write();
        let Some(cached) = self.peek(&state, key) else {
            return false;
        };
        if !condition(&cached.index) {
            return false;
        }
        self.within_budget.remove(&key);
        state.oversize.remove(&key);
        drop(state);
        cached.free();
        true
    }

    /// Every cached index. None of them counts as used.
    pub(super) fn all(&self) -> Vec<Arc<ScopeIndex>> {
        let mut all: Vec<_> = self.within_budget.iter().map(|(_, entry)| entry.index).collect();
        all.extend(self.read().oversize.values().map(|entry| entry.index.clone()));
        all
    }

    pub(super) fn stats(&self) -> CacheStats {
        let State { oversize, .. } = &*self.read();
        let oversize_bytes: usize = oversize.values().map(|entry| entry.bytes).sum();
        CacheStats {
            hits: self.counters.hits.get(),
            misses: self.counters.misses.get(),
            loads: self.counters.loads.get(),
            evictions: self.counters.evictions.get(),
            scopes: self.within_budget.len() + oversize.len(),
            bytes: self.within_budget.weight() as usize + oversize_bytes,
        }
    }

    /// Caches `index` if `condition` holds for what its scope has cached now. `started` is the
    /// tick at which the work on `index` began.
    ///
    /// `replaced` and `evicted` keep every outgoing index alive until the lock is released.
    fn put_if(
        self: &Arc<Self>,
        index: &Arc<ScopeIndex>,
        started: u64,
        condition: impl FnOnce(Option<&ScopeIndex>) -> bool,
    ) {
        let (key, entry) = (index.key(), CacheEntry::new(index));
        index.mark_used(self.clock.get());
        let mut evicted = Vec::new();

        let mut state = self.write();
        let replaced = self.peek(&state, key);
        if condition(replaced.as_ref().map(|entry| &*entry.index)) {
            let was_oversize = state.oversize.remove(&key).is_some();
            self.within_budget.insert_with_lifecycle(key, entry.clone(), &mut evicted);
            if !self.within_budget.contains_key(&key) {
                // It was too large, and came straight back. That does not count as an eviction.
                evicted.retain(|other| other.index.key() != key);
                if !was_oversize {
                    evicted.extend(state.take_oversize_unused_since(started));
                }
                state.oversize.insert(key, entry);
            }
            self.start_sweeper(&mut state);
        }
        drop(state);

        for entry in evicted {
            self.counters.evictions.increment();
            entry.free();
        }
    }

    fn peek(&self, state: &State, key: Key) -> Option<CacheEntry> {
        self.within_budget.peek(&key).or_else(|| state.oversize.get(&key).cloned())
    }

    fn read(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The sweeper is a thread, because the text must go even if no executor ever runs again. If it
    /// cannot start, the next change to the cache tries again.
    fn start_sweeper(self: &Arc<Self>, state: &mut State) {
        if state.sweeper.is_some() {
            return;
        }
        let (alive, dropped) = mpsc::channel();
        let period = (self.settings.idle_lifetime / 2).max(Duration::from_millis(10));
        let cache = Arc::downgrade(self);
        let sweep = move || {
            let mut previous_sweep = 0;
            while dropped.recv_timeout(period) == Err(RecvTimeoutError::Timeout)
                && let Some(cache) = cache.upgrade()
            {
                cache.evict_unused_since(previous_sweep);
                previous_sweep = cache.tick();
            }
        };
        let thread = std::thread::Builder::new().name("recall-sweeper".into()).spawn(sweep);
        state.sweeper = thread.ok().map(|_| alive);
    }

    /// Idleness is checked again under the lock, since a recall may have come meanwhile.
    fn evict_unused_since(&self, tick: u64) {
        let is_idle = |index: &ScopeIndex| index.last_used() < tick;
        for index in self.all() {
            if is_idle(&index) && self.remove_if(index.key(), is_idle) {
                self.counters.evictions.increment();
            }
        }
    }
}

impl State {
    /// Removes over-size indexes to make room for a new one, whose load began at `tick`.
    ///
    /// An index stays if a recall holds it, or has used it since `tick`. Such an index is needed at
    /// the same time as the new one, so both would be in memory even with no cache.
    fn take_oversize_unused_since(&mut self, tick: u64) -> impl Iterator<Item = CacheEntry> {
        let is_unused = move |_: &Key, entry: &mut CacheEntry| {
            entry.index.last_used() < tick && Arc::strong_count(&entry.index) == 1
        };
        self.oversize.extract_if(is_unused).map(|(_, entry)| entry)
    }
}

impl CacheEntry {
    /// About what a scope takes beside its index: its address, and its place in the cache's tables.
    const OVERHEAD: usize = size_of::<ScopeIndex>() + 384;
    /// Freeing more bytes than this takes too long for an executor.
    const FREED_INLINE: usize = 1 << 20;

    fn new(index: &Arc<ScopeIndex>) -> Self {
        let bytes = Self::OVERHEAD + index.scope().path().len() + index.index.bytes();
        Self { index: index.clone(), bytes }
    }

    /// Drops the entry: here if it is small, and otherwise on the thread pool.
    fn free(self) {
        if self.bytes > Self::FREED_INLINE {
            blocking::unblock(move || drop(self)).detach();
        }
    }
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, CacheEntry> for ByBytes {
    fn weight(&self, _: &Key, entry: &CacheEntry) -> u64 {
        entry.bytes as u64
    }
}

/// Hands what an insertion evicts back to the caller, who frees it after unlocking.
#[derive(Clone)]
struct CollectEvicted;

impl Lifecycle<Key, CacheEntry> for CollectEvicted {
    type RequestState = Vec<CacheEntry>;

    fn on_evict(&self, evicted: &mut Vec<CacheEntry>, _: Key, entry: CacheEntry) {
        evicted.push(entry);
    }
}
