//! The statements that change the tables.

use sqlx::query;

use super::connections::Lease;
use super::error::Result;
use super::read::{column, id_bytes, key_bytes, only};
use crate::store::backend::{Key, Row, Timestamp, Update};
use crate::store::columns;

/// Rows at every limit then stay below the server's 1 GB for a message.
const ROWS_PER_INSERT: usize = 640;

pub(super) async fn apply(db: &mut Lease, update: &Update) -> Result<()> {
    let Update { scope, head, delete, insert, log, log_floor, .. } = update;
    let all_but_rows = query(
        "WITH old AS (
             UPDATE scoped_recall.scopes SET sequence = $2, token = $3, rows = $4 WHERE key = $1 RETURNING scope
         ), new AS (
             INSERT INTO scoped_recall.scopes (key, sequence, token, rows, path)
             SELECT $1, $2, $3, $4, $5 WHERE NOT EXISTS (TABLE old) RETURNING scope
         ), linked AS (
             INSERT INTO scoped_recall.lineage SELECT unnest($6::bytea[]), $1, scope FROM new
         ), trimmed AS (
             DELETE FROM scoped_recall.log WHERE scope = (TABLE old) AND sequence < $7
         ), logged AS (
             INSERT INTO scoped_recall.log SELECT scope, $8, $9, $10 FROM old WHERE $8::bigint IS NOT NULL
         ), deleted AS (
             DELETE FROM scoped_recall.memories
             WHERE ctid = ANY (ARRAY(
                 SELECT (SELECT ctid FROM scoped_recall.memories m WHERE m.scope = old.scope AND m.id = gone.id)
                 FROM old, unnest($11::bytea[]) gone (id)))
             RETURNING id, origin_id
         ), unlinked AS (
             DELETE FROM scoped_recall.origins
             WHERE ctid = ANY (ARRAY(
                 SELECT unnest(ARRAY(SELECT ctid FROM scoped_recall.origins o WHERE o.scope = old.scope AND o.id = deleted.id))
                 FROM old, deleted WHERE origin_id IS NOT NULL))
         )
         TABLE old UNION ALL TABLE new",
    )
    .bind(*scope.key().as_bytes())
    .bind(head.revision.sequence.cast_signed())
    .bind(head.revision.token)
    .bind(head.rows.cast_signed())
    .bind(scope.path().as_bytes())
    .bind(key_bytes(scope.lineage()))
    .bind(log_floor.cast_signed())
    .bind(log.as_ref().map(|entry| entry.base.sequence.cast_signed()))
    .bind(log.as_ref().map(|entry| entry.base.token))
    .bind(log.as_ref().map(|entry| id_bytes(&entry.ids)))
    .bind(id_bytes(delete));
    let number = column(only(&db.fetch(all_but_rows).await?)?, 0)?;

    for rows in insert.chunks(ROWS_PER_INSERT) {
        insert_rows(db, number, rows).await?;
    }
    Ok(())
}

async fn insert_rows(db: &mut Lease, scope: i64, rows: &[Row]) -> Result<()> {
    fn each<'a, T>(rows: &'a [Row], field: impl Fn(&'a Row) -> T) -> Vec<T> {
        rows.iter().map(field).collect()
    }

    let (mut copy_ids, mut copy_keys) = (Vec::new(), Vec::new());
    for row in rows {
        copy_keys.extend(row.origin.iter().flat_map(|origin| origin.keys()));
        copy_ids.resize(copy_keys.len(), row.id.as_bytes());
    }
    let insert = query(
        "WITH linked AS (
             INSERT INTO scoped_recall.origins SELECT $1, unnest($2::bytea[]), unnest($3::bytea[])
         )
         INSERT INTO scoped_recall.memories
         SELECT $1, unnest($4::bigint[]), unnest($5::bigint[]), unnest($6::bigint[]),
                unnest($7::bytea[]), unnest($8::bytea[]), unnest($9::bytea[]), unnest($10::bytea[]),
                unnest($11::bytea[]), unnest($12::bytea[]), unnest($13::bytea[]), unnest($14::bytea[])",
    )
    .bind(scope)
    .bind(copy_ids)
    .bind(key_bytes(&copy_keys))
    .bind(each(rows, |row| row.position.cast_signed()))
    .bind(each(rows, |row| row.recorded_at.as_micros()))
    .bind(each(rows, |row| row.expires_at.map(Timestamp::as_micros)))
    .bind(each(rows, |row| row.id.as_bytes()))
    .bind(each(rows, |row| row.detail.episode().map(|episode| episode.name.as_bytes().to_vec())))
    .bind(each(rows, |row| row.text.as_bytes()))
    .bind(each(rows, |row| row.metadata.as_deref().map(str::as_bytes)))
    .bind(each(rows, |row| row.vector.as_ref().map(|vector| vector.model.as_bytes())))
    .bind(each(rows, |row| row.vector.as_deref().map(columns::vector_bytes)))
    .bind(each(rows, |row| row.origin.as_ref().map(|origin| origin.scope.path().as_bytes())))
    .bind(each(rows, |row| row.origin.as_ref().map(|origin| origin.id.as_bytes())));
    db.fetch(insert).await.map(drop)
}

/// Deletes the scopes whose numbers a query selects, and counts their memories.
macro_rules! delete_scopes {
    ($numbers:literal) => {
        concat!(
            "WITH doomed AS (SELECT ARRAY(", $numbers, ")),
             heads AS (DELETE FROM scoped_recall.scopes WHERE scope = ANY ((TABLE doomed)::bigint[])),
             links AS (DELETE FROM scoped_recall.lineage WHERE scope = ANY ((TABLE doomed)::bigint[])),
             copies AS (DELETE FROM scoped_recall.origins WHERE scope = ANY ((TABLE doomed)::bigint[])),
             entries AS (DELETE FROM scoped_recall.log WHERE scope = ANY ((TABLE doomed)::bigint[])),
             gone AS (DELETE FROM scoped_recall.memories WHERE scope = ANY ((TABLE doomed)::bigint[]) RETURNING 1)
             SELECT count(*) FROM gone"
        )
    };
}

pub(super) async fn clear(db: &mut Lease, scope: Key) -> Result<()> {
    let sql = delete_scopes!("SELECT scope FROM scoped_recall.scopes WHERE key = $1");
    db.fetch(query(sql).bind(scope.as_bytes())).await.map(drop)
}

pub(super) async fn erase(db: &mut Lease, top: Key) -> Result<u64> {
    let sql = delete_scopes!("SELECT scope FROM scoped_recall.lineage WHERE ancestor = $1");
    let count = db.fetch(query(sql).bind(top.as_bytes())).await?;
    Ok(column::<i64>(only(&count)?, 0)?.cast_unsigned())
}
