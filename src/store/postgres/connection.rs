//! The one owner of a connection while it is in use.
//!
//! The server does not notice a closed connection while it waits for a lock. If a caller that gave
//! up freed its slot at once, abandoned backends would pile up until the server refused everyone.
//! So a statement always runs to its end, a transaction is always rolled back, and only then do the
//! connection and its permits go to the next caller.

use std::pin::pin;
use std::sync::Arc;

use futures_util::future::{Either, select};
use sqlx::postgres::PgRow;

use super::database::Database;
use super::error::{Result, classify, spares_connection};
use super::source::Lease;
use super::statement::Statement;
use super::task::{in_background, run_to_completion};
use super::writers::WritePermit;
use crate::store::StoreError;

/// Each statement must see what committed before its lock was granted, whatever the default.
pub(super) const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";

/// A connection in use. It may be dropped at any time, also during a statement.
///
/// It is empty while a statement has its session, and stays so if that failed or was given up on.
pub(super) struct Connection(Option<Session>);

impl Connection {
    /// With `in_transaction`, the first statement must begin one.
    pub(super) fn new(
        lease: Lease,
        database: Database,
        in_transaction: bool,
        permit: Option<Arc<WritePermit>>,
    ) -> Self {
        Self(Some(Session { lease, database, in_transaction, _permit: permit }))
    }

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

/// What a [`Connection`] owns. To drop a bare session is to close its connection, so it goes back
/// into a `Connection` only when the server has answered.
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
                    // Rolls back, and returns the connection to the pool.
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
