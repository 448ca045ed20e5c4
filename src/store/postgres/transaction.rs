//! A transaction, which takes a connection only once it knows whose write it is.

use std::time::{Duration, Instant};

use sqlx::postgres::PgRow;
use tokio::time::sleep;

use super::connection::Connection;
use super::error::Result;
use super::locks::AdvisoryLocks;
use super::optimistic::Optimistic;
use super::statement::Statement;
use super::task::wait_for;
use super::writers::TenantPermit;
use super::{Postgres, decode, read, write};
use crate::store::backend::{
    Address, Key, Lock, Selected, Selection, StoreFuture, Transaction, Update,
};
use crate::store::{RecordId, StoreError};

/// How long a write queues for a lock in the server before it gives its connection to others.
const LOCK_WAIT_MS: i32 = 100;

/// The pause before it tries again doubles from the first of these to the second.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub(super) struct PgTransaction {
    store: Postgres,
    state: State,
    /// How often `lock` has succeeded.
    locks: usize,
}

enum State {
    NotBegun,
    Optimistic(Box<Optimistic>),
    Begun(Connection),
}

impl PgTransaction {
    pub(super) fn new(store: Postgres) -> Self {
        Self { store, state: State::NotBegun, locks: 0 }
    }

    async fn begin_optimistic(&self, scope: &Address) -> State {
        let tenant = self.store.writers.enter_tenant(scope, Lock::Optimistic).await;
        let permit = self.store.writers.admit(tenant).await;
        State::Optimistic(Box::new(Optimistic::new(scope.clone(), permit)))
    }

    /// Begins with the first lock, and tries again with exponential backoff while another process
    /// holds it. So however many tenants are stalled, their writes leave connections to the rest.
    async fn begin_locked(&self, scope: &Address, lock: Lock) -> Result<State> {
        let started = Instant::now();
        let time_left = || self.store.db.timeout.saturating_sub(started.elapsed());
        let tenant = wait_for(time_left(), self.store.writers.enter_tenant(scope, lock)).await?;
        let locks = AdvisoryLocks::new(scope, lock, 0);
        // An erase or an import takes as long as it has rows.
        let no_time_limit =
            if lock == Lock::Root { "SET LOCAL statement_timeout = 0;" } else { "" };
        let mut pause = FIRST_PAUSE;
        loop {
            let permit = wait_for(time_left(), self.store.writers.admit(tenant.clone())).await?;
            let waiter = self.store.writers.try_wait_for_lock();
            let request = locks.request(if waiter.is_some() { LOCK_WAIT_MS } else { 0 });
            let (connection, answer) = self
                .store
                .db
                .begin_write(&format!("{no_time_limit} {request}"), Some(permit))
                .await?;
            if decode::last(&answer, "granted")? {
                return Ok(State::Begun(connection));
            }
            drop((connection, waiter));
            if time_left().is_zero() {
                return Err(StoreError::Busy);
            }
            sleep(pause.min(time_left())).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Runs a statement within the transaction on the server, which an optimistic write lacks.
    async fn run(&mut self, statement: Statement) -> Result<Vec<PgRow>> {
        if let State::NotBegun = self.state {
            let permit =
                wait_for(self.store.db.timeout, self.store.writers.admit(TenantPermit::default()));
            self.state = State::Begun(self.store.db.begin_write("", Some(permit.await?)).await?.0);
        }
        match &mut self.state {
            State::Begun(connection) => connection.run(statement).await,
            State::NotBegun | State::Optimistic(_) => Err(StoreError::Conflict),
        }
    }
}

impl Transaction for PgTransaction {
    fn lock<'a>(&'a mut self, scope: &'a Address, lock: Lock) -> StoreFuture<'a, ()> {
        Box::pin(async move {
            let timeout = self.store.db.timeout;
            match (&self.state, lock) {
                // Behind a pooler each statement needs a transaction, so one for all is quicker.
                (State::NotBegun, Lock::Optimistic) if self.store.db.keeps_statements => {
                    self.state = wait_for(timeout, self.begin_optimistic(scope)).await?;
                }
                (State::NotBegun, _) => {
                    self.state = self.begin_locked(scope, lock).await?;
                    self.store.appends.take(scope.key());
                }
                _ => {
                    let locks = AdvisoryLocks::new(scope, lock, self.locks);
                    let request = Statement::script(locks.request(self.store.db.timeout_ms()));
                    if !decode::last(&self.run(request).await?, "granted")? {
                        return Err(StoreError::Busy);
                    }
                }
            }
            self.locks += 1;
            Ok(())
        })
    }

    fn select<'a>(
        &'a mut self,
        scope: &'a Address,
        selection: Selection,
    ) -> StoreFuture<'a, Option<Selected>> {
        Box::pin(async move {
            if let State::Optimistic(write) = &mut self.state {
                return write.select(&self.store, scope, &selection).await;
            }
            read::selected(&self.run(read::select(scope.key(), &selection)).await?)
        })
    }

    fn scopes<'a>(&'a mut self, within: &'a Address) -> StoreFuture<'a, Vec<Address>> {
        let all = read::heads_within(Some(within), None, None).long();
        Box::pin(async { self.run(all).await?.iter().map(decode::address).collect() })
    }

    fn rename<'a>(
        &'a mut self,
        from: &'a Address,
        to: &'a Address,
        token: [u8; 16],
    ) -> StoreFuture<'a, ()> {
        Box::pin(async move { self.run(write::rename(from.key(), to, token)).await.map(drop) })
    }

    fn copies(&mut self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        Box::pin(async move { decode::places(&self.run(read::copies(key).long()).await?) })
    }

    fn apply(&mut self, update: Update) -> StoreFuture<'_, ()> {
        Box::pin(async move {
            if let State::Optimistic(write) = &mut self.state {
                return write.apply(&update);
            }
            for statement in write::apply(&update) {
                self.run(statement).await?;
            }
            Ok(())
        })
    }

    fn clear<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, ()> {
        Box::pin(async { self.run(write::clear(scope.key())).await.map(drop) })
    }

    fn erase<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, u64> {
        Box::pin(async {
            let erased = self.run(write::erase(scope.key())).await?;
            decode::last(&erased, "erase").map(i64::cast_unsigned)
        })
    }

    fn commit(self: Box<Self>) -> StoreFuture<'static, ()> {
        Box::pin(async move {
            match self.state {
                State::NotBegun => Ok(()),
                State::Optimistic(write) => write.commit(&self.store).await,
                State::Begun(connection) => connection.commit().await,
            }
        })
    }
}
