//! What a memory needs in order to recall, beside its store.

use std::sync::Arc;

use super::cache::Settings;
use super::loader::Loader;
use super::stats::CacheStats;
use super::vectorizer::Vectorizer;
use crate::store::backend::{Address, Timestamp};
use crate::store::{Store, StoreError};

#[derive(Clone)]
pub(in crate::memory) struct Recaller {
    pub(super) loader: Arc<Loader>,
    pub(in crate::memory) vectorizer: Vectorizer,
}

impl Recaller {
    pub(in crate::memory) fn new(store: Arc<dyn Store>) -> Self {
        Self { loader: Arc::new(Loader::new(store)), vectorizer: Vectorizer::default() }
    }

    /// Changes a setting of the cache, which starts again empty.
    pub(in crate::memory) fn configure(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.loader.cache.settings;
        change(&mut settings);
        self.loader = Arc::new(self.loader.with_settings(settings));
    }

    pub(in crate::memory) fn stats(&self) -> CacheStats {
        self.loader.cache.stats()
    }

    /// Drops the index of an erased scope. Those of its descendants go when they are next asked
    /// for or have been idle, since finding them would take a pass over every tenant's.
    pub(in crate::memory) fn evict(&self, erased: &Address) {
        self.loader.evict(erased.key());
    }

    /// Drops every index that holds anything of a memory that is gone. Call it before the store's
    /// purge, which empties the change logs that the remaining indexes need in order to catch up.
    pub(in crate::memory) async fn drop_stale(&self, now: Timestamp) -> Result<(), StoreError> {
        self.loader.drop_stale(now).await
    }
}
