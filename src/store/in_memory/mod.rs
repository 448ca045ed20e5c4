//! A store in the process's own memory.

mod multimap;
mod rows;
mod scope;
mod tables;
mod transaction;

use std::fmt;
use std::sync::Arc;

use async_lock::{Mutex, RwLock};

use self::tables::Tables;
use self::transaction::Staged;
use super::backend::{
    Address, Changed, EpisodeHead, Head, Key, Revision, Row, Scan, Scanned, StoreFuture, Synced,
    Timestamp, Transaction,
};
use super::{RecordId, Store};
use crate::kind::MemoryKind;

/// A store that lasts as long as the process, for tests and trials. Clones share their memories.
///
/// ```
/// use scoped_recall::{InMemory, Memory, V0, V1};
///
/// let store = InMemory::new();
/// let positional = Memory::<V0>::new(store.clone());
/// let typed = Memory::<V1>::new(store);
/// ```
#[derive(Clone, Default)]
pub struct InMemory {
    tables: Arc<RwLock<Tables>>,
    /// Held for the whole of a transaction. `tables` is locked for writing only while it commits, so
    /// readers do not wait for an open transaction.
    writer: Arc<Mutex<()>>,
}

impl InMemory {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    fn read<'a, T>(&'a self, read: impl FnOnce(&Tables) -> T + Send + 'a) -> StoreFuture<'a, T> {
        Box::pin(async move { Ok(read(&*self.tables.read().await)) })
    }
}

impl fmt::Debug for InMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InMemory").finish_non_exhaustive()
    }
}

impl Store for InMemory {
    fn sync<'a>(
        &'a self,
        scope: &'a Address,
        held: &'a [Option<Revision>],
    ) -> StoreFuture<'a, Vec<Synced>> {
        self.read(move |tables| {
            let sync = |(key, held)| tables.scope(key).map_or(Synced::Absent, |s| s.sync(held));
            scope.lineage().iter().copied().zip(held.iter().copied()).map(sync).collect()
        })
    }

    fn get<'a>(&'a self, scope: &'a Address, id: &'a RecordId) -> StoreFuture<'a, Option<Row>> {
        self.read(|tables| tables.scope(scope.key())?.rows.get(id).cloned())
    }

    fn changed<'a>(
        &'a self,
        scope: &'a Address,
        held: Revision,
    ) -> StoreFuture<'a, Option<Changed>> {
        self.read(move |tables| tables.scope(scope.key())?.changed(held))
    }

    fn scan<'a>(&'a self, scope: &'a Address, scan: Scan) -> StoreFuture<'a, Scanned> {
        self.read(move |tables| {
            tables.scope(scope.key()).map(|scope| scope.rows.scan(&scan)).unwrap_or_default()
        })
    }

    fn episodes<'a>(
        &'a self,
        scope: &'a Address,
        kind: MemoryKind,
        now: Timestamp,
        before: Option<(Timestamp, u64)>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<EpisodeHead>> {
        self.read(move |tables| {
            let scope = tables.scope(scope.key()).into_iter();
            let heads = scope.flat_map(|scope| scope.latest_episodes(kind, before));
            let live = heads.filter(|head| head.expires_at.is_none_or(|expiry| now < expiry));
            live.take(limit as usize).cloned().collect()
        })
    }

    fn heads<'a>(
        &'a self,
        within: Option<&'a Address>,
        after: Option<Key>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<(Address, Head)>> {
        self.read(move |tables| {
            let scopes = tables.within(within.map(Address::key), after);
            scopes.take(limit as usize).map(|scope| (scope.address.clone(), scope.head)).collect()
        })
    }

    fn copies(&self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        self.read(move |tables| tables.copies(key).collect())
    }

    fn expired(&self, now: Timestamp, limit: u32) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        self.read(move |tables| tables.expired(now).take(limit as usize).collect())
    }

    fn connections(&self) -> usize {
        // Reads share one lock, so any number will do. This many keeps a few cores busy.
        8
    }

    fn begin(&self) -> StoreFuture<'_, Box<dyn Transaction>> {
        Box::pin(async move {
            let turn = self.writer.lock_arc().await;
            Ok(Box::new(Staged::new(self.tables.clone(), turn)) as _)
        })
    }

    fn purge(&self) -> StoreFuture<'_, ()> {
        Box::pin(async move {
            self.tables.write().await.clear_logs();
            Ok(())
        })
    }
}
