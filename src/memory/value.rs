//! The `Memory` type, which reaches every tenant.

use std::fmt;
use std::io::Read;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::SystemTime;

use super::recall::Recaller;
use super::trace::{operation, traced};
use super::walk::Walk;
use super::{Export, Handle, Pending, Shared, Subtree};
use crate::scope::{CheckedScope, SameVersion, Version};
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
        let shared = Shared {
            store: Arc::new(store),
            clock: Arc::new(SystemTime::now),
            recaller: Recaller::default(),
        };
        Self { shared: Arc::new(shared), version: PhantomData }
    }

    /// Replaces the system clock, which dates new memories and decides what has expired.
    #[must_use]
    pub fn with_clock(mut self, clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        Arc::make_mut(&mut self.shared).clock = Arc::new(clock);
        self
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
            shared.recaller.clear();
            Ok(shared.store.purge().await?)
        })
    }

    /// [`Subtree::export`], of any scope.
    pub fn export<W: SameVersion<V>, S: CheckedScope<Version = W>>(&self, scope: &S) -> Export {
        self.subtree(scope).export()
    }

    /// The memories of every scope of this version, for a move to another store.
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
