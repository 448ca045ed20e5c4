//! A store that yields around every call, and notes what it was asked.
//!
//! `InMemory` finishes on the first poll. Without this, no two operations on it would interleave,
//! and none could be dropped halfway.

use std::sync::{Arc, Mutex};

use scoped_recall::backend::*;
use scoped_recall::{MemoryKind, RecordId, Store};

/// What a store has done since the last [`take`](Observer::take).
#[derive(Debug, Default)]
pub(crate) struct Seen {
    pub(crate) calls: Vec<&'static str>,
    /// By `scan`.
    pub(crate) rows_scanned: usize,
    /// Inserted or deleted, by `apply`.
    pub(crate) rows_written: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Observer(Arc<Mutex<Seen>>);

impl Observer {
    pub(crate) fn watch<S>(&self, inner: S) -> Observed<S> {
        Observed { inner, observer: self.clone() }
    }

    pub(crate) fn take(&self) -> Seen {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    fn call<'a, T: Send + 'a>(
        &self,
        name: &'static str,
        call: StoreFuture<'a, T>,
    ) -> StoreFuture<'a, T> {
        self.0.lock().unwrap().calls.push(name);
        Box::pin(async move {
            tokio::task::yield_now().await;
            let answer = call.await;
            tokio::task::yield_now().await;
            answer
        })
    }
}

pub(crate) struct Observed<S> {
    inner: S,
    observer: Observer,
}

/// Implements each method by passing it on.
macro_rules! forward {
    ($(fn $name:ident<$a:lifetime>($this:ident: $receiver:ty $(, $argument:ident: $type:ty)*) -> $answer:ty;)+) => {$(
        fn $name<$a>($this: $receiver $(, $argument: $type)*) -> StoreFuture<$a, $answer> {
            $this.observer.call(stringify!($name), $this.inner.$name($($argument),*))
        }
    )+};
}

impl<S: Store> Store for Observed<S> {
    forward! {
        fn sync<'a>(self: &'a Self, scope: &'a Address, held: &'a [Option<Revision>]) -> Vec<Synced>;
        fn changed<'a>(self: &'a Self, scope: &'a Address, held: Revision) -> Option<Changed>;
        fn get<'a>(self: &'a Self, scope: &'a Address, id: &'a RecordId) -> Option<Row>;
        fn episodes<'a>(self: &'a Self, scope: &'a Address, kind: MemoryKind, now: Timestamp, before: Option<(Timestamp, u64)>, limit: u32) -> Vec<EpisodeHead>;
        fn heads<'a>(self: &'a Self, within: Option<&'a Address>, after: Option<Key>, limit: u32) -> Vec<(Address, Head)>;
        fn copies<'a>(self: &'a Self, key: Key) -> Vec<(Address, RecordId)>;
        fn expired<'a>(self: &'a Self, now: Timestamp, limit: u32) -> Vec<(Address, RecordId)>;
        fn purge<'a>(self: &'a Self) -> ();
    }

    fn scan<'a>(&'a self, scope: &'a Address, scan: Scan) -> StoreFuture<'a, Scanned> {
        Box::pin(async move {
            let page = self.observer.call("scan", self.inner.scan(scope, scan)).await?;
            self.observer.0.lock().unwrap().rows_scanned += page.rows.len();
            Ok(page)
        })
    }

    fn connections(&self) -> usize {
        self.inner.connections()
    }

    fn begin(&self) -> StoreFuture<'_, Box<dyn Transaction>> {
        Box::pin(async move {
            let transaction = self.observer.call("begin", self.inner.begin()).await?;
            Ok(Box::new(self.observer.watch(transaction)) as _)
        })
    }
}

impl Transaction for Observed<Box<dyn Transaction>> {
    forward! {
        fn lock<'a>(self: &'a mut Self, scope: &'a Address, lock: Lock) -> ();
        fn select<'a>(self: &'a mut Self, scope: &'a Address, selection: Selection) -> Option<Selected>;
        fn scopes<'a>(self: &'a mut Self, within: &'a Address) -> Vec<Address>;
        fn rename<'a>(self: &'a mut Self, from: &'a Address, to: &'a Address, token: [u8; 16]) -> ();
        fn copies<'a>(self: &'a mut Self, key: Key) -> Vec<(Address, RecordId)>;
        fn clear<'a>(self: &'a mut Self, scope: &'a Address) -> ();
        fn erase<'a>(self: &'a mut Self, scope: &'a Address) -> u64;
    }

    fn apply(&mut self, update: Update) -> StoreFuture<'_, ()> {
        self.observer.0.lock().unwrap().rows_written += update.insert.len() + update.delete.len();
        self.observer.call("apply", self.inner.apply(update))
    }

    fn commit(self: Box<Self>) -> StoreFuture<'static, ()> {
        self.observer.call("commit", self.inner.commit())
    }
}
