//! What the checks are written with.

use std::fmt::Debug;

use crate::kind::MemoryKind;
use crate::store::backend::{
    Address, Detail, Episode, EpisodeHead, Head, Key, Lock, Range, Revision, Role, Row, Scan,
    Selected, Selection, Synced, Timestamp, Transaction,
};
use crate::store::{Edit, Store, StoreError};

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("unexpected error {0:?}")]
    Store(#[from] StoreError),
    #[error("{0}")]
    Wrong(String),
}

pub(super) type Outcome<T = ()> = Result<T, Problem>;

pub(super) fn expect<A: PartialEq<B> + Debug, B: Debug>(
    what: &str,
    found: A,
    wanted: B,
) -> Outcome {
    let brief = |value: &dyn Debug| format!("{value:?}").chars().take(400).collect::<String>();
    if found == wanted {
        return Ok(());
    }
    Err(Problem::Wrong(format!("{what}: expected {}, found {}", brief(&wanted), brief(&found))))
}

pub(super) fn at(path: &str) -> Address {
    Address::parse(path).expect("the kit's own paths are canonical")
}

/// A V1 scope with these ids.
pub(super) fn typed(ids: &[&str]) -> Address {
    let levels: Vec<_> = ids.iter().map(|id| ["k", id]).collect();
    at(&serde_json::json!(["memory-scope", 1, levels]).to_string())
}

pub(super) fn time(micros: i64) -> Timestamp {
    Timestamp::from_micros(micros)
}

pub(super) fn row(id: &str, text: &str) -> Row {
    Row::plain(id, text)
}

pub(super) fn message(id: &str, conversation: &str, order: u64) -> Row {
    let detail =
        Detail::Message { conversation: conversation.into(), order, role: Role::User, tools: None };
    Row { detail, ..row(id, "text") }
}

pub(super) fn part(id: &str, document: &str, order: u64) -> Row {
    Row { detail: Detail::Part { document: document.into(), order }, ..row(id, "text") }
}

pub(super) fn conversation(name: &str) -> Episode {
    Episode { kind: MemoryKind::Message, name: name.into() }
}

pub(super) fn document(name: &str) -> Episode {
    Episode { kind: MemoryKind::Part, name: name.into() }
}

pub(super) fn numbered(count: usize) -> Vec<Row> {
    // Descending, so that the order of ids is not the order of positions.
    (0..count).rev().map(|number| row(&format!("{number:04}"), "text")).collect()
}

/// As text, since the `Debug` of an id shows nothing.
pub(super) fn ids(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| row.id.as_str()).collect()
}

pub(super) fn texts(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| &*row.text).collect()
}

pub(super) async fn begin(
    store: &dyn Store,
    scope: &Address,
    lock: Lock,
) -> Outcome<Box<dyn Transaction>> {
    let mut transaction = store.begin().await?;
    transaction.lock(scope, lock).await?;
    Ok(transaction)
}

/// Removes and writes rows as a [`Memory`](crate::Memory) would, without committing.
pub(super) async fn stage(
    transaction: &mut dyn Transaction,
    scope: &Address,
    remove: &[&str],
    put: Vec<Row>,
) -> Outcome {
    let selection = Selection {
        ids: remove.iter().copied().chain(ids(&put)).map(Into::into).collect(),
        episodes: put.iter().filter_map(|row| row.detail.episode()).collect(),
        ..Selection::default()
    };
    let mut edit = Edit::select(transaction, scope, selection).await?;
    for id in remove {
        edit.remove(id);
    }
    put.into_iter().for_each(|row| edit.put(row));
    Ok(edit.save().await?)
}

pub(super) async fn change(
    store: &dyn Store,
    scope: &Address,
    remove: &[&str],
    put: Vec<Row>,
) -> Outcome {
    let mut transaction = begin(store, scope, Lock::Scope).await?;
    stage(&mut *transaction, scope, remove, put).await?;
    Ok(transaction.commit().await?)
}

pub(super) async fn put(store: &dyn Store, scope: &Address, rows: impl Into<Vec<Row>>) -> Outcome {
    change(store, scope, &[], rows.into()).await
}

pub(super) async fn erase(store: &dyn Store, scope: &Address) -> Outcome<u64> {
    let mut transaction = begin(store, scope, Lock::Root).await?;
    let erased = transaction.erase(scope).await?;
    transaction.commit().await?;
    Ok(erased)
}

pub(super) fn scan(range: Range, rows: u32) -> Scan {
    Scan { range, live_at: None, vectors: true, rows, bytes: u64::MAX }
}

pub(super) fn everything() -> Scan {
    scan(Range::Written { after: 0, kind: None }, u32::MAX)
}

pub(super) async fn list(store: &dyn Store, scope: &Address) -> Outcome<Vec<Row>> {
    Ok(store.scan(scope, everything()).await?.rows)
}

pub(super) async fn documents(store: &dyn Store, scope: &Address) -> Outcome<Vec<EpisodeHead>> {
    Ok(store.episodes(scope, MemoryKind::Part, time(0), None, 100).await?)
}

pub(super) async fn scopes_within(
    store: &dyn Store,
    within: Option<&Address>,
    after: Option<Key>,
    limit: u32,
) -> Outcome<Vec<Address>> {
    Ok(store.heads(within, after, limit).await?.into_iter().map(|(scope, _)| scope).collect())
}

/// For a scope that has rows. They come in the order of their ids.
pub(super) async fn select(
    transaction: &mut dyn Transaction,
    scope: &Address,
    selection: Selection,
) -> Outcome<Selected> {
    let selected = transaction.select(scope, selection).await?;
    let mut selected = selected.ok_or_else(|| Problem::Wrong("select found no scope".into()))?;
    selected.rows.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(selected)
}

pub(super) fn by_ids(ids: &[&str]) -> Selection {
    Selection { ids: ids.iter().map(|&id| id.into()).collect(), ..Selection::default() }
}

/// The answer for the scope's own level.
pub(super) async fn sync(
    store: &dyn Store,
    scope: &Address,
    held: Option<Revision>,
) -> Outcome<Synced> {
    let mut levels = vec![None; scope.lineage().len() - 1];
    levels.push(held);
    let mut synced = store.sync(scope, &levels).await?;
    expect("the number of answers from sync", synced.len(), levels.len())?;
    Ok(sorted(synced.swap_remove(levels.len() - 1)))
}

pub(super) async fn head(store: &dyn Store, scope: &Address) -> Outcome<Head> {
    match sync(store, scope, None).await? {
        Synced::Stale(head) => Ok(head),
        other => {
            Err(Problem::Wrong(format!("sync with no revision: expected Stale, found {other:?}")))
        }
    }
}

pub(super) async fn revision(store: &dyn Store, scope: &Address) -> Outcome<Revision> {
    Ok(head(store, scope).await?.revision)
}

/// Expects that nothing can be learnt from the log by a caller that holds `held`.
pub(super) async fn expect_unknown(
    what: &str,
    store: &dyn Store,
    scope: &Address,
    held: Revision,
) -> Outcome {
    let stale = Synced::Stale(head(store, scope).await?);
    expect(&format!("sync {what}"), sync(store, scope, Some(held)).await?, stale)?;
    expect(&format!("changed {what}"), store.changed(scope, held).await?, None)
}

/// `changed` must be in order.
pub(super) fn delta(revision: Revision, changed: &[&str], rows: &[Row]) -> Synced {
    Synced::Delta { revision, changed: by_ids(changed).ids, rows: rows.to_vec() }
}

/// A delta's ids may come in any order.
pub(super) fn sorted(mut synced: Synced) -> Synced {
    if let Synced::Delta { changed, .. } = &mut synced {
        changed.sort();
    }
    synced
}
