//! scoped-recall, as a synchronous contestant.

use std::sync::LazyLock;

use scoped_recall::{Memory, Query, Scope, Sqlite, V0};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use crate::Result;
use crate::corpus::{Corpus, Turn};

/// The most tenants that any case has.
pub(crate) const TENANTS: usize = 1_000;

/// The memories of a large scope.
pub(crate) const LARGE: usize = 100_000;

/// A runtime with a worker for each core, as a server has.
pub(crate) fn server() -> Result<Runtime> {
    Ok(Builder::new_multi_thread().enable_all().build()?)
}

/// Runs a future on this thread's own executor.
pub(crate) fn wait<T>(future: impl Future<Output = T>) -> T {
    thread_local! {
        static RUNTIME: Runtime = Builder::new_current_thread().enable_all().build().expect("a runtime starts");
    }
    RUNTIME.with(|runtime| runtime.block_on(future))
}

/// Where a tenant's memories are.
pub(crate) fn home(tenant: usize) -> Result<Scope<V0>> {
    Ok(Scope::parse(&format!("tenant-{tenant}/user"))?)
}

/// Recalls from a session below the tenant's memories, so three levels are checked for freshness.
pub(crate) fn recall(memory: &Memory<V0>, tenant: usize, query: impl Into<Query>) -> Result<usize> {
    static SESSIONS: LazyLock<Vec<Scope<V0>>> = LazyLock::new(|| {
        let session = |tenant| {
            Scope::parse(&format!("tenant-{tenant}/user/session")).expect("the path is valid")
        };
        (0..TENANTS).map(session).collect()
    });
    let recall = wait(memory.at(&SESSIONS[tenant]).recall(query))?;
    Ok(recall.passages().iter().map(|passage| passage.text().expose().len()).sum())
}

pub(crate) fn load(memory: &Memory<V0>, tenant: usize, turns: &[Turn]) -> Result {
    wait(memory.at(&home(tenant)?).remember_all(turns.iter().map(Turn::record)))?;
    Ok(())
}

/// A memory on a temporary SQLite file.
pub(crate) struct Ours {
    pub(crate) memory: Memory<V0>,
    store: Sqlite,
    pub(crate) folder: TempDir,
}

impl Ours {
    pub(crate) fn empty() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let store = wait(Sqlite::open(folder.path().join("memory.db")))?;
        Ok(Self { memory: Memory::new(store.clone()), store, folder })
    }

    pub(crate) fn with_tenants(corpus: &Corpus, tenants: usize) -> Result<Self> {
        let ours = Self::empty()?;
        (0..tenants).try_for_each(|tenant| load(&ours.memory, tenant, &corpus.tenant(tenant)))?;
        Ok(ours)
    }

    pub(crate) fn with_one_scope(corpus: &Corpus, memories: usize) -> Result<Self> {
        let ours = Self::empty()?;
        load(&ours.memory, 0, &corpus.turns(0).take(memories).collect::<Vec<_>>())?;
        Ok(ours)
    }

    /// The same store behind an empty cache.
    pub(crate) fn cold(&self) -> Memory<V0> {
        Memory::new(self.store.clone())
    }

    pub(crate) fn recall(&self, tenant: usize, question: &str) -> Result<usize> {
        recall(&self.memory, tenant, question)
    }
}
