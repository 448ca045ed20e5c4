//! What the cache has done, for metrics.

use std::sync::atomic::{AtomicU64, Ordering};

/// The counters and size of a memory's cache, from
/// [`Memory::cache_stats`](crate::Memory::cache_stats).
///
/// Counters only grow, so export them as such and watch their rates. Many `loads` beside many
/// `evictions` mean that the cache is [too small](crate::Memory::with_cache_bytes).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// How many recalls were answered without waiting for a loader.
    pub hits: u64,
    /// How many recalls waited for a loader.
    pub misses: u64,
    /// How many times the reading of a whole scope began.
    pub loads: u64,
    /// How many indexes were dropped to make room, or for being idle.
    pub evictions: u64,
    /// How many scopes are cached now.
    pub scopes: usize,
    /// About how many bytes their indexes take.
    pub bytes: usize,
}

#[derive(Default)]
pub(super) struct Counters {
    pub(super) hits: Counter,
    pub(super) misses: Counter,
    pub(super) loads: Counter,
    pub(super) evictions: Counter,
}

#[derive(Default)]
pub(super) struct Counter(AtomicU64);

impl Counter {
    /// Adds one, and returns the new count.
    pub(super) fn increment(&self) -> u64 {
        self.0.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}
