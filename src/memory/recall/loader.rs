//! One load at a time for each scope, which all recalls share and none can cancel.
//!
//! This is the pattern known as single flight. A load is a task of its own, so a scope gets warm
//! even if every recall that asks for it times out.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use futures_util::{FutureExt, TryFutureExt};
use tracing::field::Empty;
use tracing::{Span, debug_span};

use super::background::{compute, spawn};
use super::cache::{Cache, Settings};
use super::reader::{Fetched, Permits, Reader};
use super::scope_index::{INLINE_EFFORT, ScopeIndex};
use crate::error::{ErrorKind, MemoryError};
use crate::memory::trace::traced;
use crate::search::Changes;
use crate::store::backend::{Address, Key, Synced, Timestamp};
use crate::store::{Store, StoreError};

/// A scope's index, or `None` if the scope has no rows.
pub(super) type Loaded = Option<Arc<ScopeIndex>>;

type Load = BoxFuture<'static, Result<Loaded, Arc<MemoryError>>>;

/// A cache, and the loads that are filling it.
pub(super) struct Loader {
    pub(super) cache: Arc<Cache>,
    pub(super) store: Arc<dyn Store>,
    permits: Arc<Permits>,
    /// Each load, with the tick at which it began. No two loads share a tick, so it identifies one.
    ///
    /// The reference is weak. So if a load's runtime shuts down and no recall waits for it, it is
    /// dropped and gives back its permits.
    running: Mutex<HashMap<Key, (u64, WeakShared<Load>)>>,
}

/// What a recall knew when it asked for a load.
pub(super) struct LoadRequest {
    pub(super) scope: Address,
    pub(super) held: Loaded,
    /// The store's answer about `held`.
    pub(super) answer: Synced,
    pub(super) now: Timestamp,
}

impl Loader {
    pub(super) fn new(store: Arc<dyn Store>) -> Self {
        let permits = Arc::new(Permits::new(store.connections()));
        let cache = Arc::new(Cache::new(Settings::default()));
        Self { cache, store, permits, running: Mutex::default() }
    }

    /// A loader with an empty cache, which shares this one's permits.
    pub(super) fn with_settings(&self, settings: Settings) -> Self {
        Self {
            cache: Arc::new(Cache::new(settings)),
            store: self.store.clone(),
            permits: self.permits.clone(),
            running: Mutex::default(),
        }
    }

    /// Joins the load of a scope, and starts one if none is running.
    ///
    /// The index is of some revision that the scope has had. A load that was joined may have read
    /// it before the caller began, so the caller must check which.
    pub(super) fn load(
        self: &Arc<Self>,
        request: LoadRequest,
    ) -> impl Future<Output = Result<Loaded, MemoryError>> + use<> {
        let key = request.scope.key();
        let mut running = self.lock();
        if let Some(load) = running.get(&key).and_then(|(_, load)| load.upgrade()) {
            return load.map_err(into_owned_error);
        }
        let flight = Flight { loader: self.clone(), key, started: self.cache.tick() };
        let (started, load) = (flight.started, flight.into_load(request));
        if let Some(weak) = load.downgrade() {
            running.insert(key, (started, weak));
        }
        drop(running);
        spawn(load.clone().map(drop));
        load.map_err(into_owned_error)
    }

    /// Drops the index of a scope, and keeps a running load from caching one.
    pub(super) fn evict(&self, key: Key) {
        self.lock().remove(&key);
        self.cache.remove_if(key, |_| true);
    }

    /// Drops every index that holds anything of a memory that is gone. It brings the others up to
    /// date, so that they stay usable after the store has emptied its change logs.
    pub(super) async fn drop_stale(&self, now: Timestamp) -> Result<(), StoreError> {
        // A running load may have read text that has been erased since.
        let loads: Vec<_> = self.lock().values().filter_map(|(_, load)| load.upgrade()).collect();
        for load in loads {
            // One that fails caches nothing.
            let _ = load.await;
        }
        for cached in self.cache.all() {
            let current = match self.reader(cached.scope()).sync(cached.revision).await? {
                Synced::Unchanged => Some(cached.clone()),
                Synced::Delta { revision, changed: dropped, rows } => {
                    Some(cached.successor(revision, Changes { dropped, rows, now }).await)
                }
                _ => None,
            };
            match current.filter(|it| !it.index.has_removed() && !it.index.is_behind(now)) {
                Some(current) => self.cache.advance(&current),
                None => {
                    self.cache.remove_if(cached.key(), |index| index.is_related_to(&cached));
                    // A large index takes too long to free on the executor.
                    compute(true, move || drop(cached)).await;
                }
            }
        }
        Ok(())
    }

    fn reader<'a>(&'a self, scope: &'a Address) -> Reader<'a> {
        let loads = &self.cache.counters.loads;
        Reader { store: &*self.store, scope, permits: &self.permits, loads }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Key, (u64, WeakShared<Load>)>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A guard for a load's entry in `running`. Dropping it removes the entry, however the load ends.
struct Flight {
    loader: Arc<Loader>,
    key: Key,
    started: u64,
}

impl Flight {
    fn into_load(self, request: LoadRequest) -> Shared<Load> {
        // The load may outlive the recall that starts it, so its span is not that recall's child.
        let depth = request.scope.lineage().len();
        let span = debug_span!(parent: None, "load", depth, outcome = Empty);
        span.follows_from(Span::current());
        let load = async move {
            let panicked = |_| Err(StoreError::Failed("the load of a scope panicked".into()));
            Ok(AssertUnwindSafe(self.run(request)).catch_unwind().await.unwrap_or_else(panicked)?)
        };
        traced(span, load).map_err(Arc::new).boxed().shared()
    }

    /// Reads the scope, builds its index or updates the held one, and caches the result.
    async fn run(&self, request: LoadRequest) -> Result<Loaded, StoreError> {
        let LoadRequest { scope, mut held, mut answer, now } = request;
        let cache = &self.loader.cache;
        let reader = self.loader.reader(&scope);
        // Another load may have ended while the request was waiting for its answer.
        if let Some(cached) = cache.get(scope.key())
            && cached.is_complete_at(now)
            && !held.as_ref().is_some_and(|held| Arc::ptr_eq(held, &cached))
        {
            answer = reader.sync(cached.revision).await?;
            held = Some(cached);
        }
        let fetched = reader.read(held.as_ref().map(|held| held.revision), answer).await?;
        let Some(Fetched { revision, is_whole, deltas, large_load: _permit }) = fetched else {
            return Ok(None);
        };
        let is_heavy = deltas.exceed(INLINE_EFFORT);
        if is_whole {
            // Let go of the old index first, so that this load does not keep both in memory.
            held = None;
        }
        if let Some(held) = held {
            let changes = compute(is_heavy, move || deltas.into_changes(now)).await;
            let index = held.successor(revision, changes).await;
            cache.advance(&index);
            return Ok(Some(index));
        }
        let (scope, language) = (scope.clone(), cache.settings.language);
        let build = move || ScopeIndex::new(scope, language, revision, deltas.into_changes(now));
        let index = Arc::new(compute(is_heavy, build).await);
        cache.insert(&index, self.started);
        // An erase calls `evict`, which unregisters this load and then removes the cached index. This
        // inserts and then checks, so in any interleaving one of the two removes the index.
        if !self.is_registered(&self.loader.lock()) {
            cache.remove_if(self.key, |cached| cached.is_related_to(&index));
        }
        Ok(Some(index))
    }

    fn is_registered(&self, running: &HashMap<Key, (u64, WeakShared<Load>)>) -> bool {
        running.get(&self.key).is_some_and(|&(started, _)| started == self.started)
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        let mut running = self.loader.lock();
        if self.is_registered(&running) {
            running.remove(&self.key);
        }
    }
}

/// One waiter's copy of a load's error, of the same kind and with the original as its cause.
fn into_owned_error(error: Arc<MemoryError>) -> MemoryError {
    let copy = |error: Arc<MemoryError>| match *error {
        MemoryError::Store(StoreError::Busy) => StoreError::Busy,
        MemoryError::Store(StoreError::Damaged(_)) => StoreError::Damaged(error.into()),
        _ if error.kind() == ErrorKind::Unavailable => StoreError::Unreachable(error.into()),
        _ => StoreError::Failed(error.into()),
    };
    Arc::try_unwrap(error).unwrap_or_else(|error| copy(error).into())
}
