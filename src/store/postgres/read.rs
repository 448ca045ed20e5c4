//! The calls of the functions in `read.sql`.

use std::collections::HashMap;

use sqlx::postgres::PgRow;

use super::database::Database;
use super::decode;
use super::encode::{self, bigint, each};
use super::error::Result;
use super::statement::Statement;
use crate::kind::MemoryKind;
use crate::store::RecordId;
use crate::store::backend::{
    Address, Changed, EpisodeHead, Head, Key, Range, Revision, Row, Scan, Scanned, Selected,
    Selection, Synced, Timestamp,
};
use crate::store::columns::kind_code;

pub(super) async fn sync(
    db: &Database,
    scope: &Address,
    held: &[Option<Revision>],
) -> Result<Vec<Synced>> {
    let call = Statement::select("level, (head).*, (entry).*, (memory).*", "sync")
        .arg(encode::keys(scope.lineage()))
        .arg(each(held, |held| held.map(|held| bigint(held.sequence))))
        .arg(bigint(Synced::MAX_CHANGES))
        .arg(bigint(Synced::MAX_BYTES));
    let found = db.read(call).await?;

    let mut rest = &found[..];
    let levels = (0..).zip(held).map(|(level, held): (i32, _)| {
        let is_here = |row: &PgRow| decode::column(row, "level").is_ok_and(|at: i32| at == level);
        let here;
        (here, rest) = rest.split_at(rest.partition_point(is_here));
        sync_level(here, *held)
    });
    levels.collect()
}

fn sync_level(found: &[PgRow], held: Option<Revision>) -> Result<Synced> {
    let Some(head) = decode::first_head(found)? else {
        return Ok(Synced::Absent);
    };
    let memories = decode::memories(found)?.into_iter();
    let mut memories: HashMap<_, _> = memories.map(|row| (row.id.clone(), row)).collect();
    let log = |held| Changed::since(held, head.revision, decode::log_entries(found));
    Synced::choose(head, held, log, |id| Ok(memories.remove(id)))
}

pub(super) async fn changed(db: &Database, scope: Key, held: Revision) -> Result<Option<Changed>> {
    let call = Statement::select("(head).*, (entry).*", "changed")
        .arg(scope.as_bytes())
        .arg(bigint(held.sequence))
        .arg(bigint(Synced::MAX_CHANGES));
    let found = db.read(call).await?;
    match decode::first_head(&found)? {
        Some(head) => Changed::since(held, head.revision, decode::log_entries(&found)),
        None => Ok(None),
    }
}

pub(super) async fn get(db: &Database, scope: Key, id: &RecordId) -> Result<Option<Row>> {
    let range = Range::Named { ids: [id.clone()].into(), after: 0 };
    let one = Scan { range, live_at: None, vectors: true, rows: 1, bytes: u64::MAX };
    Ok(scan(db, scope, one).await?.rows.pop())
}

pub(super) async fn scan(db: &Database, scope: Key, scan: Scan) -> Result<Scanned> {
    let (ids, kind, episode, bound) = match &scan.range {
        Range::Written { after, kind } => (None, *kind, None, Some(*after)),
        Range::Named { ids, after } => (Some(encode::ids(ids)), None, None, Some(*after)),
        Range::Latest { episode, before } => {
            (None, Some(episode.kind), Some(episode.name.as_bytes()), *before)
        }
    };
    let call = Statement::select("*", "scan")
        .arg(scope.as_bytes())
        .arg(ids)
        .arg(kind.map(kind_code))
        .arg(episode)
        .arg(bound.map(bigint))
        .arg(scan.live_at.map(Timestamp::as_micros))
        .arg(scan.vectors)
        .arg(i64::from(scan.rows))
        .arg(bigint(scan.bytes));
    let found = db.read(call).await?;
    let rows = decode::memories(&found)?;
    Ok(Scanned { more: found.len() > rows.len(), rows })
}

pub(super) async fn episodes(
    db: &Database,
    scope: Key,
    kind: MemoryKind,
    now: Timestamp,
    before: Option<(Timestamp, u64)>,
    limit: u32,
) -> Result<Vec<EpisodeHead>> {
    let call = Statement::select("*", "latest_episodes")
        .arg(scope.as_bytes())
        .arg(kind_code(kind))
        .arg(now.as_micros())
        .arg(before.map_or(i64::MAX, |(time, _)| time.as_micros()))
        .arg(before.map_or(i64::MAX, |(_, position)| bigint(position)))
        .arg(i64::from(limit));
    decode::episodes(&db.read(call).await?)
}

pub(super) async fn heads(
    db: &Database,
    within: Option<&Address>,
    after: Option<Key>,
    limit: u32,
) -> Result<Vec<(Address, Head)>> {
    let found = db.read(heads_within(within, after, Some(limit))).await?;
    found.iter().map(|row| Ok((decode::address(row)?, decode::head(row)?))).collect()
}

pub(super) async fn expired(
    db: &Database,
    now: Timestamp,
    limit: u32,
) -> Result<Vec<(Address, RecordId)>> {
    let call = Statement::select("*", "expired").arg(now.as_micros()).arg(i64::from(limit));
    decode::places(&db.read(call).await?)
}

pub(super) fn heads_within(
    top: Option<&Address>,
    after: Option<Key>,
    limit: Option<u32>,
) -> Statement {
    Statement::select("*", "heads_within")
        .arg(top.map(|top| *top.key().as_bytes()))
        .arg(after.as_ref().map_or(&[][..], |key| key.as_bytes()))
        .arg(limit.map(i64::from))
}

pub(super) fn copies(origin: Key) -> Statement {
    Statement::select("*", "copies").arg(origin.as_bytes())
}

pub(super) fn select(scope: Key, selection: &Selection) -> Statement {
    let Selection { ids, digests, topic, contents, episodes } = selection;
    Statement::select("(head).*, (episode_head).*, (memory).*", "selected")
        .arg(scope.as_bytes())
        .arg(encode::ids(ids))
        .arg(encode::keys(digests))
        .arg(topic.as_deref().map(str::as_bytes))
        .arg(contents.as_ref().map(|episode| kind_code(episode.kind)))
        .arg(contents.as_ref().map(|episode| episode.name.as_bytes()))
        .arg(each(episodes, |episode| kind_code(episode.kind)))
        .arg(each(episodes, |episode| episode.name.as_bytes()))
}

/// The answer to [`select`].
pub(super) fn selected(found: &[PgRow]) -> Result<Option<Selected>> {
    let Some(head) = decode::first_head(found)? else {
        return Ok(None);
    };
    let (mut rows, mut episodes) = (decode::memories(found)?, decode::episodes(found)?);
    rows.sort_unstable_by_key(|row| row.position);
    rows.dedup_by_key(|row| row.position);
    episodes.sort_unstable_by(|a, b| a.episode.cmp(&b.episode));
    episodes.dedup();
    Ok(Some(Selected { head, rows, episodes }))
}
