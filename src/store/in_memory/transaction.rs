//! A transaction that buffers its changes, and applies them to the tables when it commits.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::future::ready;
use std::sync::Arc;

use async_lock::{MutexGuardArc, RwLock};

use super::rows::Rows;
use super::scope::StoredScope;
use super::tables::Tables;
use crate::store::backend::{
    Address, Episode, EpisodeHead, Key, Lock, Row, Selected, Selection, StoreFuture, Transaction,
    Update,
};
use crate::store::{RecordId, StoreError};

/// Committing this many rows takes a millisecond or two. A larger commit runs on another thread, so
/// that it does not block the executor.
const INLINE_ROWS: u64 = 1024;

pub(super) struct Staged {
    tables: Arc<RwLock<Tables>>,
    scopes: HashMap<Key, StagedScope>,
    /// Transactions run one at a time.
    _turn: MutexGuardArc<()>,
}

#[derive(Default)]
struct StagedScope {
    /// Whether the committed scope is deleted before the updates are applied.
    cleared: bool,
    updates: Vec<Update>,
    // What the updates amount to, for the transaction's own reads.
    deleted: HashSet<RecordId>,
    inserted: Rows,
    episodes: HashMap<Episode, EpisodeHead>,
}

impl Staged {
    pub(super) fn new(tables: Arc<RwLock<Tables>>, turn: MutexGuardArc<()>) -> Self {
        Self { tables, scopes: HashMap::new(), _turn: turn }
    }
}

impl StagedScope {
    fn cleared() -> Self {
        Self { cleared: true, ..Self::default() }
    }

    fn rows_touched(&self, stored: Option<&StoredScope>) -> u64 {
        let cleared = stored.filter(|_| self.cleared).map_or(0, |scope| scope.head.rows);
        let updated = self.updates.iter().map(|update| update.delete.len() + update.insert.len());
        cleared + updated.sum::<usize>() as u64
    }

    /// Reads the scope as this transaction sees it: `stored`, with the buffered changes on top.
    ///
    /// The answer has the rows that `pick` chooses, the heads of their episodes, and the heads of the
    /// `asked` episodes.
    fn view(
        &self,
        stored: Option<&StoredScope>,
        pick: impl Fn(&Rows) -> Vec<&Row>,
        asked: &[Episode],
    ) -> Option<Selected> {
        let stored = stored.filter(|_| !self.cleared);
        let head = self.updates.last().map(|last| last.head).or(stored.map(|scope| scope.head))?;

        let committed = stored.into_iter().flat_map(|scope| pick(&scope.rows));
        let kept = committed.filter(|row| !self.deleted.contains(&row.id));
        let rows: Vec<_> = kept.chain(pick(&self.inserted)).cloned().collect();

        let of_rows = rows.iter().filter_map(|row| row.detail.episode());
        let names: BTreeSet<_> = of_rows.chain(asked.iter().cloned()).collect();
        let heads = names
            .iter()
            .filter_map(|name| self.episodes.get(name).or_else(|| stored?.episode(name)));
        let episodes = heads.filter(|head| head.rows > 0).cloned().collect();
        Some(Selected { head, rows, episodes })
    }
}

impl Transaction for Staged {
    fn lock<'a>(&'a mut self, _: &'a Address, _: Lock) -> StoreFuture<'a, ()> {
        Box::pin(ready(Ok(())))
    }

    fn select<'a>(
        &'a mut self,
        scope: &'a Address,
        selection: Selection,
    ) -> StoreFuture<'a, Option<Selected>> {
        Box::pin(async move {
            let tables = self.tables.read().await;
            let staged = self.scopes.entry(scope.key()).or_default();
            let stored = tables.scope(scope.key());
            Ok(staged.view(stored, |rows| rows.select(&selection), &selection.episodes))
        })
    }

    fn scopes<'a>(&'a mut self, within: &'a Address) -> StoreFuture<'a, Vec<Address>> {
        Box::pin(async move {
            let tables = self.tables.read().await;
            Ok(tables.within(Some(within.key()), None).map(|s| s.address.clone()).collect())
        })
    }

    fn rename<'a>(
        &'a mut self,
        from: &'a Address,
        to: &'a Address,
        token: [u8; 16],
    ) -> StoreFuture<'a, ()> {
        Box::pin(async move {
            let staged = self.scopes.insert(from.key(), StagedScope::cleared()).unwrap_or_default();
            let tables = self.tables.read().await;
            let all = staged.view(tables.scope(from.key()), |rows| rows.after(0).collect(), &[]);
            drop(tables);
            let Selected { mut head, rows: insert, episodes } =
                all.ok_or_else(|| StoreError::failed("the scope to rename has no rows"))?;
            head.revision.token = token;
            let (scope, delete) = (to.clone(), Vec::new());
            self.apply(Update { scope, head, delete, insert, episodes, log: None, log_floor: 0 })
                .await
        })
    }

    fn copies(&mut self, key: Key) -> StoreFuture<'_, Vec<(Address, RecordId)>> {
        Box::pin(async move { Ok(self.tables.read().await.copies(key).collect()) })
    }

    fn apply(&mut self, update: Update) -> StoreFuture<'_, ()> {
        let staged = self.scopes.entry(update.scope.key()).or_default();
        for id in &update.delete {
            staged.inserted.remove(id);
            staged.deleted.insert(id.clone());
        }
        update.insert.iter().for_each(|row| staged.inserted.insert(row.clone()));
        staged
            .episodes
            .extend(update.episodes.iter().map(|head| (head.episode.clone(), head.clone())));
        staged.updates.push(update);
        Box::pin(ready(Ok(())))
    }

    fn clear<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, ()> {
        self.scopes.insert(scope.key(), StagedScope::cleared());
        Box::pin(ready(Ok(())))
    }

    fn erase<'a>(&'a mut self, scope: &'a Address) -> StoreFuture<'a, u64> {
        Box::pin(async move {
            let mut rows = 0;
            for stored in self.tables.read().await.within(Some(scope.key()), None) {
                self.scopes.insert(stored.address.key(), StagedScope::cleared());
                rows += stored.head.rows;
            }
            Ok(rows)
        })
    }

    fn commit(mut self: Box<Self>) -> StoreFuture<'static, ()> {
        Box::pin(async move {
            let mut tables = self.tables.write_arc().await;
            let rows =
                self.scopes.iter().map(|(&key, staged)| staged.rows_touched(tables.scope(key)));
            let is_large = rows.sum::<u64>() > INLINE_ROWS;
            // The closure owns both locks. If this future is dropped, the closure either runs to its
            // end or never starts, so nobody sees half a commit.
            let commit = move || {
                for (key, staged) in self.scopes.drain() {
                    if staged.cleared {
                        tables.clear(key);
                    }
                    staged.updates.into_iter().for_each(|update| tables.apply(update));
                }
                drop(self);
            };
            if is_large {
                blocking::unblock(commit).await
            } else {
                commit()
            }
            Ok(())
        })
    }
}
