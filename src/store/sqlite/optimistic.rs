//! A write under optimistic concurrency control, which can share its commit with others.
//!
//! It reads on a reader's connection, with no lock. The writing thread then checks that the scope's
//! revision is still the one that was read. Anything but reads of the one scope and then one change
//! is a [`Conflict`](StoreError::Conflict), and the caller starts again under a lock.

use std::sync::Arc;

use super::error::Result;
use super::group::{Change, Write};
use super::readers::Readers;
use super::rows;
use super::writer::Writer;
use crate::store::StoreError;
use crate::store::backend::{Address, Revision, Selected, Selection};

pub(super) struct Optimistic {
    readers: Arc<Readers>,
    scope: Address,
    /// What the first read found.
    basis: Option<Option<Revision>>,
    write: Option<Write>,
}

impl Optimistic {
    pub(super) fn new(readers: Arc<Readers>, scope: Address) -> Self {
        Self { readers, scope, basis: None, write: None }
    }

    pub(super) async fn select(
        &mut self,
        scope: &Address,
        selection: Selection,
    ) -> Result<Option<Selected>> {
        self.check_next_step(scope)?;
        let key = scope.key();
        let selected =
            self.readers.run_metered(move |db, meter| rows::select(db, key, &selection, meter));
        let selected = selected.await?;
        let revision = selected.as_ref().map(|selected| selected.head.revision);
        if *self.basis.get_or_insert(revision) != revision {
            return Err(StoreError::Conflict.into());
        }
        Ok(selected)
    }

    pub(super) fn change(&mut self, scope: Address, change: Change) -> Result<()> {
        self.check_next_step(&scope)?;
        let expected = self.basis.ok_or(StoreError::Conflict)?;
        self.write = Some(Write { scope, expected, change });
        Ok(())
    }

    pub(super) async fn commit(self, writer: &Writer) -> Result<()> {
        match self.write {
            Some(write) => writer.commit(write).await,
            None => Ok(()),
        }
    }

    fn check_next_step(&self, scope: &Address) -> Result<()> {
        if *scope != self.scope || self.write.is_some() {
            return Err(StoreError::Conflict.into());
        }
        Ok(())
    }
}
