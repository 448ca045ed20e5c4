//! From the rows of a result to the port's types. The column names are those in `read.sql`.

use sqlx::postgres::PgRow;
use sqlx::{Decode, Postgres, Row as _, Type, ValueRef};

use super::error::{Result, classify};
use crate::store::backend::{
    Address, Episode, EpisodeHead, Head, LogEntry, Revision, Row, Timestamp,
};
use crate::store::columns::{self, DetailColumns};
use crate::store::{RecordId, StoreError};

pub(super) fn column<'r, T: Decode<'r, Postgres> + Type<Postgres>>(
    row: &'r PgRow,
    name: &str,
) -> Result<T> {
    row.try_get(name).map_err(classify)
}

/// A column of the row that a statement or a script returned last.
pub(super) fn last<'r, T: Decode<'r, Postgres> + Type<Postgres>>(
    rows: &'r [PgRow],
    name: &str,
) -> Result<T> {
    column(rows.last().ok_or_else(|| StoreError::damaged(format!("no row holds {name}")))?, name)
}

/// The head among `rows`, if the scope has one. It always comes first.
pub(super) fn first_head(rows: &[PgRow]) -> Result<Option<Head>> {
    rows.first().map(head).transpose()
}

/// The log entries among `rows`.
pub(super) fn log_entries(rows: &[PgRow]) -> impl Iterator<Item = Result<LogEntry>> {
    having("ids", rows).map(|row| {
        let ids = column::<Vec<Vec<u8>>>(row, "ids")?;
        Ok(LogEntry {
            base: revision(row, "base_sequence", "base_token")?,
            ids: ids.iter().map(|id| utf8(id).map(Into::into)).collect::<Result<_>>()?,
        })
    })
}

/// The memories among `rows`.
pub(super) fn memories(rows: &[PgRow]) -> Result<Vec<Row>> {
    having("id", rows).map(memory).collect()
}

/// The heads of episodes among `rows`.
pub(super) fn episodes(rows: &[PgRow]) -> Result<Vec<EpisodeHead>> {
    having("name", rows).map(episode).collect()
}

/// Each row's scope and id.
pub(super) fn places(rows: &[PgRow]) -> Result<Vec<(Address, RecordId)>> {
    rows.iter().map(|row| Ok((address(row)?, text(row, "id")?.into()))).collect()
}

pub(super) fn address(row: &PgRow) -> Result<Address> {
    Address::parse(text(row, "path")?)
}

pub(super) fn head(row: &PgRow) -> Result<Head> {
    Ok(Head {
        revision: revision(row, "sequence", "token")?,
        rows: unsigned(row, "rows")?,
        bytes: unsigned(row, "bytes")?,
        unembedded: unsigned(row, "unembedded")?,
    })
}

fn having<'r>(name: &'static str, rows: &'r [PgRow]) -> impl Iterator<Item = &'r PgRow> {
    rows.iter().filter(move |row| !row.try_get_raw(name).is_ok_and(|value| value.is_null()))
}

fn memory(row: &PgRow) -> Result<Row> {
    let optional = |name| column::<Option<&[u8]>>(row, name)?.map(utf8).transpose();
    let detail = DetailColumns {
        kind: column(row, "kind")?,
        episode: optional("episode")?,
        order: column(row, "ordinal")?,
        role: column(row, "role")?,
        tools: optional("tools")?,
        digest: column(row, "digest")?,
        topic: optional("topic")?,
    };
    let vector = |model| columns::vector(model, column(row, "vector")?);
    let origin = |path| columns::origin(path, text(row, "origin_id")?);
    Ok(Row {
        id: text(row, "id")?.into(),
        position: unsigned(row, "position")?,
        text: text(row, "text")?.into(),
        recorded_at: time(row, "recorded_at")?,
        expires_at: expiry(row, "expires_at")?,
        detail: detail.into_detail()?,
        metadata: optional("metadata")?.map(Into::into),
        vector: optional("model")?.map(vector).transpose()?,
        origin: optional("origin_path")?.map(origin).transpose()?,
    })
}

fn episode(row: &PgRow) -> Result<EpisodeHead> {
    let kind = columns::kind(column(row, "episode_kind")?)?;
    Ok(EpisodeHead {
        episode: Episode { kind, name: text(row, "name")?.into() },
        position: unsigned(row, "first_position")?,
        rows: unsigned(row, "episode_rows")?,
        last_order: unsigned(row, "last_order")?,
        started_at: time(row, "started_at")?,
        updated_at: time(row, "updated_at")?,
        expires_at: expiry(row, "episode_expires_at")?,
    })
}

fn revision(row: &PgRow, sequence: &str, token: &str) -> Result<Revision> {
    Ok(Revision { sequence: unsigned(row, sequence)?, token: column(row, token)? })
}

fn unsigned(row: &PgRow, name: &str) -> Result<u64> {
    column(row, name).map(i64::cast_unsigned)
}

fn time(row: &PgRow, name: &str) -> Result<Timestamp> {
    column(row, name).map(Timestamp::from_micros)
}

fn expiry(row: &PgRow, name: &str) -> Result<Option<Timestamp>> {
    Ok(column::<Option<i64>>(row, name)?.map(Timestamp::from_micros))
}

fn text<'r>(row: &'r PgRow, name: &str) -> Result<&'r str> {
    utf8(column(row, name)?)
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(StoreError::damaged)
}
