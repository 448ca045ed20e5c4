//! Starting work on a connection, and knowing when to give up on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::ConnectOptions;
use sqlx::postgres::PgRow;
use tokio::time::{sleep, timeout};

use super::connection::{BEGIN, Connection};
use super::error::Result;
use super::source::Source;
use super::statement::{LONG, Statement};
use super::writers::WritePermit;
use crate::store::StoreError;

/// The server ends a wait for a lock at the deadline. Its answer gets this long to arrive.
const GRACE: Duration = Duration::from_secs(1);

/// A database, and how to talk to it.
#[derive(Clone)]
pub(super) struct Database {
    pub(super) source: Source,
    /// The deadline of each wait. It fits an `i32` of milliseconds.
    pub(super) timeout: Duration,
    /// Whether a prepared statement lasts from one transaction to the next. Behind a pooler, which
    /// may lend another backend each time, it does not.
    pub(super) keeps_statements: bool,
}

impl Database {
    pub(super) fn timeout_ms(&self) -> i32 {
        self.timeout.as_millis() as i32
    }

    /// Runs one call of a function in `read.sql`.
    pub(super) async fn read(&self, call: Statement) -> Result<Vec<PgRow>> {
        Ok(self.start(self.entering(call), None).await?.1)
    }

    /// Makes a read fit to run outside a transaction.
    pub(super) fn entering(&self, call: Statement) -> Statement {
        call.only_if("enter").arg(self.timeout_ms())
    }

    /// Runs the first statement on a connection, and keeps the connection for more.
    pub(super) async fn start(
        &self,
        first: Statement,
        permit: Option<WritePermit>,
    ) -> Result<(Connection, Vec<PgRow>)> {
        self.first_use(first, permit, false, &mut None).await
    }

    /// Like [`start`](Self::start), for a write that takes effect at most once however often it is
    /// sent, and that answers with a row only when it does.
    pub(super) async fn start_with_write(
        &self,
        write: Statement,
        permit: Option<WritePermit>,
    ) -> Result<(Connection, Vec<PgRow>)> {
        let mut lost = None;
        let outcome = self.first_use(write, permit, false, &mut lost).await;
        let is_applied = outcome.as_ref().is_ok_and(|(_, applied)| !applied.is_empty());
        match lost {
            // The attempt that was lost may have committed. So a repeat that did nothing must not
            // answer with a conflict or `Busy`, which both promise that nothing has changed.
            Some(lost) if !is_applied => Err(lost),
            _ => outcome,
        }
    }

    /// Begins a transaction, and runs `script` in the same round trip.
    pub(super) async fn begin(
        &self,
        script: &str,
        permit: Option<WritePermit>,
    ) -> Result<(Connection, Vec<PgRow>)> {
        self.first_use(Statement::script(format!("{BEGIN}; {script}")), permit, true, &mut None)
            .await
    }

    /// Like [`begin`](Self::begin), with the settings that a write needs.
    pub(super) async fn begin_write(
        &self,
        script: &str,
        permit: Option<WritePermit>,
    ) -> Result<(Connection, Vec<PgRow>)> {
        let timeout = self.timeout_ms();
        self.begin(&format!("SELECT scoped_recall.enter_to_write({timeout}); {script}"), permit)
            .await
    }

    /// An idle connection shows that it was lost only when it is used. So `first` is repeated on
    /// another, which must be harmless. `lost` then gets the error of the earlier attempt.
    async fn first_use(
        &self,
        first: Statement,
        permit: Option<WritePermit>,
        in_transaction: bool,
        lost: &mut Option<StoreError>,
    ) -> Result<(Connection, Vec<PgRow>)> {
        let (started, permit) = (Instant::now(), permit.map(Arc::new));
        let mut retries = 1 + self.source.unchecked_connections();
        loop {
            let lease = self.source.lease(self.timeout).await?;
            let mut connection =
                Connection::new(lease, self.clone(), in_transaction, permit.clone());
            match connection.run(first.clone()).await {
                Err(error @ StoreError::Unreachable(_))
                    if retries > 0 && started.elapsed() < self.timeout =>
                {
                    retries -= 1;
                    *lost = Some(error);
                }
                answer => return Ok((connection, answer?)),
            }
        }
    }

    /// Returns when it is time to give up on an answer.
    pub(super) async fn watchdog(&self, is_long: bool) {
        sleep(self.timeout).await;
        while is_long && Box::pin(self.is_running_long_statement()).await {
            sleep(self.timeout).await;
        }
        sleep(GRACE).await;
    }

    /// Tells hard work from a lost connection. It asks on a connection of its own, because the pool
    /// may have none to spare.
    async fn is_running_long_statement(&self) -> bool {
        // The state is `disabled` on a server that does not track what its backends do.
        let running = Statement::script(format!(
            "SET LOCAL ROLE NONE;
             SELECT FROM pg_stat_activity WHERE datname = current_database()
             AND (state = 'disabled' OR state = 'active' AND starts_with(query, '{LONG}'))"
        ));
        let ask = async { running.send(&mut self.source.options().connect().await?, false).await };
        match timeout(self.timeout, ask).await {
            Ok(Ok(backends)) => !backends.is_empty(),
            // A server that refuses one more connection is at least alive.
            Ok(Err(error)) => error.as_database_error().is_some(),
            Err(_) => false,
        }
    }
}
