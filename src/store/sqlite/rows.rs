//! Queries of the table `memories`.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, ToSql, params};

use super::error::Result;
use super::meter::Meter;
use super::read::{self, ScopeNumber, all, bound, first};
use crate::store::backend::{
    Episode, Key, Range, Row, Scan, Scanned, Selected, Selection, Timestamp,
};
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

fn decode(row: &rusqlite::Row<'_>, meter: &Meter) -> Result<Row> {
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
    let row = Row {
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
    };
    meter.charge_row(&row)?;
    Ok(row)
}

pub(super) fn get(
    db: &Connection,
    scope: ScopeNumber,
    id: &str,
    meter: &Meter,
) -> Result<Option<Row>> {
    first(db, select_rows!("id = ?3"), (scope, true, id), |row| decode(row, meter))
}

pub(super) fn scan(db: &Connection, key: Key, scan: &Scan, meter: &Meter) -> Result<Scanned> {
    let Some((scope, head)) = read::head(db, key)? else {
        return Ok(Scanned::default());
    };
    // An episode is usually short, however large its scope is.
    if !matches!(scan.range, Range::Latest { .. }) {
        meter.expect_rows(head.rows.min(scan.rows.into()))?;
    }
    let page = |sql: &str, params: &[&dyn ToSql]| {
        scan.page(db.prepare_cached(sql)?.query_and_then(params, |row| decode(row, meter))?)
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
            page(sql, params![scope, vectors, bound(*after)])
        }
        Range::Written { after, kind: Some(kind) } => {
            let sql = select_rows!("kind = ?3 AND position > ?4 ORDER BY position");
            page(sql, params![scope, vectors, kind_code(*kind), bound(*after)])
        }
        Range::Named { ids, after } => {
            meter.charge_queries(ids.len() as u64)?;
            // Only positions are sorted, since the rows may be far larger than a page.
            let sql = "SELECT position FROM memories WHERE scope = ? AND id = ? AND position > ?";
            let mut found = BTreeMap::new();
            for id in ids.iter().map(|id| id.as_str()) {
                let position =
                    first(db, sql, (scope, id, bound(*after)), |row| read::unsigned(row, 0))?;
                found.extend(position.map(|position| (position, id)));
            }
            scan.page(found.values().filter_map(|id| get(db, scope, id, meter).transpose()))
        }
        Range::Latest { episode, before } => {
            let sql =
                select_rows!("kind = ?3 AND episode = ?4 AND ordinal <= ?5 ORDER BY ordinal DESC");
            let last = before.map_or(i64::MAX, |before| bound(before.saturating_sub(1)));
            page(sql, params![scope, vectors, kind_code(episode.kind), episode.name, last])
        }
    }
}

pub(super) fn select(
    db: &Connection,
    key: Key,
    Selection { ids, digests, topic, contents, episodes }: &Selection,
    meter: &Meter,
) -> Result<Option<Selected>> {
    let Some((scope, head)) = read::head(db, key)? else {
        return Ok(None);
    };
    meter.charge_queries((ids.len() + digests.len() + episodes.len()) as u64)?;
    let query = |sql: &str, params: &[&dyn ToSql]| all(db, sql, params, |row| decode(row, meter));
    let mut rows = Vec::new();
    for id in ids {
        rows.extend(get(db, scope, id, meter)?);
    }
    for digest in digests {
        rows.extend(query(select_rows!("digest = ?3"), params![scope, true, digest.as_bytes()])?);
    }
    if let Some(topic) = topic {
        rows.extend(query(select_rows!("topic = ?3"), params![scope, true, topic])?);
    }
    if let Some(Episode { kind, name }) = contents {
        let sql = select_rows!("kind = ?3 AND episode = ?4");
        rows.extend(query(sql, params![scope, true, kind_code(*kind), name])?);
    }
    rows.sort_unstable_by_key(|row| row.position);
    rows.dedup_by_key(|row| row.position);

    let of_rows = rows.iter().filter_map(|row| row.detail.episode());
    let mut heads = Vec::new();
    for episode in of_rows.chain(episodes.iter().cloned()).collect::<BTreeSet<_>>() {
        heads.extend(read::episode(db, scope, &episode)?);
    }
    Ok(Some(Selected { head, rows, episodes: heads }))
}
