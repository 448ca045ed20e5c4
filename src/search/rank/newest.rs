//! Memories in order of time, with no query.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::ops::Range;

use foldhash::HashSet;

use super::{Hit, Visible};
use crate::store::backend::Timestamp;

/// The first `limit` facts: the nearest scope's first, and within a scope the newest.
pub(crate) fn newest<'a>(nearest_first: &[Visible<'a>], limit: usize) -> Vec<Hit<'a>> {
    let facts = |&(index, distance): &Visible<'a>| {
        index.facts().map(move |entry| Hit { entry, distance, score: None })
    };
    distinct(nearest_first.iter().flat_map(facts), limit)
}

/// The newest `limit` memories that were recorded in `range` and that `accept` accepts.
pub(crate) fn newest_between<'a>(
    visible: &[Visible<'a>],
    range: &Range<Timestamp>,
    limit: usize,
    accept: impl Fn(Hit<'a>) -> bool,
) -> Vec<Hit<'a>> {
    let mut by_age = Vec::new();
    for (ordinal, (index, _)) in visible.iter().enumerate() {
        index.features.iter().enumerate().for_each(|(slot, features)| {
            if let Some(features) = features
                && range.contains(&features.recorded_at)
            {
                by_age.push((features.recorded_at, ordinal as u32, slot as u32));
            }
        });
    }
    // Only the newest few are wanted, so a heap does less work than a sort.
    let mut by_age = BinaryHeap::from(by_age);
    // A slot number must not break a tie. So all the memories of one instant are popped together,
    // and sorted by their scope and their order of writing.
    let next_instant = || {
        let &(instant, ..) = by_age.peek()?;
        let mut hits = Vec::new();
        while let Some(newest) = by_age.peek_mut().filter(|newest| newest.0 == instant) {
            let (_, ordinal, slot) = PeekMut::pop(newest);
            let (index, distance) = visible[ordinal as usize];
            if let Some(entry) = index.entry(slot as usize) {
                hits.push(Hit { entry, distance, score: None });
            }
        }
        hits.sort_by_cached_key(|hit| (hit.distance, Reverse(hit.entry.position)));
        Some(hits)
    };
    distinct(std::iter::from_fn(next_instant).flatten().filter(|&hit| accept(hit)), limit)
}

/// The first hit with each text.
fn distinct<'a>(hits: impl Iterator<Item = Hit<'a>>, limit: usize) -> Vec<Hit<'a>> {
    let mut seen = HashSet::default();
    hits.filter(|hit| seen.insert(hit.entry.fingerprint)).take(limit).collect()
}
