//! The best memories for a query, among the indexes of a scope and its ancestors.
//!
//! A ranking has three steps. [`signals`] reads the query and weighs its parts by the statistics of
//! all visible memories. An [`accumulator`] adds up the points of one index's memories. [`select`]
//! offers those that may be among the best to a [`top`] list.
//!
//! A memory is found by a keyword, by its vector, or by its date if the query is a date alone. The
//! other signals order what those have found.
//!
//! # Terms
//!
//! - A memory's *points* are the sum of what it earns from keywords, meaning and the date. It is
//!   *found* if they are above 0.
//! - Its *score* is its points plus bonuses for its episode and for qualifiers, times the factors
//!   for its speaker, age and scope.
//! - A keyword *spreads* if it also counts for the followers and the episode of a memory that has
//!   it. All but frequent keywords do.
//! - An index's `ordinal` is its place in the list of visible indexes. Its `distance` is how many
//!   levels above the recalling scope it is.

mod accumulator;
mod expansion;
mod keywords;
mod matches;
mod meaning;
mod newest;
mod select;
mod signals;
mod timing;
mod top;
mod weights;

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;
pub(crate) use meaning::Meaning;
pub(crate) use newest::{newest, newest_between};
use signals::Signals;
use top::{Ranked, TopK};

use super::calendar::Clock;
use super::cpu::prefetch;
use super::index::{Index, Indexed};
use crate::kind::MemoryKind;

/// An index, and how many levels above the recalling scope it is.
type Visible<'a> = (&'a Index, usize);

/// Whether a hit may be recalled.
type Accept<'a, 'f> = &'f dyn Fn(Hit<'a>) -> bool;

/// A memory that was found.
#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub(crate) entry: &'a Indexed,
    pub(crate) distance: usize,
    pub(crate) score: Option<f32>,
}

pub(crate) struct Search<'q> {
    pub(crate) text: &'q str,
    pub(crate) meaning: Option<Meaning>,
    pub(crate) clock: Clock,
    pub(crate) limit: usize,
    /// Whether a filter may reject most memories. It could then reject a whole shortlist of vectors,
    /// so all vectors are compared.
    pub(crate) is_selective: bool,
}

impl Search<'_> {
    /// The best of the memories that `accept` accepts, best first, with one for each text. The
    /// others still count in every statistic. `visible` is nearest first.
    pub(crate) fn run<'a>(&self, visible: &[Visible<'a>], accept: Accept<'a, '_>) -> Vec<Hit<'a>> {
        let exact = self.is_selective || self.limit > meaning::SHORTLIST / 10;
        self.rank(visible, accept, exact)
    }

    fn rank<'a>(
        &self,
        visible: &[Visible<'a>],
        accept: Accept<'a, '_>,
        exact: bool,
    ) -> Vec<Hit<'a>> {
        if self.limit == 0 {
            return Vec::new();
        }
        let Some(signals) = Signals::new(self, visible, exact) else { return Vec::new() };
        let mut hits = best(None, self.limit, visible, &signals, accept);
        // A shortlist of vectors gives too few hits if it is mostly copies of a few texts. The
        // ranking is then repeated with all vectors.
        let is_shortlist =
            signals.meaning.as_ref().is_some_and(|(found, _)| found.is_full_shortlist());
        if is_shortlist && hits.len() < self.limit {
            return self.rank(visible, accept, true);
        }
        if hits.len() == self.limit {
            make_room_beside_messages(&mut hits, visible, &signals, accept);
        }
        // The caller clones these `Arc`s. A clone is an atomic increment, and the cache misses of
        // atomic operations do not overlap. Those of plain reads do, so read the counts first.
        prefetch(hits.iter().map(|Hit { entry, .. }| {
            let episode = entry.episode.as_ref().map(Arc::strong_count);
            (Arc::strong_count(&entry.text), entry.id.bytes().next(), episode)
        }));
        hits.into_iter().map(|hit| newest_copy(hit, visible, &signals, accept)).collect()
    }
}

/// The best `limit` accepted memories, of one `kind` or of any.
fn best<'a>(
    kind: Option<MemoryKind>,
    limit: usize,
    visible: &[Visible<'a>],
    signals: &Signals<'a>,
    accept: Accept<'a, '_>,
) -> Vec<Hit<'a>> {
    let accept = |hit: Hit<'a>| kind.is_none_or(|kind| hit.entry.kind == kind) && accept(hit);
    let mut top = TopK::new(limit, &accept);
    for (ordinal, &(index, distance)) in visible.iter().enumerate() {
        match kind {
            Some(kind) if index.count(kind) == 0 => {}
            Some(kind) if index.count(kind) < index.len() / 2 => {
                select::select_of_kind(kind, (index, distance), ordinal, signals, &mut top);
            }
            _ => select::select((index, distance), ordinal, signals, &mut top),
        }
    }
    top.into_hits()
}

/// Gives the places of the worst messages in a full list of `hits` to the best parts and facts,
/// until each of those kinds has its share.
///
/// Nothing matches a question as well as the same question asked before. Without this, old
/// conversations would push out the document that has the current answer.
fn make_room_beside_messages<'a>(
    hits: &mut [Hit<'a>],
    visible: &[Visible<'a>],
    signals: &Signals<'a>,
    accept: Accept<'a, '_>,
) {
    let places = weights::reserved_places(hits.len());
    for kind in [MemoryKind::Part, MemoryKind::Fact] {
        let count = |kind| hits.iter().filter(|hit| hit.entry.kind == kind).count();
        // Messages keep as many places as each other kind is given.
        let spare = count(MemoryKind::Message).saturating_sub(places);
        let wanted = places.saturating_sub(count(kind)).min(spare);
        if wanted > 0 {
            let shown: HashSet<_> = hits.iter().map(|hit| hit.entry.fingerprint).collect();
            let is_new = |hit: Hit<'a>| !shown.contains(&hit.entry.fingerprint) && accept(hit);
            let worst_messages =
                hits.iter_mut().rev().filter(|hit| hit.entry.kind == MemoryKind::Message);
            for (place, hit) in
                worst_messages.zip(best(Some(kind), wanted, visible, signals, &is_new))
            {
                *place = hit;
            }
            hits.sort_by_key(|&hit| Ranked(hit));
        }
    }
}

/// Of the accepted memories with the same text as `best`, the newest, which takes over its score.
/// If the query names a time, a copy from that time is preferred to a newer one.
fn newest_copy<'a>(
    best: Hit<'a>,
    visible: &[Visible<'a>],
    signals: &Signals<'_>,
    accept: Accept<'a, '_>,
) -> Hit<'a> {
    let newness = |hit: &Hit<'_>| {
        let time = hit.entry.recorded_at;
        (signals.timing.includes(time), time, Reverse(hit.distance), hit.entry.position)
    };
    let may_have_another = |&&(index, distance): &&Visible<'_>| {
        distance != best.distance || index.may_repeat(best.entry.fingerprint)
    };
    let copies = visible.iter().filter(may_have_another).flat_map(|&(index, distance)| {
        index.copies(best.entry.fingerprint).map(move |entry| Hit { entry, distance, ..best })
    });
    let mut newer: Vec<_> = copies.filter(|copy| newness(copy) > newness(&best)).collect();
    newer.sort_unstable_by_key(newness);
    newer.into_iter().rfind(|&copy| accept(copy)).unwrap_or(best)
}
