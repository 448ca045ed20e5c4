//! The change log, and the freshness check that every recall makes.

use rusqlite::Connection;

use super::error::Result;
use super::meter::Meter;
use super::read::{self, ScopeNumber};
use super::rows;
use crate::store::StoreError;
use crate::store::backend::{Address, Changed, Key, LogEntry, Revision, Synced};

pub(super) fn sync(
    db: &Connection,
    scope: &Address,
    held: &[Option<Revision>],
    meter: &Meter,
) -> Result<Vec<Synced>> {
    meter.charge_queries(held.len() as u64)?;
    let level = |(&key, &held)| {
        let Some((scope, head)) = read::head(db, key)? else {
            return Ok(Synced::Absent);
        };
        let log = |held: Revision| {
            meter.charge_queries(head.revision.sequence - held.sequence)?;
            log_page(db, scope, held, head.revision)
        };
        Synced::choose(head, held, log, |id| rows::get(db, scope, id, meter))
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
