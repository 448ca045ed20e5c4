//! The container behind the secondary indexes.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::ops::RangeBounds;

/// An ordered group of members for each key. It keeps no empty group.
pub(super) struct MultiMap<K, T>(HashMap<K, BTreeSet<T>>);

impl<K, T> Default for MultiMap<K, T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, T: Ord> MultiMap<K, T> {
    pub(super) fn insert(&mut self, key: K, member: T) {
        self.0.entry(key).or_default().insert(member);
    }

    pub(super) fn remove(&mut self, key: &K, member: &T) {
        let Some(group) = self.0.get_mut(key) else { return };
        group.remove(member);
        if group.is_empty() {
            self.0.remove(key);
        }
    }

    /// The members of one group that are within `range`, in order.
    pub(super) fn range<R: RangeBounds<T>>(
        &self,
        key: &K,
        range: R,
    ) -> impl DoubleEndedIterator<Item = &T> + use<'_, K, T, R> {
        self.0.get(key).map(|group| group.range(range)).into_iter().flatten()
    }
}
