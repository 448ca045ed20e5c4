//! Memories in order of time, with no query.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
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
    for (level, (index, _)) in visible.iter().enumerate() {
        for (slot, features) in index.features.iter().enumerate() {
            if features.is_some_and(|features| range.contains(&features.recorded_at))
                && let Some(entry) = index.entry(slot)
            {
                by_age.push((entry.recorded_at, Reverse(level), entry.position, slot));
            }
        }
    }
    let mut by_age = BinaryHeap::from(by_age);
    let hits = std::iter::from_fn(|| by_age.pop()).filter_map(|(_, Reverse(level), _, slot)| {
        let (index, distance) = visible[level];
        Some(Hit { entry: index.entry(slot)?, distance, score: None })
    });
    distinct(hits.filter(|&hit| accept(hit)), limit)
}

/// The first hit with each text.
fn distinct<'a>(hits: impl Iterator<Item = Hit<'a>>, limit: usize) -> Vec<Hit<'a>> {
    let mut seen = HashSet::default();
    hits.filter(|hit| seen.insert(hit.entry.fingerprint)).take(limit).collect()
}
