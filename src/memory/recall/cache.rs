//! The latest index of each recently used scope, within a budget of bytes and of idle time.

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

/// Its locks guard a few look-ups each. No index is built, ranked or freed while one is held.
pub(super) struct Cache {
    pub(super) settings: Settings,
    pub(super) counters: Counters,
    within_budget: quick_cache::sync::Cache<Key, Entry, ByBytes, RandomState, HandBack>,
    /// Every change to the cache holds this lock, so that it can compare before it replaces.
    state: RwLock<State>,
    /// A logical clock for [`ScopeIndex::last_used`]. It ticks at each load and each sweep.
    clock: Counter,
}

#[derive(Default)]
struct State {
    /// Indexes that are larger than the whole budget.
    oversize: HashMap<Key, Entry>,
    /// Dropping this ends the sweeper's thread.
    sweeper: Option<mpsc::Sender<()>>,
}

#[derive(Clone)]
struct Entry {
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
                options, ByBytes, hasher, HandBack,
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

    /// Keeps `index` in place of an earlier state of it. So a slow recall neither takes the cache
    /// back, nor returns to it the text of a scope that has been erased meanwhile.
    pub(super) fn advance(self: &Arc<Self>, index: &Arc<ScopeIndex>) {
        let is_later =
            |cached: Option<&ScopeIndex>| cached.is_some_and(|old| index.supersedes(old));
        self.put_if(index, self.clock.get(), is_later);
    }

    /// Drops the index of a scope if `condition` holds for it, and says whether it did.
    pub(super) fn remove_if(&self, key: Key, condition: impl FnOnce(&ScopeIndex) -> bool) -> bool {
        let mut state = self.write();
        let removed = self.peek(&state, key).filter(|cached| condition(&cached.index));
        if removed.is_some() {
            self.within_budget.remove(&key);
            state.oversize.remove(&key);
        }
        drop(state);
        removed.map(Entry::free).is_some()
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

    fn put_if(
        self: &Arc<Self>,
        index: &Arc<ScopeIndex>,
        started: u64,
        condition: impl FnOnce(Option<&ScopeIndex>) -> bool,
    ) {
        let (key, entry) = (index.key(), Entry::new(index));
        index.mark_used(self.clock.get());
        let mut evicted = Vec::new();

        let mut state = self.write();
        let replaced = self.peek(&state, key);
        if condition(replaced.as_ref().map(|entry| &*entry.index)) {
            let was_oversize = state.oversize.remove(&key).is_some();
            self.within_budget.insert_with_lifecycle(key, entry.clone(), &mut evicted);
            if !self.within_budget.contains_key(&key) {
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

    fn peek(&self, state: &State, key: Key) -> Option<Entry> {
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
    /// Makes way for an over-size index whose load began at `tick`. Any other that a recall holds,
    /// or has used since then, would be in memory beside it even with no cache, so it may stay.
    fn take_oversize_unused_since(&mut self, tick: u64) -> impl Iterator<Item = Entry> {
        let is_unused = move |_: &Key, entry: &mut Entry| {
            entry.index.last_used() < tick && Arc::strong_count(&entry.index) == 1
        };
        self.oversize.extract_if(is_unused).map(|(_, entry)| entry)
    }
}

impl Entry {
    /// About what a scope takes beside its index: its address, and its place in the cache's tables.
    const OVERHEAD: usize = size_of::<ScopeIndex>() + 384;
    /// Freeing more bytes than this takes too long for an executor.
    const FREED_INLINE: usize = 1 << 20;

    fn new(index: &Arc<ScopeIndex>) -> Self {
        let bytes = Self::OVERHEAD + index.scope().path().len() + index.index.bytes();
        Self { index: index.clone(), bytes }
    }

    fn free(self) {
        if self.bytes > Self::FREED_INLINE {
            blocking::unblock(move || drop(self)).detach();
        }
    }
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Entry> for ByBytes {
    fn weight(&self, _: &Key, entry: &Entry) -> u64 {
        entry.bytes as u64
    }
}

/// Hands what an insertion evicts back to the caller, who frees it after unlocking.
#[derive(Clone)]
struct HandBack;

impl Lifecycle<Key, Entry> for HandBack {
    type RequestState = Vec<Entry>;

    fn on_evict(&self, evicted: &mut Vec<Entry>, _: Key, entry: Entry) {
        evicted.push(entry);
    }
}
