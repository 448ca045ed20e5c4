//! A transaction that holds the file's write lock. Its steps are sent to the writing thread.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::error::Result;
use super::reply::stopped;
use super::write;
use super::writer::Writer;
use crate::store::StoreError;

/// What the transaction asks for next. One that is dropped closes its channel instead.
enum Step {
    Run(Statements),
    Commit,
}

type Statements = Box<dyn FnOnce(&Connection) -> Result<()> + Send>;

pub(super) struct Locked {
    steps: Sender<Step>,
    /// The thread answers here once: with the first failure, or after the commit.
    outcome: Option<oneshot::Receiver<Result<()>>>,
}

impl Locked {
    /// Waits for the lock. The transaction is ended if its caller sends no step for `max_idle`.
    pub(super) async fn begin(writer: &Writer, max_idle: Duration) -> Result<Self> {
        let ((steps, arrivals), (finish, outcome)) = (mpsc::channel(), oneshot::channel());
        // The job need not `start`: it changes nothing until a step arrives, and a caller who gives up
        // sends none.
        let begun = writer.exclusively(move |db, reply| {
            let begun = write::begin_while(db, || reply.is_awaited());
            let has_lock = begun.is_ok();
            reply.finish(begun);
            if has_lock {
                // The caller may be gone.
                let _ = finish.send(write::commit_if_ok(db, take_steps(db, &arrivals, max_idle)));
            }
        });
        begun.await?;
        Ok(Self { steps, outcome: Some(outcome) })
    }

    pub(super) async fn query<T: Send + 'static>(
        &mut self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.change(|db| query(db).map(|found| drop(reply.send(found))));
        match answer.await {
            Ok(found) => Ok(found),
            Err(_) => self.outcome().await.and(Err(stopped())),
        }
    }

    /// Does not wait for the change. If it fails, the next query or the commit does.
    ///
    /// Changes hardly pile up in the channel, since each is worked out from a query's answer.
    pub(super) fn change(&self, change: impl FnOnce(&Connection) -> Result<()> + Send + 'static) {
        self.send(Step::Run(Box::new(change)));
    }

    pub(super) async fn commit(mut self) -> Result<()> {
        self.send(Step::Commit);
        self.outcome().await
    }

    fn send(&self, step: Step) {
        // If the thread has ended the transaction, `outcome` says why.
        let _ = self.steps.send(step);
    }

    async fn outcome(&mut self) -> Result<()> {
        let ended = || StoreError::failed("an earlier step of this transaction failed");
        self.outcome.take().ok_or_else(ended)?.await.map_err(|_| stopped())?
    }
}

/// Succeeds only if the caller asks to commit.
fn take_steps(db: &Connection, steps: &Receiver<Step>, max_idle: Duration) -> Result<()> {
    loop {
        match steps.recv_timeout(max_idle) {
            Ok(Step::Run(statements)) => statements(db)?,
            Ok(Step::Commit) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {
                return Err(StoreError::TimedOut("the transaction was left idle".into()).into());
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(StoreError::failed("the transaction was dropped").into());
            }
        }
    }
}
