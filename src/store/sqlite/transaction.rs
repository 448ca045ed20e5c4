//! A transaction as its caller sees it: steps that are sent to the writing thread.

use std::future::ready;
use std::sync::{Arc, mpsc};

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::error::{Failure, Result, boxed};
use super::member::{Member, Query, Step};
use super::writer::{Writer, stopped};
use super::{read, rows, wait, write};
use crate::store::backend::{
    Address, Key, Lock, Selected, Selection, StoreFuture, Transaction, Update,
};
use crate::store::{RecordId, StoreError};

pub(super) struct SqliteTransaction {
    /// Declared before `writer`, whose drop waits for a thread that may be waiting for a step.
    running: Option<Running>,
    writer: Arc<Writer>,
    locks: Locks,
}

/// The writing thread takes the lock on the whole file. These only say who may share a commit.
#[derive(Clone, Copy, PartialEq)]
enum Locks {
    None,
    One(Key),
    Wider,
}

struct Running {
    steps: mpsc::Sender<Step>,
    outcome: Option<oneshot::Receiver<Result<()>>>,
}

impl Running {
    fn send(&self, step: Step) {
        // If the thread has ended the transaction, `outcome` says why.
        let _ = self.steps.send(step);
    }

    async fn outcome(&mut self) -> Result<()> {
        let ended = || StoreError::failed("an earlier step of this transaction failed");
        self.outcome.take().ok_or_else(ended)?.await.map_err(|_| stopped())?
    }

    async fn failure(&mut self) -> Failure {
        self.outcome().await.err().unwrap_or_else(stopped)
    }
}

impl SqliteTransaction {
    pub(super) fn new(writer: Arc<Writer>) -> Self {
        Self { running: None, writer, locks: Locks::None }
    }

    /// Runs `query` in the transaction. It reads the one `scope`, if that is given.
    async fn query<T: Send + 'static>(
        &mut self,
        scope: Option<Key>,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let query = Box::new(|db: &Connection| query(db).map(|found| drop(reply.send(found))));
        let running = match &mut self.running {
            Some(running) => {
                running.send(Step::Query(scope, query));
                running
            }
            None => self.running.insert(self.start(scope, query).await?),
        };
        match answer.await {
            Ok(found) => Ok(found),
            Err(_) => Err(running.failure().await),
        }
    }

    /// Queues the transaction with its first query, and waits until that begins.
    async fn start(&self, scope: Option<Key>, query: Query) -> Result<Running> {
        let ((steps, next_steps), (finish, outcome)) = (mpsc::channel(), oneshot::channel());
        let (begin, begun) = oneshot::channel();
        let mut running = Running { steps, outcome: Some(outcome) };
        let first = Box::new(|db: &Connection| {
            let _ = begin.send(());
            query(db)
        });
        running.send(Step::Query(scope, first));

        // A group answers its first queries together, so each must read what only it may change.
        let shared = scope.filter(|&scope| self.locks == Locks::One(scope));
        self.writer.enqueue(Member::new(shared, next_steps, finish))?;
        match wait::within(self.writer.timeout(), begun).await? {
            Ok(()) => Ok(running),
            Err(_) => Err(running.failure().await),
        }
    }

    /// Sends a step that has no answer. If it fails, the next query or the commit does.
    async fn send(&mut self, step: Step) -> Result<&mut Running> {
        let running = match self.running.take() {
            Some(running) => running,
            None => self.start(None, Box::new(|_| Ok(()))).await?,
        };
        let running = self.running.insert(running);
        running.send(step);
        Ok(running)
    }

    /// Changes hardly pile up in the channel, since each is worked out from a query's answer.
    fn change(
        &mut self,
        change: impl Fn(&Connection) -> Result<()> + Send + 'static,
    ) -> StoreFuture<'_, ()> {
        boxed(async move { self.send(Step::Change(Box::new(change))).await.map(drop) })
    }
}

impl Transaction for SqliteTransaction {
    fn lock<'a>(&'a mut self, scope: &'a Address, lock: Lock) -> StoreFuture<'a, ()> {
        self.locks = match (self.locks, lock) {
            (Locks::None, Lock::Scope | Lock::Optimistic) => Locks::One(scope.key()),
            _ => Locks::Wider,
        };
        Box::pin(ready(Ok(())))
    }

    fn select<'a>(
        &'a mut self,
        scope: &'a Address,
        selection: Selection,
    ) -> StoreFuture<'a, Option<Selected>> {
        let key = scope.key();
        boxed(self.query(Some(key), move |db| rows::select(db, key, &selection)))
    }

    fn scopes<'a>(&'a mut self, within: &'a Address) -> StoreFuture<'a, Vec<Address>> {
        let top = within.key();
        boxed(self.query(None, move |db| {
            Ok(read::subtree(db, top)?.into_iter().map(|(_, address)| address).collect())
        }))
    }

    fn rename<'a>(
        &'a mut self,
        from: &'a Address,
        to: &'a Address,
        token: [u8; 16],
    ) -> StoreFuture<'a, ()> {
        let (from, to) = (from.clone(), to.clone());
        self.change(move |db| write::rename(db, &from, &to, token))
    }

    fn copies(&mut self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        boxed(self.query(None, move |db| read::copies(db, key)))
    }

    fn apply(&mut self, update: Update) -> StoreFuture<'_, ()> {
        self.change(move |db| write::apply(db, &update))
    }

    fn clear<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, ()> {
        let scope = scope.clone();
        self.change(move |db| write::clear(db, &scope))
    }

    fn erase<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, u64> {
        let top = scope.key();
        Box::pin(async move {
            let rows = self.query(None, move |db| read::subtree_rows(db, top)).await?;
            self.change(move |db| write::erase(db, top)).await?;
            Ok(rows)
        })
    }

    fn commit(mut self: Box<Self>) -> StoreFuture<'static, ()> {
        boxed(async move { self.send(Step::Commit).await?.outcome().await })
    }
}
