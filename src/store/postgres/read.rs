//! Queries outside a transaction, and the decoding of rows.

use sqlx::postgres::PgRow;
use sqlx::{Decode, Postgres, Row as _, Type, query};

use super::connections::Connections;
use super::error::{Result, classify};
use crate::store::backend::{Address, Key, Revision, Row, Synced, Timestamp};
use crate::store::{RecordId, StoreError, columns};

/// How many columns the table `memories` has. A query that selects more puts these first.
pub(super) const MEMORY_COLUMNS: usize = 12;

/// More rows than this would keep the executor from its other tasks.
const DECODED_INLINE: usize = 1024;

pub(super) fn column<'r, T: Decode<'r, Postgres> + Type<Postgres>>(
    row: &'r PgRow,
    index: usize,
) -> Result<T> {
    row.try_get(index).map_err(classify)
}

pub(super) fn only(rows: &[PgRow]) -> Result<&PgRow> {
    match rows {
        [row] => Ok(row),
        _ => Err(StoreError::damaged(format!("{} rows stand where one belongs", rows.len()))),
    }
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(StoreError::damaged)
}

fn text(row: &PgRow, index: usize) -> Result<&str> {
    utf8(column(row, index)?)
}

pub(super) fn decode(row: &PgRow) -> Result<Row> {
    let optional = |index| column::<Option<&[u8]>>(row, index)?.map(utf8).transpose();
    Ok(Row {
        position: column::<i64>(row, 1)?.cast_unsigned(),
        recorded_at: Timestamp::from_micros(column(row, 2)?),
        expires_at: column::<Option<i64>>(row, 3)?.map(Timestamp::from_micros),
        id: text(row, 4)?.into(),
        detail: columns::detail(optional(5)?, column(row, 1)?),
        text: text(row, 6)?.into(),
        metadata: optional(7)?.map(Into::into),
        vector: optional(8)?.map(|model| columns::vector(model, column(row, 9)?)).transpose()?,
        origin: optional(10)?.map(|path| columns::origin(path, text(row, 11)?)).transpose()?,
    })
}

/// From a sequence at `index` and a token after it.
pub(super) fn revision(row: &PgRow, index: usize) -> Result<Revision> {
    Ok(Revision {
        sequence: column::<i64>(row, index)?.cast_unsigned(),
        token: column(row, index + 1)?,
    })
}

pub(super) fn place(row: &PgRow) -> Result<(Address, RecordId)> {
    Ok((Address::parse(text(row, 0)?)?, text(row, 1)?.into()))
}

pub(super) fn key_bytes(keys: &[Key]) -> Vec<&[u8; 32]> {
    keys.iter().map(Key::as_bytes).collect()
}

pub(super) fn id_bytes(ids: &[RecordId]) -> Vec<&[u8]> {
    ids.iter().map(|id| id.as_bytes()).collect()
}

pub(super) async fn sync(
    db: &Connections,
    scope: &Address,
    held: &[Option<Revision>],
) -> Result<Vec<Synced>> {
    let sequences: Vec<_> =
        held.iter().map(|held| held.map(|held| held.sequence.cast_signed())).collect();
    let tokens: Vec<_> = held.iter().map(|held| held.map(|held| held.token)).collect();
    let sql = "SELECT (memory).*, level, answer, sequence, token, changed FROM scoped_recall.sync($1, $2, $3)";
    let found = db
        .fetch(|| query(sql).bind(key_bytes(scope.lineage())).bind(&sequences).bind(&tokens))
        .await?;

    let (levels, is_large) = (held.len(), found.len() > DECODED_INLINE);
    let decode = move || answers(&found, levels);
    if is_large { blocking::unblock(decode).await } else { decode() }
}

fn answers(found: &[PgRow], levels: usize) -> Result<Vec<Synced>> {
    let level = |row: &PgRow| column::<i32>(row, MEMORY_COLUMNS).ok();
    let mut synced = vec![Synced::Absent; levels];
    for rows in found.chunk_by(|a, b| level(a) == level(b)) {
        let slot = level(&rows[0]).and_then(|level| synced.get_mut((level - 1) as usize));
        *slot.ok_or_else(|| StoreError::damaged("sync answered for no level"))? =
            answer(&rows[0], &rows[1..])?;
    }
    Ok(synced)
}

fn answer(header: &PgRow, memories: &[PgRow]) -> Result<Synced> {
    let revision = revision(header, MEMORY_COLUMNS + 2)?;
    let rows = memories.iter().map(decode).collect::<Result<_>>()?;
    Ok(match column(header, MEMORY_COLUMNS + 1)? {
        "unchanged" => Synced::Unchanged,
        "delta" => {
            let changed = column::<Vec<Vec<u8>>>(header, MEMORY_COLUMNS + 4)?;
            let changed = changed.iter().map(|id| utf8(id).map(Into::into));
            Synced::delta(revision, changed.collect::<Result<_>>()?, rows)
        }
        _ => Synced::Full { revision, rows },
    })
}

pub(super) async fn get(db: &Connections, scope: Key, id: &RecordId) -> Result<Option<Row>> {
    let sql = "SELECT * FROM scoped_recall.memories
               WHERE scope = (SELECT scope FROM scoped_recall.scopes WHERE key = $1) AND id = $2";
    let rows = db.fetch(|| query(sql).bind(scope.as_bytes()).bind(id.as_bytes())).await?;
    rows.first().map(decode).transpose()
}

pub(super) async fn list(
    db: &Connections,
    scope: Key,
    now: Timestamp,
    after: u64,
    limit: u32,
) -> Result<Vec<Row>> {
    let list = || {
        query("SELECT * FROM scoped_recall.list($1, $2, $3, $4)")
            .bind(scope.as_bytes())
            .bind(now.as_micros())
            .bind(after.cast_signed())
            .bind(i64::from(limit))
    };
    db.fetch(list).await?.iter().map(decode).collect()
}

pub(super) async fn scopes(
    db: &Connections,
    within: Option<Key>,
    after: Option<Key>,
    limit: u32,
) -> Result<Vec<Address>> {
    let paths = || {
        query("SELECT * FROM scoped_recall.paths($1, $2, $3)")
            .bind(within.as_ref().map(Key::as_bytes))
            .bind(after.as_ref().map_or(&[][..], |key| key.as_bytes()))
            .bind(i64::from(limit))
    };
    db.fetch(paths).await?.iter().map(|row| Address::parse(text(row, 0)?)).collect()
}

pub(super) async fn expired(
    db: &Connections,
    now: Timestamp,
    limit: u32,
) -> Result<Vec<(Address, RecordId)>> {
    let sql = "SELECT (SELECT path FROM scoped_recall.scopes s WHERE s.scope = m.scope), id
               FROM scoped_recall.memories m WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2";
    let rows = db.fetch(|| query(sql).bind(now.as_micros()).bind(i64::from(limit))).await?;
    rows.iter().map(place).collect()
}
