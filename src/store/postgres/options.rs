//! The settings of a store, and opening it with them.

use std::sync::Arc;
use std::time::Duration;

use sqlx::PgPool;

use super::appends::RecentAppends;
use super::database::Database;
use super::source::Source;
use super::writers::Writers;
use super::{Postgres, pooler, schema, url};
use crate::store::StoreError;

/// The longest time that the server's settings can hold, a little over 24 days.
const LONGEST_TIMEOUT: Duration = Duration::from_millis(i32::MAX as u64);

/// Opens a [`Postgres`] store with other settings than the defaults.
///
/// ```no_run
/// use std::time::Duration;
/// use scoped_recall::Postgres;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let store = Postgres::options()
///     .connections(20)
///     .timeout(Duration::from_secs(5))
///     .connect(&std::env::var("DATABASE_URL")?)
///     .await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PostgresOptions {
    connections: u32,
    timeout: Duration,
}

impl PostgresOptions {
    pub(super) const DEFAULT: Self = Self { connections: 10, timeout: Duration::from_secs(30) };

    /// The most connections that [`connect`](Self::connect) keeps open. The default is 10.
    ///
    /// Writes leave a quarter of them to reads, and one tenant's writes take at most half of the rest.
    pub fn connections(self, connections: u32) -> Self {
        Self { connections, ..self }
    }

    /// The deadline of each wait: for a connection, a lock or an answer. The default is 30 seconds.
    ///
    /// The server also ends a transaction of this store that is idle for so long. A migration,
    /// import, erase or purge may take any time, as long as the server is working on it.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.min(LONGEST_TIMEOUT), ..self }
    }

    /// [`Postgres::connect`] with these settings.
    ///
    /// # Errors
    ///
    /// Those of [`Postgres::connect`], and [`Misconfigured`](StoreError::Misconfigured) for no
    /// connections or a timeout below a millisecond.
    pub async fn connect(self, url: &str) -> Result<Postgres, StoreError> {
        self.open(Source::own(url::parse(url)?, self.connections)).await
    }

    /// [`Postgres::from_pool`] with this timeout. The pool has its own limit on connections.
    ///
    /// # Errors
    ///
    /// Those of [`connect`](Self::connect).
    pub async fn from_pool(self, pool: PgPool) -> Result<Postgres, StoreError> {
        self.open(Source::Application(pool)).await
    }

    async fn open(&self, source: Source) -> Result<Postgres, StoreError> {
        if source.size() == 0 || self.timeout < Duration::from_millis(1) {
            return Err(StoreError::Misconfigured {
                problem: "the store was given no connection, or no time to wait".into(),
                fix: "allow at least one connection and one millisecond",
                source: None,
            });
        }
        let writers = Arc::new(Writers::new(source.size()));
        let mut db = Database { source, timeout: self.timeout, keeps_statements: false };
        schema::prepare(&db).await?;
        db.keeps_statements = pooler::keeps_statements(&db).await?;
        Ok(Postgres { db, writers, appends: Arc::new(RecentAppends::new()) })
    }
}
