//! The freshness check that every recall makes.

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::error::Result;
use super::read::{self, ScopeNumber, select_memories};
use crate::store::backend::{Address, Head, Revision, Row, Synced};
use crate::store::{RecordId, StoreError};

/// How much more a call may read, in bytes, before it gives up as [`StoreError::Busy`].
pub(super) struct Allowance(u64);

impl Allowance {
    /// About a tenth of a millisecond, which an executor can spare.
    pub(super) const INLINE: Self = Self(128 << 10);
    pub(super) const UNLIMITED: Self = Self(u64::MAX);

    /// A look-up takes about as long as copying this many bytes.
    const LOOKUP: u64 = 2 << 10;

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or(StoreError::Busy)?;
        Ok(())
    }

    fn look_up(&mut self, rows: u64) -> Result<()> {
        self.spend(rows.saturating_mul(Self::LOOKUP))
    }

    fn decode(&mut self, row: &rusqlite::Row<'_>) -> Result<Row> {
        for column in 0..row.as_ref().column_count() {
            if let ValueRef::Text(bytes) | ValueRef::Blob(bytes) = row.get_ref(column)? {
                self.spend(bytes.len() as u64)?;
            }
        }
        read::decode(row)
    }
}

pub(super) fn sync(
    db: &Connection,
    scope: &Address,
    held: &[Option<Revision>],
    mut allowance: Allowance,
) -> Result<Vec<Synced>> {
    allowance.look_up(held.len() as u64)?;
    let level = |(&key, &held)| match read::head(db, key)? {
        None => Ok(Synced::Absent),
        Some((_, head)) if held == Some(head.revision) => Ok(Synced::Unchanged),
        Some((scope, head)) => catch_up(db, scope, head, held, &mut allowance),
    };
    scope.lineage().iter().zip(held).map(level).collect()
}

fn catch_up(
    db: &Connection,
    scope: ScopeNumber,
    Head { revision, rows, .. }: Head,
    held: Option<Revision>,
    allowance: &mut Allowance,
) -> Result<Synced> {
    if let Some(held) = held
        && is_logged(db, scope, held)?
    {
        allowance.look_up(revision.sequence.saturating_sub(held.sequence))?;
        let changed = changed_since(db, scope, held)?;
        let rows = read::named(db, scope, &changed, |row| allowance.decode(row))?;
        return Ok(Synced::delta(revision, changed, rows));
    }
    allowance.look_up(rows)?;
    let sql = select_memories!("WHERE scope = ? ORDER BY position");
    Ok(Synced::Full { revision, rows: read::all(db, sql, [scope], |row| allowance.decode(row))? })
}

fn is_logged(db: &Connection, scope: ScopeNumber, held: Revision) -> Result<bool> {
    let sql = "SELECT 1 FROM log WHERE scope = ? AND sequence = ? AND token = ?";
    Ok(db.prepare_cached(sql)?.exists((scope, held.sequence.cast_signed(), held.token))?)
}

fn changed_since(db: &Connection, scope: ScopeNumber, held: Revision) -> Result<Vec<RecordId>> {
    let sql = "SELECT ids FROM log WHERE scope = ? AND sequence >= ?";
    let entries = read::all(db, sql, (scope, held.sequence.cast_signed()), |row| {
        let ids = serde_json::from_str::<Vec<RecordId>>(row.get_ref(0)?.as_str()?);
        Ok(ids.map_err(StoreError::damaged)?)
    })?;
    // A large row that was replaced many times is read once.
    let mut ids = entries.concat();
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}
