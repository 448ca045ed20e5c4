//! A write under optimistic concurrency control, which takes two round trips instead of four.
//!
//! It reads with no lock. Then one statement locks the scope, checks that its revision is still the
//! one that was read, applies the update and commits. Anything that does not fit this shape is a
//! [`Conflict`](StoreError::Conflict), and the caller starts again under a lock.
//!
//! An append can often [guess](super::appends) what it would read, and then takes one round trip.

use super::appends::Append;
use super::connection::Connection;
use super::error::Result;
use super::locks::AdvisoryLocks;
use super::statement::Statement;
use super::writers::WritePermit;
use super::{Postgres, read, write};
use crate::store::StoreError;
use crate::store::backend::{Address, Lock, Revision, Selected, Selection, Update};

pub(super) struct Optimistic {
    scope: Address,
    /// Goes to the connection at the first statement.
    permit: Option<WritePermit>,
    /// `None` until the first statement.
    connection: Option<Connection>,
    basis: Option<Basis>,
    update: Option<(Statement, Option<Append>)>,
}

/// What the write has read or guessed.
#[derive(Clone, Copy)]
struct Basis {
    /// `None` if the scope had no rows.
    revision: Option<Revision>,
    /// Whether this process made that revision.
    is_own: bool,
}

impl Optimistic {
    pub(super) fn new(scope: Address, permit: WritePermit) -> Self {
        Self { scope, permit: Some(permit), connection: None, basis: None, update: None }
    }

    pub(super) async fn select(
        &mut self,
        store: &Postgres,
        scope: &Address,
        selection: &Selection,
    ) -> Result<Option<Selected>> {
        if *scope != self.scope || self.update.is_some() {
            return Err(StoreError::Conflict);
        }
        let last = store.appends.take(scope.key());
        let selected = match last.as_ref().and_then(|last| last.guess(selection)) {
            Some(guess) => Some(guess),
            None => self.read(store, selection).await?,
        };
        let revision = selected.as_ref().map(|selected| selected.head.revision);
        let is_own = last.is_some_and(|last| Some(last.revision()) == revision);
        if self.basis.get_or_insert(Basis { revision, is_own }).revision != revision {
            return Err(StoreError::Conflict);
        }
        Ok(selected)
    }

    async fn read(&mut self, store: &Postgres, selection: &Selection) -> Result<Option<Selected>> {
        let select = store.db.entering(read::select(self.scope.key(), selection));
        if let Some(connection) = &mut self.connection {
            return read::selected(&connection.run(select).await?);
        }
        let (connection, found) = store.db.start(select, self.permit.take()).await?;
        self.connection = Some(connection);
        read::selected(&found)
    }

    pub(super) fn apply(&mut self, update: &Update) -> Result<()> {
        let basis = self.basis.ok_or(StoreError::Conflict)?;
        if update.scope != self.scope || self.update.is_some() {
            return Err(StoreError::Conflict);
        }
        let mut statements = write::apply(update);
        let (Some(only), None) = (statements.next(), statements.next()) else {
            return Err(StoreError::Conflict);
        };
        self.update = Some((only, Append::of(update, basis.is_own)));
        Ok(())
    }

    pub(super) async fn commit(mut self, store: &Postgres) -> Result<()> {
        let Some(basis) = self.basis else { return Ok(()) };
        let Some((update, append)) = self.update else {
            // With nothing to write, nothing would check a guess.
            return self.connection.map(drop).ok_or(StoreError::Conflict);
        };
        let locks = AdvisoryLocks::new(&self.scope, Lock::Optimistic, 0);
        let commit = update
            .only_if("claim")
            .arg(store.db.timeout_ms())
            .arg(locks.shared)
            .arg(locks.exclusive)
            .arg(self.scope.key().as_bytes())
            .arg(basis.revision.map(|revision| revision.token));
        // The connection is kept, and with it the scope's permit, until the append is recorded.
        let applied = match &mut self.connection {
            Some(connection) => connection.run(commit).await?,
            None => {
                let (connection, applied) = store.db.start_with_write(commit, self.permit).await?;
                self.connection = Some(connection);
                applied
            }
        };
        if applied.is_empty() {
            return Err(StoreError::Conflict);
        }
        if let Some(append) = append {
            store.appends.record(self.scope.key(), append);
        }
        Ok(())
    }
}
