//! The indexes of recently used scopes, within a budget of bytes and of idle time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_lock::RwLock;
use foldhash::fast::RandomState;
use quick_cache::sync::DefaultLifecycle;
use quick_cache::{OptionsBuilder, Weighter};

use super::settings::Settings;
use crate::search::Index;
use crate::store::backend::{Key, Revision};

/// What a scope takes beside its index: its lock, and its place in the cache's own tables.
const SCOPE_BYTES: usize = size_of::<RwLock<Cached>>() + 256;

pub(super) type Slot = Arc<RwLock<Cached>>;

/// One scope as the store had it at one revision.
pub(super) struct Cached {
    /// `None` until the index is loaded, and while it is being changed.
    pub(super) revision: Option<Revision>,
    pub(super) index: Index,
    /// Whether a sweep has passed since its last use.
    idle: AtomicBool,
}

impl Default for Cached {
    fn default() -> Self {
        Self { revision: None, index: Index::new(Default::default()), idle: false.into() }
    }
}

impl Cached {
    pub(super) fn mark_used(&self) {
        // Only a write makes cores pass the cache line around.
        if self.idle.load(Ordering::Relaxed) {
            self.idle.store(false, Ordering::Relaxed);
        }
    }
}

pub(super) struct Cache {
    pub(super) settings: Settings,
    slots: quick_cache::sync::Cache<Key, (Slot, usize), ByBytes, RandomState>,
    /// Dropping this ends the sweeper's thread.
    sweeper: Mutex<Option<mpsc::Sender<()>>>,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, (Slot, usize)> for ByBytes {
    fn weight(&self, _: &Key, &(_, index_bytes): &(Slot, usize)) -> u64 {
        (SCOPE_BYTES + index_bytes) as u64
    }
}

impl Default for Cache {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl Cache {
    pub(super) fn new(settings: Settings) -> Self {
        // With more shards, a large scope could be refused by its shard although it fits the whole.
        let options =
            OptionsBuilder::new().shards(1).weight_capacity(settings.bytes as u64).build();
        let options = options.expect("the one required option is set");
        let slots = quick_cache::sync::Cache::with_options(
            options,
            ByBytes,
            RandomState::default(),
            DefaultLifecycle::default(),
        );
        Self { settings, slots, sweeper: Mutex::default() }
    }

    pub(super) fn get(&self, key: Key) -> Option<Slot> {
        self.slots.get(&key).map(|(slot, _)| slot)
    }

    /// The slot in which all who are about to load a scope meet, so that only one builds its index.
    pub(super) fn get_or_reserve(&self, key: Key) -> Slot {
        let reserve = || Ok::<_, std::convert::Infallible>((Slot::default(), 0));
        let Ok((slot, _)) = self.slots.get_or_insert_with(&key, reserve);
        slot
    }

    /// Keeps `slot`, whose index now takes `bytes`, if it fits.
    pub(super) fn keep(self: &Arc<Self>, key: Key, slot: Slot, bytes: usize) {
        self.slots.insert(key, (slot, bytes));
        self.start_sweeper();
    }

    pub(super) fn remove(&self, key: Key) {
        self.slots.remove(&key);
    }

    pub(super) fn clear(&self) {
        self.slots.clear();
    }

    /// A thread, because the text must go even if no call ever comes again, on any executor. If it
    /// cannot start, the next call tries again.
    fn start_sweeper(self: &Arc<Self>) {
        let mut sweeper = self.sweeper.lock().unwrap_or_else(PoisonError::into_inner);
        if sweeper.is_some() {
            return;
        }
        let (alive, dropped) = mpsc::channel();
        let period = (self.settings.idle_lifetime / 2).max(Duration::from_millis(10));
        let cache = Arc::downgrade(self);
        let sweep = move || {
            while dropped.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                cache.upgrade().inspect(|cache| cache.sweep());
            }
        };
        let thread = std::thread::Builder::new().name("recall-sweeper".into()).spawn(sweep);
        *sweeper = thread.ok().map(|_| alive);
    }

    /// Drops what has not been used since the sweep before.
    fn sweep(&self) {
        for (key, (slot, _)) in self.slots.iter() {
            if slot.try_read().is_some_and(|cached| cached.idle.swap(true, Ordering::Relaxed)) {
                self.remove(key);
            }
        }
    }
}
