//! The change log, and the freshness check that every recall makes.

use std::cell::Cell;

use rusqlite::Connection;

use super::error::Result;
use super::read::{self, ScopeNumber};
use super::rows;
use crate::store::backend::{Address, Changed, Key, LogEntry, Revision, Row, Synced};
use crate::store::{RecordId, StoreError};

/// How much more a call may read, in bytes, before it gives up as [`StoreError::Busy`].
pub(super) struct Allowance(Cell<u64>);

impl Allowance {
    /// A look-up takes about as long as copying this many bytes.
    const LOOKUP: u64 = 2 << 10;

    /// About a tenth of a millisecond, which an executor can spare.
    pub(super) fn inline() -> Self {
        Self(Cell::new(128 << 10))
    }

    pub(super) fn unlimited() -> Self {
        Self(Cell::new(u64::MAX))
    }

    fn spend(&self, bytes: u64) -> Result<()> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or(StoreError::Busy)?);
        Ok(())
    }

    fn spend_on_lookups(&self, lookups: u64) -> Result<()> {
        self.spend(lookups * Self::LOOKUP)
    }

    fn spend_on_row(&self, row: &Row) -> Result<()> {
        let vector = row.vector.as_ref().map_or(0, |vector| size_of_val(&*vector.values));
        self.spend(row.bytes() + vector as u64)
    }
}

pub(super) fn sync(
    db: &Connection,
    scope: &Address,
    held: &[Option<Revision>],
    allowance: &Allowance,
) -> Result<Vec<Synced>> {
    allowance.spend_on_lookups(held.len() as u64)?;
    let level = |(&key, &held)| {
        let Some((scope, head)) = read::head(db, key)? else {
            return Ok(Synced::Absent);
        };
        let log = |held: Revision| {
            allowance.spend_on_lookups(head.revision.sequence - held.sequence)?;
            log_page(db, scope, held, head.revision)
        };
        let row = |id: &RecordId| {
            let row = rows::get(db, scope, id)?;
            row.iter().try_for_each(|row| allowance.spend_on_row(row))?;
            Ok(row)
        };
        Synced::choose(head, held, log, row)
    };
    scope.lineage().iter().zip(held).map(level).collect()
}

pub(super) fn changed(db: &Connection, key: Key, held: Revision) -> Result<Option<Changed>> {
    match read::head(db, key)? {
        Some((scope, head)) => log_page(db, scope, held, head.revision),
        None => Ok(None),
    }
}

fn log_page(
    db: &Connection,
    scope: ScopeNumber,
    held: Revision,
    present: Revision,
) -> Result<Option<Changed>> {
    let mut log = db.prepare_cached(
        "SELECT sequence, token, ids FROM log WHERE scope = ? AND sequence >= ? ORDER BY sequence",
    )?;
    let entries = log.query_and_then((scope, held.sequence.cast_signed()), |row| {
        let ids = serde_json::from_str(row.get_ref(2)?.as_str()?).map_err(StoreError::damaged)?;
        Ok(LogEntry { base: read::revision(row, 0)?, ids })
    })?;
    Changed::since(held, present, entries)
}
