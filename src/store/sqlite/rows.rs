//! Queries of the table `memories`.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, Params, params};

use super::error::Result;
use super::read::{self, ScopeNumber, all, bound, first};
use crate::store::backend::{Key, Range, Row, Scan, Scanned, Selected, Selection, Timestamp};
use crate::store::columns::{self, DetailColumns, kind_code};

/// A query of one scope, `?1`, whose rows [`decode`] reads. It leaves out vectors unless `?2`.
macro_rules! select_rows {
    ($rest:literal) => {
        concat!(
            "SELECT id, position, recorded_at, expires_at, kind, episode, ordinal, role, digest, \
             topic, origin_path, origin_id, tools, text, metadata, iif(?2, model, NULL), \
             iif(?2, vector, NULL) FROM memories WHERE scope = ?1 AND ",
            $rest
        )
    };
}

fn decode(row: &rusqlite::Row<'_>) -> Result<Row> {
    let text = |column| -> Result<_> { Ok(row.get_ref(column)?.as_str()?) };
    let optional = |column| -> Result<_> { Ok(row.get_ref(column)?.as_str_or_null()?) };
    let detail = DetailColumns {
        kind: row.get(4)?,
        episode: optional(5)?,
        order: row.get(6)?,
        role: row.get(7)?,
        digest: row.get(8)?,
        topic: optional(9)?,
        tools: optional(12)?,
    };
    Ok(Row {
        id: text(0)?.into(),
        position: read::unsigned(row, 1)?,
        recorded_at: Timestamp::from_micros(row.get(2)?),
        expires_at: row.get::<_, Option<i64>>(3)?.map(Timestamp::from_micros),
        detail: detail.into_detail()?,
        origin: match optional(10)? {
            Some(path) => Some(columns::origin(path, text(11)?)?),
            None => None,
        },
        text: text(13)?.into(),
        metadata: optional(14)?.map(Into::into),
        vector: match optional(15)? {
            Some(model) => Some(columns::vector(model, row.get_ref(16)?.as_blob()?)?),
            None => None,
        },
    })
}

pub(super) fn get(db: &Connection, scope: ScopeNumber, id: &str) -> Result<Option<Row>> {
    first(db, select_rows!("id = ?3"), (scope, true, id), decode)
}

pub(super) fn scan(db: &Connection, key: Key, scan: &Scan) -> Result<Scanned> {
    let Some((scope, _)) = read::head(db, key)? else {
        return Ok(Scanned::default());
    };
    let vectors = scan.vectors;
    match &scan.range {
        Range::Written { after, kind: None } => {
            // SQLite merges the three ordered ranges, and sorts nothing.
            let sql = concat!(
                select_rows!("kind = 0 AND position > ?3 UNION ALL "),
                select_rows!("kind = 1 AND position > ?3 UNION ALL "),
                select_rows!("kind = 2 AND position > ?3 ORDER BY position"),
            );
            page(db, scan, sql, (scope, vectors, bound(*after)))
        }
        Range::Written { after, kind: Some(kind) } => {
            let sql = select_rows!("kind = ?3 AND position > ?4 ORDER BY position");
            page(db, scan, sql, (scope, vectors, kind_code(*kind), bound(*after)))
        }
        Range::Named { ids, after } => {
            // Only positions are sorted, since the rows may be far larger than a page.
            let sql = "SELECT position FROM memories WHERE scope = ? AND id = ? AND position > ?";
            let mut found = BTreeMap::new();
            for id in ids.iter().map(|id| id.as_str()) {
                let position =
                    first(db, sql, (scope, id, bound(*after)), |row| read::unsigned(row, 0))?;
                found.extend(position.map(|position| (position, id)));
            }
            scan.page(found.values().filter_map(|id| get(db, scope, id).transpose()))
        }
        Range::Latest { episode, before } => {
            let sql =
                select_rows!("kind = ?3 AND episode = ?4 AND ordinal <= ?5 ORDER BY ordinal DESC");
            let last = before.map_or(i64::MAX, |before| bound(before.saturating_sub(1)));
            page(
                db,
                scan,
                sql,
                params![scope, vectors, kind_code(episode.kind), episode.name, last],
            )
        }
    }
}

fn page(db: &Connection, scan: &Scan, sql: &str, params: impl Params) -> Result<Scanned> {
    scan.page(db.prepare_cached(sql)?.query_and_then(params, decode)?)
}

pub(super) fn select(db: &Connection, key: Key, selection: &Selection) -> Result<Option<Selected>> {
    let Some((scope, head)) = read::head(db, key)? else {
        return Ok(None);
    };
    let mut rows = Vec::new();
    for id in &selection.ids {
        rows.extend(get(db, scope, id)?);
    }
    for digest in &selection.digests {
        rows.extend(all(
            db,
            select_rows!("digest = ?3"),
            (scope, true, digest.as_bytes()),
            decode,
        )?);
    }
    if let Some(topic) = &selection.topic {
        rows.extend(all(db, select_rows!("topic = ?3"), (scope, true, topic), decode)?);
    }
    if let Some(episode) = &selection.contents {
        let sql = select_rows!("kind = ?3 AND episode = ?4");
        rows.extend(all(db, sql, (scope, true, kind_code(episode.kind), &episode.name), decode)?);
    }
    rows.sort_unstable_by_key(|row| row.position);
    rows.dedup_by_key(|row| row.position);

    let of_rows = rows.iter().filter_map(|row| row.detail.episode());
    let mut episodes = Vec::new();
    for episode in of_rows.chain(selection.episodes.iter().cloned()).collect::<BTreeSet<_>>() {
        episodes.extend(read::episode(db, scope, &episode)?);
    }
    Ok(Some(Selected { head, rows, episodes }))
}
