//! Which format a file has, and how it gets to the latest.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};

use super::error::{Result, place};
use crate::store::StoreError;
use crate::store::backend::Detail;
use crate::store::columns::{DetailColumns, LATEST_FORMAT, upgrades};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"ScRe");
const SCHEMA: &str = include_str!("schema.sql");

struct Format {
    tables: &'static [&'static str],
    /// Makes this format out of the one before it.
    upgrade: fn(&Connection) -> Result<()>,
}

/// Every format that was ever released, from 1 on.
const FORMATS: [Format; LATEST_FORMAT as usize] = [
    Format { tables: &["scopes", "lineage", "memories", "origins", "log"], upgrade: |_| Ok(()) },
    Format {
        tables: &["heads", "lineage", "memories", "episodes", "origins", "log"],
        upgrade: upgrade_to_2,
    },
];

/// The format of the database, or `None` if it is empty. It refuses any other, and only reads.
pub(super) fn inspect(db: &Connection, path: &Path) -> Result<Option<i32>> {
    // One statement, so that a migration cannot commit between the version and the names.
    let found = db.query_row(
        "SELECT application_id, user_version, (SELECT group_concat(name, ' ') FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| <(i32, i32, Option<String>)>::try_from(row),
    );
    match found {
        Ok((0, 0, None)) => Ok(None),
        Ok((APPLICATION_ID, format, names)) => {
            upgrades(format)?;
            let names = names.unwrap_or_default();
            let exists = |table: &&str| names.split(' ').any(|name| name == *table);
            if FORMATS[format as usize - 1].tables.iter().all(exists) {
                Ok(Some(format))
            } else {
                Err(StoreError::damaged("a table is missing").into())
            }
        }
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
            Err(error.into())
        }
        _ => Err(StoreError::Foreign { place: place(path) }.into()),
    }
}

/// Creates or upgrades the tables, within the caller's write transaction.
pub(super) fn migrate(db: &Connection, path: &Path) -> Result<()> {
    // Another process may have done it while this one waited for the lock.
    match inspect(db, path)? {
        None => db.execute_batch(SCHEMA)?,
        Some(found) => {
            upgrades(found)?.try_for_each(|to| (FORMATS[to as usize - 1].upgrade)(db))?
        }
    }
    db.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(db.pragma_update(None, "user_version", LATEST_FORMAT)?)
}

fn upgrade_to_2(db: &Connection) -> Result<()> {
    db.execute_batch(
        "DROP INDEX memories_by_id;
         DROP INDEX memories_by_position;
         DROP INDEX memories_by_expiry;
         ALTER TABLE memories RENAME TO old_memories;",
    )?;
    db.execute_batch(SCHEMA)?;

    let mut old = db.prepare("SELECT rowid, id, text, episode, position FROM old_memories")?;
    let mut copy = db.prepare(
        "INSERT INTO memories (scope, id, position, recorded_at, expires_at, episode, origin_path,
                               origin_id, text, metadata, model, vector, kind, ordinal, digest)
         SELECT scope, id, position, recorded_at, expires_at, episode, origin_path,
                origin_id, text, metadata, model, vector, ?, ?, ?
         FROM old_memories WHERE rowid = ?",
    )?;
    let mut rows = old.query([])?;
    while let Some(row) = rows.next()? {
        let (rowid, id, text, episode, position) =
            <(i64, String, String, Option<String>, i64)>::try_from(row)?;
        let detail = Detail::of_format_1(&id, &text, episode.as_deref(), position.cast_unsigned());
        let DetailColumns { kind, order, digest, .. } = DetailColumns::of(&detail);
        copy.execute((kind, order, digest, rowid))?;
    }

    Ok(db.execute_batch(
        "INSERT INTO heads (scope, key, sequence, token, rows, bytes, unembedded, path)
         SELECT scope, key, sequence, token, rows,
                sum(octet_length(text) + coalesce(octet_length(metadata), 0)),
                count(*) FILTER (WHERE octet_length(text) > 0 AND model IS NULL), path
         FROM scopes CROSS JOIN memories USING (scope) GROUP BY scopes.scope;

         INSERT INTO episodes (scope, kind, name, position, rows, last_ordinal, started_at,
                               updated_at, expires_at)
         SELECT scope, kind, episode, min(position), count(*), max(ordinal), min(recorded_at),
                max(recorded_at), iif(count(expires_at) = count(*), max(expires_at), NULL)
         FROM memories WHERE episode IS NOT NULL GROUP BY scope, kind, episode;

         DROP TABLE old_memories;
         DROP TABLE scopes;",
    )?)
}
