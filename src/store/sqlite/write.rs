//! The statements of a transaction that writes.

use rusqlite::{Connection, Params, params};

use super::error::Result;
use super::read::{self, ScopeNumber};
use super::wait;
use crate::store::StoreError;
use crate::store::backend::{Address, EpisodeHead, Head, Key, Row, Timestamp, Update};
use crate::store::columns::{self, DetailColumns, kind_code};

pub(super) fn execute(db: &Connection, sql: &str, params: impl Params) -> Result<()> {
    db.prepare_cached(sql)?.execute(params)?;
    Ok(())
}

/// Takes the file's write lock, or fails at once.
pub(super) fn begin(db: &Connection) -> Result<()> {
    roll_back(db)?;
    execute(db, "BEGIN IMMEDIATE", [])
}

/// Tries for the file's write lock for as long as the caller still waits.
pub(super) fn begin_while(db: &Connection, is_awaited: impl Fn() -> bool) -> Result<()> {
    wait::retry_while(is_awaited, || begin(db))
}

/// Ends the transaction, so that the lock is free by the time that a caller hears the outcome.
pub(super) fn commit_if_ok<T>(db: &Connection, outcome: Result<T>) -> Result<T> {
    let outcome = outcome.and_then(|answer| execute(db, "COMMIT", []).map(|()| answer));
    // The first error is the one worth reporting. The next `begin` tries the rollback again.
    let _ = roll_back(db);
    outcome
}

/// After some errors, SQLite has rolled back by itself.
fn roll_back(db: &Connection) -> Result<()> {
    if db.is_autocommit() { Ok(()) } else { execute(db, "ROLLBACK", []) }
}

/// `number` is that of the update's scope, if it has rows.
pub(super) fn apply(db: &Connection, number: Option<ScopeNumber>, update: &Update) -> Result<()> {
    let scope = set_head(db, number, &update.scope, update.head)?;
    for id in &update.delete {
        execute(db, "DELETE FROM memories WHERE scope = ? AND id = ?", (scope, id.as_str()))?;
        execute(db, "DELETE FROM origins WHERE scope = ? AND id = ?", (scope, id.as_str()))?;
    }
    insert(db, scope, &update.insert)?;
    update.episodes.iter().try_for_each(|head| set_episode(db, scope, head))?;

    if let floor @ 1.. = update.log_floor.cast_signed() {
        execute(db, "DELETE FROM log WHERE scope = ? AND sequence < ?", (scope, floor))?;
    }
    if let Some(entry) = &update.log {
        let ids = serde_json::to_string(&entry.ids).map_err(StoreError::failed)?;
        let values = (scope, entry.base.sequence.cast_signed(), entry.base.token, ids);
        execute(db, "INSERT INTO log (scope, sequence, token, ids) VALUES (?, ?, ?, ?)", values)?;
    }
    Ok(())
}

fn set_head(
    db: &Connection,
    number: Option<ScopeNumber>,
    address: &Address,
    head: Head,
) -> Result<ScopeNumber> {
    let (key, Head { revision, .. }) = (address.key(), head);
    let [sequence, rows, bytes, unembedded] =
        [revision.sequence, head.rows, head.bytes, head.unembedded].map(u64::cast_signed);
    if let Some(scope) = number {
        let sql = "UPDATE heads SET sequence = ?, token = ?, rows = ?, bytes = ?, unembedded = ?
                   WHERE scope = ?";
        execute(db, sql, (sequence, revision.token, rows, bytes, unembedded, scope))?;
        return Ok(scope);
    }
    link(db, address)?;
    let sql = "INSERT INTO heads (key, path, sequence, token, rows, bytes, unembedded)
               VALUES (?, ?, ?, ?, ?, ?, ?)";
    let values =
        (key.as_bytes(), address.path(), sequence, revision.token, rows, bytes, unembedded);
    execute(db, sql, values)?;
    Ok(db.last_insert_rowid())
}

fn set_episode(db: &Connection, scope: ScopeNumber, head: &EpisodeHead) -> Result<()> {
    let (kind, name) = (kind_code(head.episode.kind), &head.episode.name);
    if head.rows == 0 {
        let sql = "DELETE FROM episodes WHERE scope = ? AND kind = ? AND name = ?";
        return execute(db, sql, (scope, kind, name));
    }
    execute(
        db,
        "REPLACE INTO episodes (scope, kind, name, position, rows, last_ordinal, started_at,
                                updated_at, expires_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            scope,
            kind,
            name,
            head.position.cast_signed(),
            head.rows.cast_signed(),
            head.last_order.cast_signed(),
            head.started_at.as_micros(),
            head.updated_at.as_micros(),
            head.expires_at.map(Timestamp::as_micros),
        ],
    )
}

fn insert(db: &Connection, scope: ScopeNumber, rows: &[Row]) -> Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT INTO memories (scope, id, position, recorded_at, expires_at, kind, episode, ordinal,
                               role, digest, topic, origin_path, origin_id, tools, text, metadata,
                               model, vector)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    for row in rows {
        let (vector, origin) = (row.vector.as_deref(), row.origin.as_deref());
        let detail = DetailColumns::of(&row.detail);
        insert.execute(params![
            scope,
            row.id.as_str(),
            row.position.cast_signed(),
            row.recorded_at.as_micros(),
            row.expires_at.map(Timestamp::as_micros),
            detail.kind,
            detail.episode,
            detail.order,
            detail.role,
            detail.digest,
            detail.topic,
            origin.map(|origin| origin.scope.path()),
            origin.map(|origin| origin.id.as_str()),
            detail.tools,
            row.text,
            row.metadata,
            vector.map(|vector| &vector.model),
            vector.map(columns::vector_bytes),
        ])?;
        for key in origin.iter().flat_map(|origin| origin.keys()) {
            let sql = "INSERT INTO origins (scope, id, key) VALUES (?, ?, ?)";
            execute(db, sql, (scope, row.id.as_str(), key.as_bytes()))?;
        }
    }
    Ok(())
}

/// Rows know their scope by its number, so none of them changes.
pub(super) fn rename(db: &Connection, from: &Address, to: &Address, token: [u8; 16]) -> Result<()> {
    let (scope, _) = read::head(db, from.key())?
        .ok_or_else(|| StoreError::failed("the scope to rename has no rows"))?;
    unlink(db, [from])?;
    link(db, to)?;
    let sql = "UPDATE heads SET key = ?, path = ?, token = ? WHERE scope = ?";
    execute(db, sql, (to.key().as_bytes(), to.path(), token, scope))?;
    execute(db, "DELETE FROM log WHERE scope = ?", [scope])
}

pub(super) fn clear(db: &Connection, address: &Address) -> Result<()> {
    match read::head(db, address.key())? {
        Some((scope, _)) => unlink(db, [address]).and_then(|()| delete_scope(db, scope)),
        None => Ok(()),
    }
}

/// Rows are deleted in the order of their tables. In any other order, a subtree that outgrows the
/// page cache has each page written out and read back many times.
pub(super) fn erase(db: &Connection, top: Key) -> Result<()> {
    let mut scopes = read::subtree(db, top)?;
    unlink(db, scopes.iter().map(|(_, address)| address))?;
    scopes.sort_unstable_by_key(|(scope, _)| *scope);
    scopes.iter().try_for_each(|(scope, _)| delete_scope(db, *scope))
}

fn delete_scope(db: &Connection, scope: ScopeNumber) -> Result<()> {
    execute(db, "DELETE FROM heads WHERE scope = ?", [scope])?;
    execute(db, "DELETE FROM memories WHERE scope = ?", [scope])?;
    execute(db, "DELETE FROM episodes WHERE scope = ?", [scope])?;
    execute(db, "DELETE FROM origins WHERE scope = ?", [scope])?;
    execute(db, "DELETE FROM log WHERE scope = ?", [scope])
}

fn link(db: &Connection, address: &Address) -> Result<()> {
    let sql = "INSERT INTO lineage (ancestor, key) VALUES (?, ?)";
    lineage_rows(address).try_for_each(|row| execute(db, sql, row))
}

fn unlink<'a>(db: &Connection, scopes: impl IntoIterator<Item = &'a Address>) -> Result<()> {
    let mut rows: Vec<_> = scopes.into_iter().flat_map(lineage_rows).collect();
    rows.sort_unstable();
    let sql = "DELETE FROM lineage WHERE ancestor = ? AND key = ?";
    rows.into_iter().try_for_each(|row| execute(db, sql, row))
}

fn lineage_rows(address: &Address) -> impl Iterator<Item = [[u8; 32]; 2]> {
    address.lineage().iter().map(|ancestor| [*ancestor.as_bytes(), *address.key().as_bytes()])
}
