//! The calls of the functions in `write.sql` that change the tables.

use super::encode::{self, bigint, each};
use super::statement::Statement;
use crate::store::backend::{Address, Key, Row, Timestamp, Update};
use crate::store::columns::{DetailColumns, kind_code, vector_bytes};

/// One statement carries about this much at most. It then ends well within any deadline, and
/// encoding it does not hold up the executor.
const ROWS_PER_STATEMENT: usize = 2048;
const BYTES_PER_STATEMENT: u64 = 4 << 20;

/// The statements that carry out `update`: one, unless it is large.
pub(super) fn apply(update: &Update) -> impl Iterator<Item = Statement> {
    let (mut delete, mut insert) = (&update.delete[..], &update.insert[..]);
    let mut is_done = false;
    std::iter::from_fn(move || {
        if is_done {
            return None;
        }
        let (deleted, inserted);
        (deleted, delete) = delete.split_at(delete.len().min(ROWS_PER_STATEMENT));
        // A row may take the id of a deleted one, so all deletions come first.
        (inserted, insert) = insert.split_at(if delete.is_empty() { fitting(insert) } else { 0 });
        is_done = delete.is_empty() && insert.is_empty();

        // The log and the episodes go with the last statement.
        let log = update.log.as_ref().filter(|_| is_done);
        let episodes = if is_done { &update.episodes[..] } else { &[] };
        let Update { scope, head, .. } = update;
        let call = Statement::call("apply")
            .arg(scope.key().as_bytes())
            .arg(scope.path().as_bytes())
            .arg(encode::keys(scope.lineage()))
            .arg(bigint(head.revision.sequence))
            .arg(head.revision.token)
            .arg(bigint(head.rows))
            .arg(bigint(head.bytes))
            .arg(bigint(head.unembedded))
            .arg(bigint(update.log_floor))
            .arg(log.map(|entry| bigint(entry.base.sequence)))
            .arg(log.map(|entry| entry.base.token))
            .arg(log.map(|entry| encode::ids(&entry.ids)))
            .arg(encode::ids(deleted))
            .arg(each(episodes, |head| kind_code(head.episode.kind)))
            .arg(each(episodes, |head| head.episode.name.as_bytes()))
            .arg(each(episodes, |head| bigint(head.position)))
            .arg(each(episodes, |head| bigint(head.rows)))
            .arg(each(episodes, |head| bigint(head.last_order)))
            .arg(each(episodes, |head| head.started_at.as_micros()))
            .arg(each(episodes, |head| head.updated_at.as_micros()))
            .arg(each(episodes, |head| head.expires_at.map(Timestamp::as_micros)));
        Some(with_rows(call, inserted))
    })
}

/// How many of `rows` the next statement takes: at least one, if there is one.
fn fitting(rows: &[Row]) -> usize {
    let mut bytes = 0;
    for (taken, row) in rows.iter().enumerate() {
        if taken == ROWS_PER_STATEMENT || bytes >= BYTES_PER_STATEMENT {
            return taken;
        }
        let vector = row.vector.as_ref().map_or(0, |vector| size_of_val(&*vector.values));
        bytes += row.bytes() + vector as u64;
    }
    rows.len()
}

fn with_rows(call: Statement, rows: &[Row]) -> Statement {
    let details = each(rows, |row| DetailColumns::of(&row.detail));
    let (mut copy_ids, mut copy_keys) = (Vec::new(), Vec::new());
    for row in rows {
        copy_keys.extend(row.origin.iter().flat_map(|origin| origin.keys()));
        copy_ids.resize(copy_keys.len(), row.id.as_bytes());
    }
    call.arg(each(rows, |row| bigint(row.position)))
        .arg(each(rows, |row| row.recorded_at.as_micros()))
        .arg(each(rows, |row| row.expires_at.map(Timestamp::as_micros)))
        .arg(each(rows, |row| row.id.as_bytes()))
        .arg(each(&details, |detail| detail.episode.map(str::as_bytes)))
        .arg(each(rows, |row| row.text.as_bytes()))
        .arg(each(rows, |row| row.metadata.as_deref().map(str::as_bytes)))
        .arg(each(rows, |row| row.vector.as_ref().map(|vector| vector.model.as_bytes())))
        .arg(each(rows, |row| row.vector.as_deref().map(vector_bytes)))
        .arg(each(rows, |row| row.origin.as_ref().map(|origin| origin.scope.path().as_bytes())))
        .arg(each(rows, |row| row.origin.as_ref().map(|origin| origin.id.as_bytes())))
        .arg(each(&details, |detail| detail.kind))
        .arg(each(&details, |detail| detail.order))
        .arg(each(&details, |detail| detail.role))
        .arg(each(&details, |detail| detail.tools.map(str::as_bytes)))
        .arg(each(&details, |detail| detail.digest))
        .arg(each(&details, |detail| detail.topic.map(str::as_bytes)))
        .arg(copy_ids)
        .arg(encode::keys(&copy_keys))
}

pub(super) fn clear(scope: Key) -> Statement {
    Statement::call("erase").arg(scope.as_bytes()).arg(false).long()
}

/// Answers with the count of memories, in the column `erase`.
pub(super) fn erase(top: Key) -> Statement {
    Statement::call("erase").arg(top.as_bytes()).arg(true).long()
}

pub(super) fn rename(from: Key, to: &Address, token: [u8; 16]) -> Statement {
    Statement::call("rename")
        .arg(from.as_bytes())
        .arg(to.key().as_bytes())
        .arg(to.path().as_bytes())
        .arg(encode::keys(to.lineage()))
        .arg(token)
}
