//! Queries of scopes, episodes, expired rows and promoted copies.

use rusqlite::{Connection, Params};

use super::error::Result;
use crate::kind::MemoryKind;
use crate::store::RecordId;
use crate::store::backend::{Address, Episode, EpisodeHead, Head, Key, Revision, Timestamp};
use crate::store::columns::{self, kind_code};

/// A scope's number in this file. It is good for one snapshot: an erased scope's is used again.
pub(super) type ScopeNumber = i64;

pub(super) fn all<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    decode: impl FnMut(&rusqlite::Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_and_then(params, decode)?.collect()
}

pub(super) fn first<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    decode: impl FnMut(&rusqlite::Row<'_>) -> Result<T>,
) -> Result<Option<T>> {
    db.prepare_cached(sql)?.query_and_then(params, decode)?.next().transpose()
}

/// A column that is never negative.
pub(super) fn unsigned(row: &rusqlite::Row<'_>, column: usize) -> Result<u64> {
    Ok(row.get::<_, i64>(column)?.cast_unsigned())
}

/// A caller's cursor as a signed number, which compares in the same way with every stored one.
pub(super) fn bound(cursor: u64) -> i64 {
    cursor.try_into().unwrap_or(i64::MAX)
}

/// From the columns `sequence` and `token`, in that order, at `column`.
pub(super) fn revision(row: &rusqlite::Row<'_>, column: usize) -> Result<Revision> {
    Ok(Revision { sequence: unsigned(row, column)?, token: row.get(column + 1)? })
}

/// From the columns `sequence, token, rows, bytes, unembedded`, after one other.
fn decode_head(row: &rusqlite::Row<'_>) -> Result<Head> {
    Ok(Head {
        revision: revision(row, 1)?,
        rows: unsigned(row, 3)?,
        bytes: unsigned(row, 4)?,
        unembedded: unsigned(row, 5)?,
    })
}

pub(super) fn head(db: &Connection, key: Key) -> Result<Option<(ScopeNumber, Head)>> {
    let sql = "SELECT scope, sequence, token, rows, bytes, unembedded FROM heads WHERE key = ?";
    first(db, sql, [key.as_bytes()], |row| Ok((row.get(0)?, decode_head(row)?)))
}

pub(super) fn heads(
    db: &Connection,
    within: Option<Key>,
    after: Option<Key>,
    limit: u32,
) -> Result<Vec<(Address, Head)>> {
    let after = after.as_ref().map_or(&[][..], |key| key.as_bytes());
    let decode = |row: &rusqlite::Row<'_>| Ok((address(row)?, decode_head(row)?));
    match within {
        None => {
            let sql = "SELECT path, sequence, token, rows, bytes, unembedded FROM heads
                       WHERE key > ? ORDER BY key LIMIT ?";
            all(db, sql, (after, limit), decode)
        }
        Some(top) => {
            let sql = "SELECT path, sequence, token, rows, bytes, unembedded
                       FROM lineage CROSS JOIN heads USING (key)
                       WHERE ancestor = ? AND lineage.key > ? ORDER BY lineage.key LIMIT ?";
            all(db, sql, (top.as_bytes(), after, limit), decode)
        }
    }
}

/// The scopes at or below `top`.
pub(super) fn subtree(db: &Connection, top: Key) -> Result<Vec<(ScopeNumber, Address)>> {
    let sql = "SELECT path, scope FROM lineage CROSS JOIN heads USING (key) WHERE ancestor = ?";
    all(db, sql, [top.as_bytes()], |row| Ok((row.get(1)?, address(row)?)))
}

/// How many rows the scopes at or below `top` have.
pub(super) fn subtree_rows(db: &Connection, top: Key) -> Result<u64> {
    let sql = "SELECT coalesce(sum(rows), 0) FROM lineage CROSS JOIN heads USING (key)
               WHERE ancestor = ?";
    Ok(first(db, sql, [top.as_bytes()], |row| unsigned(row, 0))?.unwrap_or(0))
}

/// A query whose rows [`decode_episode`] reads.
macro_rules! select_episodes {
    ($rest:literal) => {
        concat!(
            "SELECT kind, name, position, rows, last_ordinal, started_at, updated_at, expires_at \
             FROM episodes WHERE scope = ? AND kind = ? AND ",
            $rest
        )
    };
}

fn decode_episode(row: &rusqlite::Row<'_>) -> Result<EpisodeHead> {
    Ok(EpisodeHead {
        episode: Episode { kind: columns::kind(row.get(0)?)?, name: row.get(1)? },
        position: unsigned(row, 2)?,
        rows: unsigned(row, 3)?,
        last_order: unsigned(row, 4)?,
        started_at: Timestamp::from_micros(row.get(5)?),
        updated_at: Timestamp::from_micros(row.get(6)?),
        expires_at: row.get::<_, Option<i64>>(7)?.map(Timestamp::from_micros),
    })
}

pub(super) fn episode(
    db: &Connection,
    scope: ScopeNumber,
    Episode { kind, name }: &Episode,
) -> Result<Option<EpisodeHead>> {
    first(db, select_episodes!("name = ?"), (scope, kind_code(*kind), name), decode_episode)
}

pub(super) fn episodes(
    db: &Connection,
    key: Key,
    kind: MemoryKind,
    now: Timestamp,
    before: Option<(Timestamp, u64)>,
    limit: u32,
) -> Result<Vec<EpisodeHead>> {
    let Some((scope, _)) = head(db, key)? else {
        return Ok(Vec::new());
    };
    let sql = select_episodes!(
        "(updated_at, position) < (?, ?) AND (expires_at IS NULL OR expires_at > ?)
         ORDER BY updated_at DESC, position DESC LIMIT ?"
    );
    let (time, position) = before.map_or((i64::MAX, 0), |(time, at)| (time.as_micros(), bound(at)));
    all(db, sql, (scope, kind_code(kind), time, position, now.as_micros(), limit), decode_episode)
}

pub(super) fn expired(
    db: &Connection,
    now: Timestamp,
    limit: u32,
) -> Result<Vec<(Address, RecordId)>> {
    let sql = "SELECT path, id FROM memories CROSS JOIN heads USING (scope)
               WHERE expires_at <= ? LIMIT ?";
    all(db, sql, (now.as_micros(), limit), scope_and_id)
}

pub(super) fn copies(db: &Connection, key: Key) -> Result<Vec<(Address, RecordId)>> {
    let sql = "SELECT path, id FROM origins CROSS JOIN heads USING (scope) WHERE origins.key = ?";
    all(db, sql, [key.as_bytes()], scope_and_id)
}

fn address(row: &rusqlite::Row<'_>) -> Result<Address> {
    Ok(Address::parse(row.get_ref(0)?.as_str()?)?)
}

fn scope_and_id(row: &rusqlite::Row<'_>) -> Result<(Address, RecordId)> {
    Ok((address(row)?, row.get_ref(1)?.as_str()?.into()))
}
