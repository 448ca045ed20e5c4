//! A store in one SQLite file.
//!
//! Reads take a connection from `readers`. All writes go through the one thread in `writer`. Most
//! are `optimistic`, and share a commit in a `group`. The others are `locked`, and run alone. The SQL
//! is in `read`, `rows`, `sync` and `write`, and the tables are in `schema.sql`.

mod error;
mod file;
mod format;
mod group;
mod locked;
mod meter;
mod optimistic;
mod purge;
mod read;
mod readers;
mod reply;
mod rows;
mod sync;
#[cfg(test)]
mod tests;
mod transaction;
mod wait;
mod write;
mod writer;

use std::fmt;
use std::future::ready;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use blocking::unblock;

use self::error::boxed;
use self::readers::Readers;
use self::transaction::SqliteTransaction;
use self::writer::Writer;
use super::backend::{
    Address, Changed, EpisodeHead, Head, Key, Revision, Row, Scan, Scanned, StoreFuture, Synced,
    Timestamp, Transaction,
};
use super::keyed_semaphore::KeyedSemaphore;
use super::{RecordId, Store, StoreError};
use crate::kind::MemoryKind;

/// A store in one SQLite file, which several processes on one machine may share.
///
/// A write is on the disk before it is acknowledged, and writes that arrive together share one
/// commit. The store works on any executor and never makes it wait for a lock. Clones share their
/// connections, and the one thread that writes.
///
/// ```
/// use scoped_recall::{Memory, Sqlite, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("memory.db");
/// let memory = Memory::<V0>::new(Sqlite::open(path).await?);
/// memory.at(&scope!("acme/alice")).remember("Alice is vegetarian").await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Sqlite {
    readers: Arc<Readers>,
    writer: Arc<Writer>,
    /// The optimistic writes to each scope take turns here.
    turns: Arc<KeyedSemaphore>,
}

impl Sqlite {
    /// Opens the store at `path`, or creates it, readable by its owner only.
    ///
    /// The file must be on a local disk. SQLite keeps a `-wal` and a `-shm` file beside it. A file
    /// of an earlier format is upgraded in one transaction, and earlier releases then refuse it.
    ///
    /// # Errors
    ///
    /// [`CannotOpen`](StoreError::CannotOpen) if the folder is missing or not writable.
    /// [`Misconfigured`](StoreError::Misconfigured) for `:memory:` or a URI.
    /// [`Busy`](StoreError::Busy) if another process holds the file for too long.
    /// [`Foreign`](StoreError::Foreign), [`NewerFormat`](StoreError::NewerFormat) or
    /// [`Damaged`](StoreError::Damaged) if the file holds something else, which is left untouched.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        Self::options().open(path).await
    }

    /// Settings to open a store with.
    ///
    /// ```
    /// use std::time::Duration;
    /// use scoped_recall::Sqlite;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("memory.db");
    /// let store = Sqlite::options().timeout(Duration::from_secs(5)).open(path).await?;
    /// # Ok(()) }
    /// ```
    pub fn options() -> SqliteOptions {
        SqliteOptions { timeout: Duration::from_secs(30) }
    }
}

impl fmt::Debug for Sqlite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sqlite").field(&self.readers.path()).finish()
    }
}

/// Settings for a [`Sqlite`] store, from [`Sqlite::options`].
#[derive(Clone, Debug)]
#[must_use = "settings do nothing until `open`"]
pub struct SqliteOptions {
    timeout: Duration,
}

impl SqliteOptions {
    /// How long a call waits for a lock or a connection before it answers [`StoreError::Busy`].
    ///
    /// The default is 30 seconds. It bounds each wait, and never the work that follows, so a long
    /// import, erase, purge or upgrade still finishes. It is kept between 10 ms and a year.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        // Even a free lock takes a moment to get, and a deadline must be one that clocks can hold.
        self.timeout = timeout.clamp(Duration::from_millis(10), Duration::from_hours(365 * 24));
        self
    }

    /// Opens or creates the store at `path`.
    ///
    /// # Errors
    ///
    /// As [`Sqlite::open`].
    pub async fn open(self, path: impl AsRef<Path>) -> Result<Sqlite, StoreError> {
        let (path, timeout) = (path.as_ref().to_owned(), self.timeout);
        let (path, db) = unblock(move || file::open(&path, timeout)).await?;
        let writer = Arc::new(Writer::start(db, timeout)?);
        let readers = Arc::new(Readers::new(path, timeout));
        Ok(Sqlite { readers, writer, turns: Arc::new(KeyedSemaphore::new(1)) })
    }
}

impl Store for Sqlite {
    fn sync<'a>(
        &'a self,
        scope: &'a Address,
        held: &'a [Option<Revision>],
    ) -> StoreFuture<'a, Vec<Synced>> {
        let (scope, held) = (scope.clone(), held.to_vec());
        boxed(self.readers.run_metered(move |db, meter| sync::sync(db, &scope, &held, meter)))
    }

    fn changed<'a>(
        &'a self,
        scope: &'a Address,
        held: Revision,
    ) -> StoreFuture<'a, Option<Changed>> {
        let key = scope.key();
        boxed(self.readers.run(move |db| sync::changed(db, key, held)))
    }

    fn get<'a>(&'a self, scope: &'a Address, id: &'a RecordId) -> StoreFuture<'a, Option<Row>> {
        let (key, id) = (scope.key(), id.clone());
        boxed(self.readers.run_page(move |db, meter| match read::head(db, key)? {
            Some((scope, _)) => rows::get(db, scope, &id, meter),
            None => Ok(None),
        }))
    }

    fn scan<'a>(&'a self, scope: &'a Address, scan: Scan) -> StoreFuture<'a, Scanned> {
        let key = scope.key();
        boxed(self.readers.run_page(move |db, meter| rows::scan(db, key, &scan, meter)))
    }

    fn episodes<'a>(
        &'a self,
        scope: &'a Address,
        kind: MemoryKind,
        now: Timestamp,
        before: Option<(Timestamp, u64)>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<EpisodeHead>> {
        let key = scope.key();
        boxed(self.readers.run(move |db| read::episodes(db, key, kind, now, before, limit)))
    }

    fn heads<'a>(
        &'a self,
        within: Option<&'a Address>,
        after: Option<Key>,
        limit: u32,
    ) -> StoreFuture<'a, Vec<(Address, Head)>> {
        let within = within.map(Address::key);
        boxed(self.readers.run(move |db| read::heads(db, within, after, limit)))
    }

    fn copies(&self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        boxed(self.readers.run(move |db| read::copies(db, key)))
    }

    fn expired(&self, now: Timestamp, limit: u32) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        boxed(self.readers.run(move |db| read::expired(db, now, limit)))
    }

    fn connections(&self) -> usize {
        self.readers.len()
    }

    fn begin(&self) -> StoreFuture<'_, Box<dyn Transaction>> {
        Box::pin(ready(Ok(Box::new(SqliteTransaction::new(self.clone())) as _)))
    }

    fn purge(&self) -> StoreFuture<'_, ()> {
        boxed(purge::purge(&self.writer))
    }
}
