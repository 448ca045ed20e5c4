//! The committed state, with the same indexes that the SQL backends keep.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};

use super::multimap::MultiMap;
use super::scope::StoredScope;
use crate::store::RecordId;
use crate::store::backend::{Address, Key, Row, Timestamp, Update};

#[derive(Default)]
pub(super) struct Tables {
    scopes: HashMap<Key, StoredScope>,
    /// The scopes at or below each key. `None` stands above every root.
    subtrees: MultiMap<Option<Key>, Key>,
    indexes: RowIndexes,
}

impl Tables {
    pub(super) fn scope(&self, key: Key) -> Option<&StoredScope> {
        self.scopes.get(&key)
    }

    pub(super) fn within(
        &self,
        top: Option<Key>,
        after: Option<Key>,
    ) -> impl Iterator<Item = &StoredScope> {
        let range = (after.map_or(Unbounded, Excluded), Unbounded);
        let keys = self.subtrees.range(&top, range);
        keys.map(|key| &self.scopes[key])
    }

    pub(super) fn expired(&self, now: Timestamp) -> impl Iterator<Item = (Address, RecordId)> {
        let due = self.indexes.expiries.iter().take_while(move |(expiry, _)| *expiry <= now);
        due.map(|(_, row_key)| self.locate(row_key))
    }

    pub(super) fn copies(&self, key: Key) -> impl Iterator<Item = (Address, RecordId)> {
        self.indexes.origins.range(&key, ..).map(|row_key| self.locate(row_key))
    }

    fn locate(&self, (scope, id): &RowKey) -> (Address, RecordId) {
        (self.scopes[scope].address.clone(), id.clone())
    }

    pub(super) fn apply(&mut self, update: Update) {
        let key = update.scope.key();
        if !self.scopes.contains_key(&key) {
            subtree_roots(&update.scope).for_each(|top| self.subtrees.insert(top, key));
        }
        let new_scope = || StoredScope::new(update.scope.clone(), update.head);
        let scope = self.scopes.entry(key).or_insert_with(new_scope);
        for row in update.delete.iter().filter_map(|id| scope.rows.get(id)) {
            self.indexes.remove(key, row);
        }
        update.insert.iter().for_each(|row| self.indexes.insert(key, row));
        scope.apply(update);
    }

    pub(super) fn clear(&mut self, key: Key) {
        if let Some(scope) = self.scopes.remove(&key) {
            subtree_roots(&scope.address).for_each(|top| self.subtrees.remove(&top, &key));
            scope.rows.after(0).for_each(|row| self.indexes.remove(key, row));
        }
    }

    pub(super) fn clear_logs(&mut self) {
        self.scopes.values_mut().for_each(StoredScope::clear_log);
    }
}

fn subtree_roots(scope: &Address) -> impl Iterator<Item = Option<Key>> {
    scope.lineage().iter().copied().map(Some).chain([None])
}

/// A row's scope and id.
type RowKey = (Key, RecordId);

#[derive(Default)]
struct RowIndexes {
    expiries: BTreeSet<(Timestamp, RowKey)>,
    origins: MultiMap<Key, RowKey>,
}

impl RowIndexes {
    fn insert(&mut self, scope: Key, row: &Row) {
        if let Some(expiry) = row.expires_at {
            self.expiries.insert((expiry, (scope, row.id.clone())));
        }
        for key in row.origin.iter().flat_map(|origin| origin.keys()) {
            self.origins.insert(key, (scope, row.id.clone()));
        }
    }

    fn remove(&mut self, scope: Key, row: &Row) {
        let row_key = (scope, row.id.clone());
        for key in row.origin.iter().flat_map(|origin| origin.keys()) {
            self.origins.remove(&key, &row_key);
        }
        if let Some(expiry) = row.expires_at {
            self.expiries.remove(&(expiry, row_key));
        }
    }
}
