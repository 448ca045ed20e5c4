//! A write under optimistic concurrency control, which takes two round trips instead of four.
//!
//! It reads with no lock. Then one statement locks the scope, checks that its revision is still the
//! one that was read, applies the update and commits. Anything that does not fit this shape is a
//! [`Conflict`](StoreError::Conflict), and the caller starts again under a lock.

use super::connection::Connection;
use super::database::Database;
use super::error::Result;
use super::locks::AdvisoryLocks;
use super::statement::Statement;
use super::writers::WritePermit;
use super::{read, write};
use crate::store::StoreError;
use crate::store::backend::{Address, Lock, Selected, Selection, Update};

pub(super) struct Optimistic {
    scope: Address,
    /// Goes to the connection at the first read.
    permit: Option<WritePermit>,
    basis: Option<Basis>,
    update: Option<Statement>,
}

/// What the write has read, and where.
struct Basis {
    connection: Connection,
    /// `None` if the scope had no rows.
    token: Option<[u8; 16]>,
}

impl Optimistic {
    pub(super) fn new(scope: Address, permit: WritePermit) -> Self {
        Self { scope, permit: Some(permit), basis: None, update: None }
    }

    pub(super) async fn select(
        &mut self,
        db: &Database,
        scope: &Address,
        selection: &Selection,
    ) -> Result<Option<Selected>> {
        if *scope != self.scope || self.update.is_some() {
            return Err(StoreError::Conflict);
        }
        let select = db.entering(read::select(scope.key(), selection));
        let token = |selected: &Option<Selected>| Some(selected.as_ref()?.head.revision.token);
        if let Some(basis) = &mut self.basis {
            let selected = read::selected(&basis.connection.run(select).await?)?;
            let is_unchanged = token(&selected) == basis.token;
            return if is_unchanged { Ok(selected) } else { Err(StoreError::Conflict) };
        }
        let (connection, found) = db.start(select, self.permit.take()).await?;
        let selected = read::selected(&found)?;
        self.basis = Some(Basis { connection, token: token(&selected) });
        Ok(selected)
    }

    pub(super) fn apply(&mut self, update: &Update) -> Result<()> {
        let mut statements = write::apply(update);
        match (statements.next(), statements.next()) {
            (only, None) if update.scope == self.scope && self.update.is_none() => {
                self.update = only;
                Ok(())
            }
            _ => Err(StoreError::Conflict),
        }
    }

    pub(super) async fn commit(self, db: &Database) -> Result<()> {
        let Some(update) = self.update else { return Ok(()) };
        let Basis { mut connection, token } = self.basis.ok_or(StoreError::Conflict)?;
        let locks = AdvisoryLocks::new(&self.scope, Lock::Optimistic, 0);
        let commit = update
            .only_if("claim")
            .arg(db.timeout_ms())
            .arg(locks.shared)
            .arg(locks.exclusive)
            .arg(self.scope.key().as_bytes())
            .arg(token);
        let applied = connection.run(commit).await?;
        if applied.is_empty() { Err(StoreError::Conflict) } else { Ok(()) }
    }
}
