//! Queries, and the decoding of their rows.

use rusqlite::{Connection, OptionalExtension, Params, params};

use super::error::Result;
use crate::store::backend::{Address, Head, Key, Revision, Row, Timestamp};
use crate::store::{RecordId, columns};

/// A scope's number in this file. It is good for one snapshot: an erased scope's is used again.
pub(super) type ScopeNumber = i64;

/// A query whose rows [`decode`] reads.
macro_rules! select_memories {
    ($rest:literal) => {
        concat!(
            "SELECT id, position, text, recorded_at, expires_at, episode, metadata, model, vector, \
             origin_path, origin_id FROM memories ",
            $rest
        )
    };
}
pub(super) use select_memories;

pub(super) fn decode(row: &rusqlite::Row<'_>) -> Result<Row> {
    let text = |column| -> Result<_> { Ok(row.get_ref(column)?.as_str()?) };
    let optional = |column| -> Result<_> { Ok(row.get_ref(column)?.as_str_or_null()?) };
    Ok(Row {
        id: text(0)?.into(),
        position: row.get::<_, i64>(1)?.cast_unsigned(),
        text: text(2)?.into(),
        recorded_at: Timestamp::from_micros(row.get(3)?),
        expires_at: row.get::<_, Option<i64>>(4)?.map(Timestamp::from_micros),
        detail: columns::detail(optional(5)?, row.get(1)?),
        metadata: optional(6)?.map(Into::into),
        vector: match optional(7)? {
            Some(model) => Some(columns::vector(model, row.get_ref(8)?.as_blob()?)?),
            None => None,
        },
        origin: match optional(9)? {
            Some(path) => Some(columns::origin(path, text(10)?)?),
            None => None,
        },
    })
}

pub(super) fn all<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    decode: impl FnMut(&rusqlite::Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_and_then(params, decode)?.collect()
}

pub(super) fn head(db: &Connection, key: Key) -> Result<Option<(ScopeNumber, Head)>> {
    let mut select =
        db.prepare_cached("SELECT scope, sequence, token, rows FROM scopes WHERE key = ?")?;
    let found = select.query_row([key.as_bytes()], |row| <(_, i64, _, i64)>::try_from(row));
    Ok(found.optional()?.map(|(scope, sequence, token, rows)| {
        let revision = Revision { sequence: sequence.cast_unsigned(), token };
        (scope, Head { revision, rows: rows.cast_unsigned(), bytes: 0, unembedded: 0 })
    }))
}

pub(super) fn row(db: &Connection, scope: ScopeNumber, id: &str) -> Result<Option<Row>> {
    Ok(named(db, scope, [id], decode)?.pop())
}

/// The rows of `scope` that `ids` name.
pub(super) fn named(
    db: &Connection,
    scope: ScopeNumber,
    ids: impl IntoIterator<Item: AsRef<str>>,
    mut decode: impl FnMut(&rusqlite::Row<'_>) -> Result<Row>,
) -> Result<Vec<Row>> {
    let mut select = db.prepare_cached(select_memories!("WHERE scope = ? AND id = ?"))?;
    let mut rows = Vec::new();
    for id in ids {
        rows.extend(select.query((scope, id.as_ref()))?.next()?.map(&mut decode).transpose()?);
    }
    Ok(rows)
}

pub(super) fn list(
    db: &Connection,
    key: Key,
    now: Timestamp,
    after: u64,
    limit: u32,
) -> Result<Vec<Row>> {
    let sql = select_memories!(
        "WHERE scope = (SELECT scope FROM scopes WHERE key = ?) AND position > ?
           AND (expires_at IS NULL OR expires_at > ?)
         ORDER BY position LIMIT ?"
    );
    all(db, sql, params![key.as_bytes(), after.cast_signed(), now.as_micros(), limit], decode)
}

pub(super) fn scopes(
    db: &Connection,
    within: Option<Key>,
    after: Option<Key>,
    limit: u32,
) -> Result<Vec<Address>> {
    let after = after.as_ref().map_or(&[][..], |key| key.as_bytes());
    match within {
        None => {
            let sql = "SELECT path FROM scopes WHERE key > ? ORDER BY key LIMIT ?";
            all(db, sql, (after, limit), address)
        }
        Some(top) => {
            let sql = "SELECT path FROM lineage JOIN scopes USING (key)
                       WHERE ancestor = ? AND lineage.key > ? ORDER BY lineage.key LIMIT ?";
            all(db, sql, (top.as_bytes(), after, limit), address)
        }
    }
}

pub(super) fn expired(
    db: &Connection,
    now: Timestamp,
    limit: u32,
) -> Result<Vec<(Address, RecordId)>> {
    let sql = "SELECT path, id FROM memories CROSS JOIN scopes USING (scope)
               WHERE expires_at <= ? LIMIT ?";
    all(db, sql, (now.as_micros(), limit), place)
}

pub(super) fn copies(db: &Connection, key: Key) -> Result<Vec<(Address, RecordId)>> {
    let sql = "SELECT path, id FROM origins JOIN scopes USING (scope) WHERE origins.key = ?";
    all(db, sql, [key.as_bytes()], place)
}

pub(super) fn address(row: &rusqlite::Row<'_>) -> Result<Address> {
    Ok(Address::parse(row.get_ref(0)?.as_str()?)?)
}

fn place(row: &rusqlite::Row<'_>) -> Result<(Address, RecordId)> {
    Ok((address(row)?, row.get_ref(1)?.as_str()?.into()))
}
