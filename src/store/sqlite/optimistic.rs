//! A write under optimistic concurrency control, which can share its commit with others.
//!
//! It reads on a reader's connection, with no lock. The writing thread then checks that the scope's
//! revision is still the one that was read. Anything but reads of the one scope and then one change
//! is a [`Conflict`](StoreError::Conflict), and the caller starts again under a lock.

use std::time::{Duration, Instant};

use tokio::sync::OwnedSemaphorePermit;

use super::error::Result;
use super::group::{Change, Write};
use super::readers::Readers;
use super::writer::Writer;
use super::{Sqlite, rows, wait};
use crate::store::StoreError;
use crate::store::backend::{Address, Revision, Selected, Selection};

pub(super) struct Optimistic {
    scope: Address,
    _turn: OwnedSemaphorePermit,
    /// How much of the deadline the wait for that turn has left.
    time_left: Duration,
    /// What the first read found.
    basis: Option<Option<Revision>>,
    change: Change,
}

impl Optimistic {
    /// Waits for this process's earlier writes to `scope`, which it would otherwise conflict with.
    pub(super) async fn begin(store: &Sqlite, scope: &Address) -> Result<Self> {
        let (timeout, start) = (store.writer.timeout(), Instant::now());
        let turn = wait::within(timeout, store.turns.acquire(scope.key(), 1)).await;
        // The write that has the turn may never be polled again. To pass it by is safe, because the
        // check of the revision is what keeps writes apart.
        let _turn = turn.inspect_err(|_| store.turns.reset(scope.key()))?;
        let time_left = timeout.saturating_sub(start.elapsed());
        Ok(Self { scope: scope.clone(), _turn, time_left, basis: None, change: Change::None })
    }

    pub(super) async fn select(
        &mut self,
        readers: &Readers,
        scope: &Address,
        selection: Selection,
    ) -> Result<Option<Selected>> {
        self.check_next_step(scope)?;
        let key = scope.key();
        let selected =
            readers.run_metered(move |db, meter| rows::select(db, key, &selection, meter));
        let selected = selected.await?;
        let revision = selected.as_ref().map(|selected| selected.head.revision);
        if *self.basis.get_or_insert(revision) != revision {
            return Err(StoreError::Conflict.into());
        }
        Ok(selected)
    }

    pub(super) fn change(&mut self, scope: &Address, change: Change) -> Result<()> {
        self.check_next_step(scope)?;
        self.basis.ok_or(StoreError::Conflict)?;
        self.change = change;
        Ok(())
    }

    /// A write that changes nothing is checked too. It may have read just before the commit of one
    /// whose caller gave up, and a `forget` must not miss that.
    pub(super) async fn commit(self, writer: &Writer) -> Result<()> {
        let Self { scope, _turn, time_left, basis, change } = self;
        let Some(expected) = basis else { return Ok(()) };
        writer.commit(Write { scope, expected, change }, time_left).await
    }

    fn check_next_step(&self, scope: &Address) -> Result<()> {
        if *scope != self.scope || !matches!(self.change, Change::None) {
            return Err(StoreError::Conflict.into());
        }
        Ok(())
    }
}
