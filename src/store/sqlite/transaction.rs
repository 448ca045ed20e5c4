//! The port's transaction, which is optimistic or locked, as its first lock asks.

use std::time::Duration;

use rusqlite::Connection;

use super::error::{Result, boxed};
use super::group::Change;
use super::locked::Locked;
use super::meter::Meter;
use super::optimistic::Optimistic;
use super::{Sqlite, read, rows, write};
use crate::store::backend::{
    Address, Key, Lock, Selected, Selection, StoreFuture, Transaction, Update,
};
use crate::store::{RecordId, StoreError};

/// However short the timeout, a write may be idle for this long before it is ended.
const MIN_IDLE: Duration = Duration::from_secs(1);

pub(super) struct SqliteTransaction {
    /// Declared before `store`, whose drop waits for a thread that may be waiting for a step.
    state: State,
    store: Sqlite,
}

enum State {
    NotBegun,
    Optimistic(Optimistic),
    Locked(Locked),
}

impl SqliteTransaction {
    pub(super) fn new(store: Sqlite) -> Self {
        Self { state: State::NotBegun, store }
    }

    /// The one lock is on the whole file, so a transaction takes it once.
    async fn locked(&mut self, lock: Lock) -> Result<&mut Locked> {
        if let State::NotBegun = self.state {
            // A write to one scope waits for nothing between its steps, so one that stays silent is
            // no longer polled. An import may well be waiting for its input.
            let writer = &self.store.writer;
            let max_idle =
                if lock == Lock::Root { Duration::MAX } else { writer.timeout().max(MIN_IDLE) };
            self.state = State::Locked(Locked::begin(writer, max_idle).await?);
        }
        match &mut self.state {
            State::Locked(locked) => Ok(locked),
            State::NotBegun | State::Optimistic(_) => Err(StoreError::Conflict.into()),
        }
    }

    fn query<T: Send + 'static>(
        &mut self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> StoreFuture<'_, T> {
        boxed(async { self.locked(Lock::Root).await?.query(query).await })
    }

    fn change(
        &mut self,
        change: impl FnOnce(&Connection) -> Result<()> + Send + 'static,
    ) -> StoreFuture<'_, ()> {
        boxed(async { self.locked(Lock::Root).await.map(|locked| locked.change(change)) })
    }
}

impl Transaction for SqliteTransaction {
    fn lock<'a>(&'a mut self, scope: &'a Address, lock: Lock) -> StoreFuture<'a, ()> {
        boxed(async move {
            if let (State::NotBegun, Lock::Optimistic) = (&self.state, lock) {
                self.state = State::Optimistic(Optimistic::begin(&self.store, scope).await?);
                return Ok(());
            }
            self.locked(lock).await.map(drop)
        })
    }

    fn select<'a>(
        &'a mut self,
        scope: &'a Address,
        selection: Selection,
    ) -> StoreFuture<'a, Option<Selected>> {
        Box::pin(async move {
            if let State::Optimistic(write) = &mut self.state {
                return Ok(write.select(&self.store.readers, scope, selection).await?);
            }
            let key = scope.key();
            self.query(move |db| rows::select(db, key, &selection, &Meter::unlimited())).await
        })
    }

    fn scopes<'a>(&'a mut self, within: &'a Address) -> StoreFuture<'a, Vec<Address>> {
        let top = within.key();
        self.query(move |db| {
            Ok(read::subtree(db, top)?.into_iter().map(|(_, address)| address).collect())
        })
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
        self.query(move |db| read::copies(db, key))
    }

    fn apply(&mut self, update: Update) -> StoreFuture<'_, ()> {
        Box::pin(async move {
            if let State::Optimistic(write) = &mut self.state {
                return Ok(write.change(&update.scope.clone(), Change::Apply(Box::new(update)))?);
            }
            let apply = move |db: &Connection| {
                let (number, _) = read::head(db, update.scope.key())?.unzip();
                write::apply(db, number, &update)
            };
            self.change(apply).await
        })
    }

    fn clear<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, ()> {
        let scope = scope.clone();
        Box::pin(async move {
            if let State::Optimistic(write) = &mut self.state {
                return Ok(write.change(&scope, Change::Clear)?);
            }
            self.change(move |db| write::clear(db, &scope)).await
        })
    }

    fn erase<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, u64> {
        let top = scope.key();
        self.query(move |db| {
            let rows = read::subtree_rows(db, top)?;
            write::erase(db, top).map(|()| rows)
        })
    }

    fn commit(self: Box<Self>) -> StoreFuture<'static, ()> {
        boxed(async move {
            // What the match takes out of `this` is dropped before the `store` that stays in it.
            let this = *self;
            match this.state {
                State::NotBegun => Ok(()),
                State::Optimistic(write) => write.commit(&this.store.writer).await,
                State::Locked(locked) => locked.commit().await,
            }
        })
    }
}
