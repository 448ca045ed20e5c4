//! The rows of one scope, indexed in every way that they are asked for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::convert::Infallible;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use super::multimap::MultiMap;
use crate::kind::MemoryKind;
use crate::store::RecordId;
use crate::store::backend::{Detail, Episode, Key, Range, Row, Scan, Scanned, Selection};

#[derive(Default)]
pub(super) struct Rows {
    by_position: BTreeMap<u64, Row>,
    positions: HashMap<RecordId, u64>,
    /// The positions of the rows that have each tag.
    tagged: MultiMap<Tag, u64>,
    /// The `(order, position)` of each row of each episode.
    episodes: MultiMap<Episode, (u64, u64)>,
}

/// Something that several rows may have in common.
#[derive(PartialEq, Eq, Hash)]
enum Tag {
    Kind(MemoryKind),
    Digest(Key),
    Topic(Arc<str>),
}

fn tags(row: &Row) -> impl Iterator<Item = Tag> {
    let (digest, topic) = match &row.detail {
        Detail::Fact { digest, topic } => (digest.map(Tag::Digest), topic.clone().map(Tag::Topic)),
        Detail::Message { .. } | Detail::Part { .. } => (None, None),
    };
    [Some(Tag::Kind(row.detail.kind())), digest, topic].into_iter().flatten()
}

impl Rows {
    pub(super) fn insert(&mut self, row: Row) {
        tags(&row).for_each(|tag| self.tagged.insert(tag, row.position));
        if let Some((episode, order)) = row.detail.episode().zip(row.detail.order()) {
            self.episodes.insert(episode, (order, row.position));
        }
        self.positions.insert(row.id.clone(), row.position);
        self.by_position.insert(row.position, row);
    }

    pub(super) fn remove(&mut self, id: &RecordId) {
        let Some(row) = self.positions.remove(id).and_then(|at| self.by_position.remove(&at))
        else {
            return;
        };
        tags(&row).for_each(|tag| self.tagged.remove(&tag, &row.position));
        if let Some((episode, order)) = row.detail.episode().zip(row.detail.order()) {
            self.episodes.remove(&episode, &(order, row.position));
        }
    }

    pub(super) fn get(&self, id: &RecordId) -> Option<&Row> {
        self.by_position.get(self.positions.get(id)?)
    }

    pub(super) fn after(&self, position: u64) -> impl Iterator<Item = &Row> {
        self.by_position.range((Excluded(position), Unbounded)).map(|(_, row)| row)
    }

    pub(super) fn scan(&self, scan: &Scan) -> Scanned {
        let positions: Box<dyn Iterator<Item = u64>> = match &scan.range {
            Range::Written { after, kind: None } => {
                Box::new(self.after(*after).map(|row| row.position))
            }
            Range::Written { after, kind: Some(kind) } => Box::new(
                self.tagged.range(&Tag::Kind(*kind), (Excluded(*after), Unbounded)).copied(),
            ),
            Range::Named { ids, after } => {
                Box::new(self.named(ids).into_iter().filter(move |position| position > after))
            }
            Range::Latest { episode, before } => {
                let orders = self.episodes.range(episode, ..(before.unwrap_or(u64::MAX), 0));
                Box::new(orders.rev().map(|&(_, position)| position))
            }
        };
        let Ok(page) =
            scan.page(positions.map(|at| Ok::<_, Infallible>(self.by_position[&at].clone())));
        page
    }

    pub(super) fn select(&self, selection: &Selection) -> Vec<&Row> {
        let mut positions = self.named(&selection.ids);
        let digests = selection.digests.iter().copied().map(Tag::Digest);
        for tag in digests.chain(selection.topic.clone().map(Tag::Topic)) {
            positions.extend(self.tagged.range(&tag, ..));
        }
        if let Some(episode) = &selection.contents {
            positions.extend(self.episodes.range(episode, ..).map(|(_, position)| position));
        }
        positions.iter().map(|position| &self.by_position[position]).collect()
    }

    fn named(&self, ids: &[RecordId]) -> BTreeSet<u64> {
        ids.iter().filter_map(|id| self.positions.get(id)).copied().collect()
    }
}
