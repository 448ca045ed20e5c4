//! Runs a case on both databases.

use scoped_recall::{Handle, Memory, Postgres, Scope, Sqlite, V0};
use tokio::runtime::Runtime;

use crate::Result;
use crate::ours::server;

pub(crate) fn postgres_url() -> Option<String> {
    let url = std::env::var("SCOPED_RECALL_POSTGRES_URL").ok();
    if url.is_none() {
        println!("PostgreSQL is not measured: SCOPED_RECALL_POSTGRES_URL is not set");
    }
    url
}

pub(crate) fn at(memory: &Memory<V0>, path: &str) -> Result<Handle<V0>> {
    Ok(memory.at(&Scope::<V0>::parse(path)?))
}

pub(crate) struct Database<'a> {
    pub(crate) name: &'a str,
    pub(crate) runtime: &'a Runtime,
    /// Gives the same store behind an empty cache.
    pub(crate) cold: &'a dyn Fn() -> Memory<V0>,
}

/// Cases share the PostgreSQL database, so each names its tenants after itself.
pub(crate) fn on_both(case: impl Fn(&Database<'_>) -> Result) -> Result {
    let (runtime, folder) = (&server()?, tempfile::tempdir()?);
    let store = runtime.block_on(Sqlite::open(folder.path().join("memory.db")))?;
    case(&Database { name: "SQLite", runtime, cold: &|| Memory::new(store.clone()) })?;
    if let Some(url) = postgres_url() {
        let store = runtime.block_on(Postgres::connect(&url))?;
        case(&Database { name: "PostgreSQL", runtime, cold: &|| Memory::new(store.clone()) })?;
    }
    Ok(())
}
