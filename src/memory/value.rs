//! The `Memory` type, which reaches every tenant.

use std::fmt;
use std::io::Read;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::recall::Recaller;
use super::trace::{operation, traced};
use super::walk::Walk;
use super::{CacheStats, Embedder, Export, Handle, Pending, Reembedded, Shared, Subtree};
use crate::error::MemoryError;
use crate::scope::{CheckedScope, SameVersion, Version};
use crate::search::Language;
use crate::store::{RecordId, Store};

/// The memories of every scope of version `V` in one store.
///
/// Make one at start-up. Clones share the store and the cache. It reaches every tenant, so keep it
/// in the authentication layer and in operators' jobs, and give request code a [`Subtree`].
///
/// ```
/// use scoped_recall::{InMemory, Memory, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let memory = Memory::<V0>::new(InMemory::new());
/// let alice = memory.subtree(&scope!("acme/alice"));
/// let id = alice.root().remember("Alice is vegetarian").await?;
///
/// assert!(alice.at(&scope!("acme/bob")).is_err());
/// assert!(alice.root().forget(&id).await?);
/// # Ok(()) }
/// ```
pub struct Memory<V> {
    pub(super) shared: Arc<Shared>,
    version: PhantomData<fn() -> V>,
}

// Methods bound by `SameVersion` stay in this module, or the compiler's refusal shows a private path.
impl<V: Version> Memory<V> {
    /// The memories in `store`. Memories of the other version may share it, and are never seen.
    pub fn new(store: impl Store) -> Self {
        let store: Arc<dyn Store> = Arc::new(store);
        let recaller = Recaller::new(store.clone());
        let shared = Shared { store, clock: Arc::new(SystemTime::now), recaller };
        Self { shared: Arc::new(shared), version: PhantomData }
    }

    /// Replaces the system clock, which dates new memories and decides what has expired.
    #[must_use]
    pub fn with_clock(mut self, clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        Arc::make_mut(&mut self.shared).clock = Arc::new(clock);
        self
    }

    /// Stems words as `language` does. The default is English.
    #[must_use]
    pub fn with_language(mut self, language: Language) -> Self {
        self.recaller().configure(|cache| cache.language = language);
        self
    }

    /// Gives a vector to each new memory and each query, so that recall finds by meaning too.
    ///
    /// Memories that are already stored are found by keywords until [`reembed`](Self::reembed). So
    /// are those that were written while the embedder was failing.
    #[must_use]
    pub fn with_embedder(mut self, embedder: impl Embedder) -> Self {
        self.recaller().vectorizer.set_embedder(embedder);
        self
    }

    /// Gives up a call to the embedder after this long. The default is 3 seconds for a query, and
    /// 10 for a batch of memories.
    #[must_use]
    pub fn with_embedder_deadline(mut self, deadline: Duration) -> Self {
        self.recaller().vectorizer.deadline = Some(deadline);
        self
    }

    /// Makes a write or a recall fail, and change nothing, if the embedder does.
    ///
    /// By default the memory is stored with no vector, and the recall goes by keywords alone.
    #[must_use]
    pub fn with_strict_embedder(mut self) -> Self {
        self.recaller().vectorizer.is_strict = true;
        self
    }

    /// Calls `hook` with the error of each call to the embedder that fails, for a metric or a log.
    ///
    /// It runs on the executor, so it must not block. The error's source is the embedder's own, and
    /// may quote a text.
    #[must_use]
    pub fn on_embedder_error(
        mut self,
        hook: impl Fn(&MemoryError) + Send + Sync + 'static,
    ) -> Self {
        self.recaller().vectorizer.on_error = Some(Arc::new(hook));
        self
    }

    /// Lets cached indexes take this many bytes. The default is 512 MiB.
    ///
    /// A scope that is larger than that is kept beyond the budget while it is in use, since each
    /// recall would have to hold it anyway.
    #[must_use]
    pub fn with_cache_bytes(mut self, bytes: usize) -> Self {
        self.recaller().configure(|cache| cache.bytes = bytes);
        self
    }

    /// Drops the index of a scope that no recall has used for this long, or for as little as half
    /// of it. The default is 30 minutes.
    ///
    /// No recall ever shows erased text. This bounds how long an idle scope keeps it in the
    /// process's memory.
    #[must_use]
    pub fn with_cache_idle_lifetime(mut self, lifetime: Duration) -> Self {
        self.recaller().configure(|cache| cache.idle_lifetime = lifetime);
        self
    }

    fn recaller(&mut self) -> &mut Recaller {
        &mut Arc::make_mut(&mut self.shared).recaller
    }

    /// The counters and size of the cache, which clones share. This does no I/O.
    pub fn cache_stats(&self) -> CacheStats {
        self.shared.recaller.stats()
    }

    /// The authority over `scope` and its descendants, for the request of whoever proved that scope.
    ///
    /// This does no I/O, and the scope need not have memories yet.
    ///
    /// # Escape hatch
    /// It grants any scope that it is given. Call it in the authentication layer alone.
    pub fn subtree<W: SameVersion<V>, S: CheckedScope<Version = W>>(
        &self,
        scope: &S,
    ) -> Subtree<V> {
        Subtree::new(self.at(scope))
    }

    /// A handle on `scope`. This does no I/O, and the scope need not have memories yet.
    ///
    /// # Escape hatch
    /// It grants any scope that it is given. In request code, use [`Subtree::at`].
    pub fn at<W: SameVersion<V>, S: CheckedScope<Version = W>>(&self, scope: &S) -> Handle<V> {
        Handle::new(self.shared.clone(), scope.as_scope().retag())
    }

    /// [`Subtree::promote`], between any two scopes of which `to` is the higher.
    ///
    /// # Escape hatch
    ///
    /// The scopes may be any tenant's. Request code calls [`Subtree::promote`].
    ///
    /// # Errors
    ///
    /// Those of [`Subtree::promote`].
    pub fn promote<F, T, FS, TS>(&self, from: &FS, id: &str, to: &TS) -> Pending<'static, RecordId>
    where
        F: SameVersion<V>,
        T: SameVersion<V>,
        FS: CheckedScope<Version = F>,
        TS: CheckedScope<Version = T>,
    {
        super::promote::promote(self.at(from), id.into(), self.at(to))
    }

    /// [`Subtree::erase`], of any scope.
    ///
    /// # Escape hatch
    ///
    /// The scope may be any tenant's. Request code calls [`Subtree::erase`].
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn erase<W: SameVersion<V>, S: CheckedScope<Version = W>>(
        &self,
        scope: &S,
    ) -> Pending<'static, u64> {
        self.subtree(scope).erase()
    }

    /// Moves `from` and its descendants to `to`, and counts the scopes with memories that moved.
    ///
    /// It is one transaction. Ids, dates and order stay. Copies that were promoted out of `from`
    /// stay where they are, and erasing `to` takes them from then on.
    ///
    /// ```
    /// use scoped_recall::{InMemory, Memory, V0, scope};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let memory = Memory::<V0>::new(InMemory::new());
    /// let id = memory.at(&scope!("acme/guest-17/s1")).remember("Wants the blue one").await?;
    ///
    /// memory.rename(&scope!("acme/guest-17"), &scope!("acme/alice")).await?;
    /// assert!(memory.at(&scope!("acme/alice/s1")).get(&id).await?.is_some());
    /// # Ok(()) }
    /// ```
    ///
    /// # Escape hatch
    ///
    /// Either scope may be any tenant's, and the target's users will read all that moves.
    ///
    /// # Errors
    ///
    /// [`MemoryError::Rename`](crate::MemoryError::Rename) if the move is refused, a
    /// [`ContractError`](crate::ContractError) if a moved scope would be too deep or too long, or
    /// the failure of the store. Nothing has moved then.
    pub fn rename<F, T, FS, TS>(&self, from: &FS, to: &TS) -> Pending<'static, u64>
    where
        F: SameVersion<V>,
        T: SameVersion<V>,
        FS: CheckedScope<Version = F>,
        TS: CheckedScope<Version = T>,
    {
        let (from, to) = (self.at(from), self.at(to));
        let span = operation!("rename", from = from.scope.depth(), to = to.scope.depth());
        traced(span, async move { from.shared.rename(&from.address, &to.address).await })
    }

    /// [`Subtree::reembed`], of every scope of this version.
    ///
    /// # Errors
    ///
    /// Those of [`Subtree::reembed`].
    pub fn reembed(&self) -> Pending<'static, Reembedded<V>> {
        super::recall::reembed(self.shared.clone(), None)
    }

    /// Deletes every expired memory in the store, of either scope version, and counts them.
    ///
    /// No read shows an expired memory, so this only frees room. It works in short transactions,
    /// and what it has done stays done if it stops early.
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn sweep(&self) -> Pending<'static, u64> {
        let shared = self.shared.clone();
        traced(operation!("sweep"), async move { Ok(shared.sweep().await?) })
    }

    /// Removes from the database's files all that was erased, forgotten, replaced or has expired.
    ///
    /// It sweeps and then rewrites the whole database, so run it from a scheduled job. Writers
    /// wait for it, and on PostgreSQL so do readers. Backups are beyond its reach, and so is
    /// PostgreSQL's write-ahead log.
    ///
    /// # Errors
    ///
    /// [`StoreError::Busy`](crate::StoreError::Busy) if another connection can still see the old data: try again.
    pub fn purge(&self) -> Pending<'static, ()> {
        let shared = self.shared.clone();
        traced(operation!("purge"), async move {
            shared.sweep().await?;
            shared.recaller.drop_stale(shared.now()).await?;
            Ok(shared.store.purge().await?)
        })
    }

    /// [`Subtree::export`], of any scope.
    ///
    /// # Escape hatch
    ///
    /// The scope may be any tenant's. Request code calls [`Subtree::export`].
    pub fn export<W: SameVersion<V>, S: CheckedScope<Version = W>>(&self, scope: &S) -> Export {
        self.subtree(scope).export()
    }

    /// The memories of every scope of this version, for a move to another store.
    ///
    /// # Escape hatch
    ///
    /// It gives every tenant's raw text.
    pub fn export_all(&self) -> Export {
        Export::new(Walk::new::<V>(self.shared.clone(), None))
    }

    /// Reads JSON Lines as [`export`](Self::export) writes them, and counts the memories that they
    /// leave: one for each id, and none for a line that has expired.
    ///
    /// A line is a [`Record`](super::Record) with a `scope`, and is written as
    /// [`remember`](Handle::remember) would write it, except that no embedder runs. A line may name
    /// any scope of this version, so never import what a client sends.
    ///
    /// The input is streamed from a thread pool into one transaction. Other writers wait for it:
    /// all of them on SQLite, and those of the same root scopes on PostgreSQL.
    ///
    /// # Escape hatch
    ///
    /// A line may name any scope, so the input must be the operator's and never a client's.
    ///
    /// # Errors
    ///
    /// [`MemoryError::Import`](crate::MemoryError::Import) names the first bad line and its cause,
    /// and [`MemoryError::Io`](crate::MemoryError::Io) holds the reader's error. Nothing has changed
    /// then. Or the failure of the store.
    pub fn import(&self, reader: impl Read + Send + 'static) -> Pending<'static, u64> {
        let shared = self.shared.clone();
        traced(operation!("import"), async move { shared.import::<V>(reader).await })
    }
}

impl<V> Clone for Memory<V> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), version: PhantomData }
    }
}

impl<V> fmt::Debug for Memory<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").finish_non_exhaustive()
    }
}
