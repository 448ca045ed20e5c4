//! The statements that change the tables.

use rusqlite::{Connection, Params, params};

use super::error::Result;
use super::read::{self, ScopeNumber};
use crate::store::backend::{Address, Head, Key, Row, Timestamp, Update};
use crate::store::{StoreError, columns};

fn execute(db: &Connection, sql: &str, params: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

pub(super) fn apply(db: &Connection, update: &Update) -> Result<()> {
    let scope = set_head(db, &update.scope, update.head)?;
    for id in &update.delete {
        execute(db, "DELETE FROM memories WHERE scope = ? AND id = ?", (scope, id.as_str()))?;
        execute(db, "DELETE FROM origins WHERE scope = ? AND id = ?", (scope, id.as_str()))?;
    }
    insert(db, scope, &update.insert)?;

    let floor = update.log_floor.cast_signed();
    execute(db, "DELETE FROM log WHERE scope = ? AND sequence < ?", (scope, floor))?;
    if let Some(entry) = &update.log {
        let ids = serde_json::to_string(&entry.ids).map_err(StoreError::failed)?;
        let values = (scope, entry.base.sequence.cast_signed(), entry.base.token, ids);
        execute(db, "INSERT INTO log (scope, sequence, token, ids) VALUES (?, ?, ?, ?)", values)?;
    }
    Ok(())
}

fn set_head(db: &Connection, address: &Address, head: Head) -> Result<ScopeNumber> {
    let key = address.key();
    let (sequence, token) = (head.revision.sequence.cast_signed(), head.revision.token);
    let rows = head.rows.cast_signed();
    if let Some((scope, _)) = read::head(db, key)? {
        let sql = "UPDATE scopes SET sequence = ?, token = ?, rows = ? WHERE scope = ?";
        execute(db, sql, (sequence, token, rows, scope))?;
        return Ok(scope);
    }
    for ancestor in address.lineage() {
        let sql = "INSERT INTO lineage (ancestor, key) VALUES (?, ?)";
        execute(db, sql, (ancestor.as_bytes(), key.as_bytes()))?;
    }
    let sql = "INSERT INTO scopes (key, sequence, token, rows, path) VALUES (?, ?, ?, ?, ?)";
    execute(db, sql, (key.as_bytes(), sequence, token, rows, address.path()))?;
    Ok(db.last_insert_rowid())
}

fn insert(db: &Connection, scope: ScopeNumber, rows: &[Row]) -> Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT INTO memories (scope, id, position, recorded_at, expires_at, episode, text,
                               metadata, model, vector, origin_path, origin_id)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    for row in rows {
        let (vector, origin) = (row.vector.as_deref(), row.origin.as_deref());
        insert.execute(params![
            scope,
            row.id.as_str(),
            row.position.cast_signed(),
            row.recorded_at.as_micros(),
            row.expires_at.map(Timestamp::as_micros),
            row.detail.episode().map(|episode| episode.name),
            row.text,
            row.metadata,
            vector.map(|vector| &vector.model),
            vector.map(columns::vector_bytes),
            origin.map(|origin| origin.scope.path()),
            origin.map(|origin| origin.id.as_str()),
        ])?;
        for key in origin.iter().flat_map(|origin| origin.keys()) {
            let sql = "INSERT INTO origins (scope, id, key) VALUES (?, ?, ?)";
            execute(db, sql, (scope, row.id.as_str(), key.as_bytes()))?;
        }
    }
    Ok(())
}

/// Deletes one scope, and counts its rows.
pub(super) fn clear(db: &Connection, address: &Address) -> Result<u64> {
    let key = address.key();
    let Some((scope, _)) = read::head(db, key)? else {
        return Ok(0);
    };
    for ancestor in address.lineage() {
        let sql = "DELETE FROM lineage WHERE ancestor = ? AND key = ?";
        execute(db, sql, (ancestor.as_bytes(), key.as_bytes()))?;
    }
    execute(db, "DELETE FROM scopes WHERE scope = ?", [scope])?;
    execute(db, "DELETE FROM origins WHERE scope = ?", [scope])?;
    execute(db, "DELETE FROM log WHERE scope = ?", [scope])?;
    Ok(execute(db, "DELETE FROM memories WHERE scope = ?", [scope])? as u64)
}

pub(super) fn erase(db: &Connection, top: Key) -> Result<u64> {
    let (mut rows, mut after) = (0, None);
    loop {
        let scopes = read::scopes(db, Some(top), after, 1024)?;
        let Some(last) = scopes.last() else {
            return Ok(rows);
        };
        after = Some(last.key());
        for scope in &scopes {
            rows += clear(db, scope)?;
        }
    }
}
