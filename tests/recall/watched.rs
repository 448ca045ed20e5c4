//! A store that shows what the cache asks for and what it holds on to, and answers when a test lets it.

use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use scoped_recall::backend::{
    Address, Changed, EpisodeHead, Head, Key, Range, Revision, Row, Scan, Scanned, StoreFuture,
    Synced, Timestamp, Transaction,
};
use scoped_recall::{InMemory, MemoryKind, RecordId, Store, StoreError};
use tokio::sync::watch;

/// A read that the cache makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Call {
    Sync,
    /// The first page of a whole scope, with which each load begins.
    FirstPage,
    LaterPage,
    Log,
    NamedRows,
}

type Delay = Pin<Box<dyn Future<Output = Result<(), StoreError>> + Send>>;
type Interceptor = Arc<dyn Fn(Call, &str) -> Delay + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Watched {
    /// The same rows, for calls that are neither counted nor delayed.
    pub(crate) inner: InMemory,
    calls: Arc<Mutex<Vec<Call>>>,
    texts: Arc<Mutex<Vec<Weak<str>>>>,
    interceptor: Arc<Mutex<Option<Interceptor>>>,
}

impl Watched {
    pub(crate) fn count(&self, call: Call) -> usize {
        self.calls.lock().unwrap().iter().filter(|&&made| made == call).count()
    }

    pub(crate) fn full_loads(&self) -> usize {
        self.count(Call::FirstPage)
    }

    /// The calls since this was last asked, which no longer count.
    pub(crate) fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    /// How many bytes of the text that it gave out are still in memory.
    pub(crate) fn text_held(&self) -> usize {
        self.texts.lock().unwrap().iter().filter_map(Weak::upgrade).map(|text| text.len()).sum()
    }

    /// Whether a text that it gave out, and that has `word` in it, is still in memory.
    pub(crate) fn holds(&self, word: &str) -> bool {
        self.texts.lock().unwrap().iter().filter_map(Weak::upgrade).any(|text| text.contains(word))
    }

    /// Runs `delay` between each read and the arrival of its answer. It is told the scope's path.
    pub(crate) fn intercept<F>(&self, delay: impl Fn(Call, &str) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<(), StoreError>> + Send + 'static,
    {
        *self.interceptor.lock().unwrap() =
            Some(Arc::new(move |call, path| Box::pin(delay(call, path))));
    }

    /// Holds back the answers that `is_held` picks, until the gate is dropped.
    pub(crate) fn gate(
        &self,
        is_held: impl Fn(Call, &str) -> bool + Send + Sync + 'static,
    ) -> Gate {
        let (closed, gate) = watch::channel(());
        self.intercept(move |call, path| {
            let gate = is_held(call, path).then(|| gate.clone());
            async move {
                if let Some(mut gate) = gate {
                    gate.changed().await.unwrap_err();
                }
                Ok(())
            }
        });
        Gate(closed)
    }

    fn track(&self, rows: &mut [Row]) {
        for row in rows {
            row.text = Arc::from(&*row.text);
            self.texts.lock().unwrap().push(Arc::downgrade(&row.text));
        }
    }

    /// An answer takes time to arrive, in which other tasks run.
    async fn deliver<T>(&self, call: Call, scope: &Address, answer: T) -> Result<T, StoreError> {
        self.calls.lock().unwrap().push(call);
        let interceptor = self.interceptor.lock().unwrap().clone();
        if let Some(delay) = interceptor {
            delay(call, scope.path()).await?;
        }
        tokio::task::yield_now().await;
        Ok(answer)
    }
}

pub(crate) struct Gate(watch::Sender<()>);

impl Gate {
    /// How many answers it is holding back.
    pub(crate) fn waiting(&self) -> usize {
        self.0.receiver_count() - 1
    }
}

/// Waits for something that other tasks or threads bring about.
pub(crate) async fn until(condition: impl Fn() -> bool) {
    soon(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    })
    .await;
}

/// Fails a test that would otherwise hang.
pub(crate) async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future).await.expect("it is stuck")
}

impl Store for Watched {
    fn sync<'a>(
        &'a self,
        scope: &'a Address,
        held: &'a [Option<Revision>],
    ) -> StoreFuture<'a, Vec<Synced>> {
        Box::pin(async move {
            let mut answers = self.inner.sync(scope, held).await?;
            for answer in &mut answers {
                if let Synced::Delta { rows, .. } = answer {
                    self.track(rows);
                }
            }
            self.deliver(Call::Sync, scope, answers).await
        })
    }

    fn changed<'a>(
        &'a self,
        scope: &'a Address,
        held: Revision,
    ) -> StoreFuture<'a, Option<Changed>> {
        Box::pin(async move {
            let changed = self.inner.changed(scope, held).await?;
            self.deliver(Call::Log, scope, changed).await
        })
    }

    fn scan<'a>(&'a self, scope: &'a Address, scan: Scan) -> StoreFuture<'a, Scanned> {
        let call = match scan.range {
            Range::Written { after: 0, .. } => Call::FirstPage,
            Range::Named { .. } => Call::NamedRows,
            _ => Call::LaterPage,
        };
        Box::pin(async move {
            let mut page = self.inner.scan(scope, scan).await?;
            self.track(&mut page.rows);
            self.deliver(call, scope, page).await
        })
    }

    fn get<'a>(&'a self, scope: &'a Address, id: &'a RecordId) -> StoreFuture<'a, Option<Row>> {
        self.inner.get(scope, id)
    }

    fn episodes<'a>(
        &'a self,
        scope: &'a Address,
        kind: MemoryKind,
        now: Timestamp,
        before: Option<(Timestamp, u64)>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<EpisodeHead>> {
        self.inner.episodes(scope, kind, now, before, limit)
    }

    fn heads<'a>(
        &'a self,
        within: Option<&'a Address>,
        after: Option<Key>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<(Address, Head)>> {
        self.inner.heads(within, after, limit)
    }

    fn copies(&self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        self.inner.copies(key)
    }

    fn expired(&self, now: Timestamp, limit: u32) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        self.inner.expired(now, limit)
    }

    fn begin(&self) -> StoreFuture<'_, Box<dyn Transaction>> {
        self.inner.begin()
    }

    fn purge(&self) -> StoreFuture<'_, ()> {
        self.inner.purge()
    }

    fn connections(&self) -> usize {
        8
    }
}
