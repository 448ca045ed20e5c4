//! A store in PostgreSQL.
//!
//! Each call of the port is one call of a function in `sql/`, which `read` and `write` put together
//! and `decode` takes apart. Below them, `database` takes a connection from a `source`, and
//! `connection` sees each statement through. A `transaction` is admitted by `writers`, and then
//! either takes `locks` or is `optimistic`.

mod appends;
mod connection;
mod database;
mod decode;
mod encode;
mod error;
mod locks;
mod optimistic;
mod options;
mod pooler;
mod purge;
mod read;
mod schema;
mod source;
mod statement;
mod task;
mod transaction;
mod url;
mod write;
mod writers;

use std::fmt;
use std::sync::Arc;

use sqlx::PgPool;

use self::appends::RecentAppends;
use self::database::Database;
pub use self::options::PostgresOptions;
use self::transaction::PgTransaction;
use self::writers::Writers;
use super::backend::{
    Address, Changed, EpisodeHead, Head, Key, Revision, Row, Scan, Scanned, StoreFuture, Synced,
    Timestamp, Transaction,
};
use super::{RecordId, Store, StoreError};
use crate::kind::MemoryKind;

/// A store in the schema `scoped_recall` of a PostgreSQL database, for any number of processes.
///
/// It needs a Tokio runtime. Clones share their connections. A server on another machine needs TLS,
/// which the feature `postgres-aws-lc-rs` or `postgres-ring` brings.
///
/// ```no_run
/// use scoped_recall::{Memory, Postgres, V0};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let url = std::env::var("DATABASE_URL")?;
/// let memory = Memory::<V0>::new(Postgres::connect(&url).await?);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Postgres {
    db: Database,
    writers: Arc<Writers>,
    appends: Arc<RecentAppends>,
}

impl Postgres {
    /// Connects to the database at `url`, and creates the schema or migrates an older one. Many
    /// processes may do so at once.
    ///
    /// A server on another machine must show a valid certificate for its name, unless the URL has
    /// an `sslmode` or `PGSSLMODE` is set. Add `sslrootcert=FILE` for a private authority.
    ///
    /// # Errors
    ///
    /// - [`Unreachable`](StoreError::Unreachable) if no server answers.
    /// - [`CannotOpen`](StoreError::CannotOpen) if the URL is malformed or names a read replica.
    /// - [`Misconfigured`](StoreError::Misconfigured), which names an unknown key of the URL, or a
    ///   wrong password, database, grant or certificate.
    /// - [`Foreign`](StoreError::Foreign), [`NewerFormat`](StoreError::NewerFormat) or
    ///   [`Damaged`](StoreError::Damaged) if the schema holds something else, which is left untouched.
    pub async fn connect(url: &str) -> Result<Self, StoreError> {
        Self::options().connect(url).await
    }

    /// Like [`connect`](Self::connect), but borrows connections from the application's own pool,
    /// whose TLS settings apply as they are.
    ///
    /// A pool pings a connection after each use. It also pings before, so a recall waits for one
    /// more round trip unless the pool has `test_before_acquire(false)`.
    ///
    /// # Errors
    ///
    /// Those of [`connect`](Self::connect).
    pub async fn from_pool(pool: PgPool) -> Result<Self, StoreError> {
        Self::options().from_pool(pool).await
    }

    /// The default settings, to change before opening a store.
    pub fn options() -> PostgresOptions {
        PostgresOptions::DEFAULT
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Postgres").field(&error::place(&self.db.source.options())).finish()
    }
}

impl Store for Postgres {
    fn sync<'a>(
        &'a self,
        scope: &'a Address,
        held: &'a [Option<Revision>],
    ) -> StoreFuture<'a, Vec<Synced>> {
        Box::pin(async move {
            let synced = read::sync(&self.db, scope, held).await?;
            // A turn recalls before it appends, so it learns here whether another process has written.
            for ((&key, &held), answer) in scope.lineage().iter().zip(held).zip(&synced) {
                self.appends.observe(key, answer.revision(held));
            }
            Ok(synced)
        })
    }

    fn changed<'a>(
        &'a self,
        scope: &'a Address,
        held: Revision,
    ) -> StoreFuture<'a, Option<Changed>> {
        Box::pin(read::changed(&self.db, scope.key(), held))
    }

    fn get<'a>(&'a self, scope: &'a Address, id: &'a RecordId) -> StoreFuture<'a, Option<Row>> {
        Box::pin(read::get(&self.db, scope.key(), id))
    }

    fn scan<'a>(&'a self, scope: &'a Address, scan: Scan) -> StoreFuture<'a, Scanned> {
        Box::pin(read::scan(&self.db, scope.key(), scan))
    }

    fn episodes<'a>(
        &'a self,
        scope: &'a Address,
        kind: MemoryKind,
        now: Timestamp,
        before: Option<(Timestamp, u64)>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<EpisodeHead>> {
        Box::pin(read::episodes(&self.db, scope.key(), kind, now, before, limit))
    }

    fn heads<'a>(
        &'a self,
        within: Option<&'a Address>,
        after: Option<Key>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<(Address, Head)>> {
        Box::pin(read::heads(&self.db, within, after, limit))
    }

    fn copies(&self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        Box::pin(async move { decode::places(&self.db.read(read::copies(key).long()).await?) })
    }

    fn expired(&self, now: Timestamp, limit: u32) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        Box::pin(read::expired(&self.db, now, limit))
    }

    fn connections(&self) -> usize {
        self.db.source.size() as usize
    }

    fn begin(&self) -> StoreFuture<'_, Box<dyn Transaction>> {
        let transaction = PgTransaction::new(self.clone());
        Box::pin(async { Ok(Box::new(transaction) as _) })
    }

    fn purge(&self) -> StoreFuture<'_, ()> {
        self.appends.clear();
        Box::pin(purge::purge(&self.db))
    }
}
