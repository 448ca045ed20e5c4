//! The one owner of a connection while it is in use.
//!
//! The server does not notice a closed connection while it waits for a lock. If a caller that gave
//! up freed its slot at once, abandoned backends would pile up until the server refused everyone.
//! So a statement always runs to its end, a transaction is always rolled back, and only then do the
//! connection and its permits go to the next caller.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::{Either, select};
use sqlx::ConnectOptions;
use sqlx::postgres::PgRow;
use tokio::time::{sleep, timeout};

use super::error::{Result, classify, spares_connection};
use super::source::{Lease, Source};
use super::statement::{LONG, Statement};
use super::task::{in_background, run_to_completion};
use super::writers::WritePermit;
use crate::store::StoreError;

/// The server ends a wait for a lock at the deadline. Its answer gets this long to arrive.
const GRACE: Duration = Duration::from_secs(1);

/// Each statement must see what committed before its lock was granted, whatever the default.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";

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
        self.first_use(first, permit, false).await
    }

    /// Begins a transaction, and runs `script` in the same round trip.
    pub(super) async fn begin(
        &self,
        script: &str,
        permit: Option<WritePermit>,
    ) -> Result<(Connection, Vec<PgRow>)> {
        self.first_use(Statement::script(format!("{BEGIN}; {script}")), permit, true).await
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
    /// another, and must change nothing.
    async fn first_use(
        &self,
        first: Statement,
        permit: Option<WritePermit>,
        in_transaction: bool,
    ) -> Result<(Connection, Vec<PgRow>)> {
        let (started, permit) = (Instant::now(), permit.map(Arc::new));
        let mut retries = 1 + self.source.suspects();
        loop {
            let lease = self.source.lease(self.timeout).await?;
            let session =
                Session { lease, database: self.clone(), in_transaction, _permit: permit.clone() };
            let mut connection = Connection(Some(session));
            match connection.run(first.clone()).await {
                Err(StoreError::Unreachable(_))
                    if retries > 0 && started.elapsed() < self.timeout =>
                {
                    retries -= 1;
                }
                answer => return Ok((connection, answer?)),
            }
        }
    }

    /// Returns when it is time to give up on an answer.
    async fn watchdog(&self, is_long: bool) {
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

/// A connection in use. It may be dropped at any time, also during a statement.
pub(super) struct Connection(Option<Session>);

impl Connection {
    pub(super) async fn run(&mut self, statement: Statement) -> Result<Vec<PgRow>> {
        self.exchange(statement, false).await
    }

    pub(super) async fn commit(mut self) -> Result<()> {
        self.exchange(Statement::script("COMMIT"), true).await.map(drop)
    }

    async fn exchange(&mut self, statement: Statement, commits: bool) -> Result<Vec<PgRow>> {
        let ended = || StoreError::failed("the transaction was used after a call had failed");
        let session = self.0.take().ok_or_else(ended)?;
        let work = async move {
            let (mut connection, rows) = session.run(statement).await?;
            if commits && let Some(session) = &mut connection.0 {
                session.in_transaction = false;
            }
            Result::Ok((connection, rows))
        };
        let rows;
        (*self, rows) = run_to_completion(work, drop).await?;
        Ok(rows)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        match self.0.take() {
            Some(session) if session.in_transaction => in_background(session.roll_back()),
            Some(session) => session.lease.give_back(),
            None => {}
        }
    }
}

/// What a [`Connection`] owns. To drop this is to close the connection.
struct Session {
    lease: Lease,
    database: Database,
    in_transaction: bool,
    _permit: Option<Arc<WritePermit>>,
}

impl Session {
    async fn run(mut self, statement: Statement) -> Result<(Connection, Vec<PgRow>)> {
        match self.send_in_time(statement).await {
            Ok(rows) => Ok((Connection(Some(self)), rows)),
            Err(error) => {
                if spares_connection(&error) {
                    drop(Connection(Some(self)));
                } else {
                    self.database.source.close_idle();
                }
                Err(classify(error))
            }
        }
    }

    async fn roll_back(mut self) {
        if self.send_in_time(Statement::script("ROLLBACK")).await.is_ok() {
            self.lease.give_back();
        }
    }

    async fn send_in_time(&mut self, statement: Statement) -> sqlx::Result<Vec<PgRow>> {
        let database = self.database.clone();
        let watchdog = pin!(database.watchdog(statement.is_long()));
        match select(pin!(self.send(statement)), watchdog).await {
            Either::Left((answer, _)) => answer,
            Either::Right(_) => {
                let silence = format!("the server did not answer within {:?}", database.timeout);
                Err(std::io::Error::new(std::io::ErrorKind::TimedOut, silence).into())
            }
        }
    }

    async fn send(&mut self, statement: Statement) -> sqlx::Result<Vec<PgRow>> {
        let (connection, named) = (self.lease.connection(), self.database.keeps_statements);
        if named || self.in_transaction || statement.is_script() {
            return statement.send(connection, named).await;
        }
        // `sqlx` prepares a statement in one round trip and runs it in the next. Only a transaction
        // makes a pooler send both to the same backend.
        self.in_transaction = true;
        Statement::script(BEGIN).send(connection, false).await?;
        let rows = statement.send(connection, false).await?;
        Statement::script("COMMIT").send(connection, false).await?;
        self.in_transaction = false;
        Ok(rows)
    }
}
