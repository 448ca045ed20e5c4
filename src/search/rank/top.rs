//! A top-k collector: the best hits so far, with one for each text.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Accept, Hit};
use crate::search::text::Term;

pub(super) struct TopK<'a, 'f> {
    /// Best first.
    hits: BTreeSet<Ranked<'a>>,
    /// The same hits, by the fingerprint of their text.
    by_text: HashMap<Term, Ranked<'a>>,
    limit: usize,
    accept: Accept<'a, 'f>,
    threshold: f32,
}

impl<'a, 'f> TopK<'a, 'f> {
    pub(super) fn new(limit: usize, accept: Accept<'a, 'f>) -> Self {
        let by_text = HashMap::with_capacity_and_hasher(limit.min(64) + 1, Default::default());
        Self { hits: BTreeSet::new(), by_text, limit, accept, threshold: 0.0 }
    }

    pub(super) fn limit(&self) -> usize {
        self.limit
    }

    /// No hit with a lower score can get in.
    pub(super) fn threshold(&self) -> f32 {
        self.threshold
    }

    pub(super) fn offer(&mut self, hit: Hit<'a>) {
        let (ranked, text) = (Ranked(hit), hit.entry.fingerprint);
        // It has to beat a copy of its text, or else the worst hit if there is no room.
        let rival = match self.by_text.get(&text) {
            Some(&copy) => Some(copy),
            None if self.hits.len() == self.limit => self.hits.last().copied(),
            None => None,
        };
        // `accept` may run the application's filter, so it is asked last.
        if rival.is_some_and(|rival| rival <= ranked) || !(self.accept)(hit) {
            return;
        }
        if let Some(rival) = rival {
            self.hits.remove(&rival);
            self.by_text.remove(&rival.0.entry.fingerprint);
        }
        self.hits.insert(ranked);
        self.by_text.insert(text, ranked);
        if self.hits.len() == self.limit {
            self.threshold = self.hits.last().and_then(|worst| worst.0.score).unwrap_or(0.0);
        }
    }

    /// Best first.
    pub(super) fn into_hits(self) -> Vec<Hit<'a>> {
        self.hits.into_iter().map(|ranked| ranked.0).collect()
    }
}

/// Orders the better hit first: by score, then the nearer, then the newer, then by text. Ids are
/// random, so they would order the same memories differently in another store.
#[derive(Clone, Copy)]
pub(super) struct Ranked<'a>(pub(super) Hit<'a>);

impl Ord for Ranked<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        // Scores are positive, and positive floats are ordered as their bits are.
        let rank = |hit: Hit<'_>| (Reverse(hit.score.map(f32::to_bits)), hit.distance);
        let (ours, theirs) = (self.0.entry, other.0.entry);
        if std::ptr::eq(ours, theirs) {
            return Ordering::Equal;
        }
        rank(self.0)
            .cmp(&rank(other.0))
            .then_with(|| theirs.recorded_at.cmp(&ours.recorded_at))
            .then_with(|| ours.text.cmp(&theirs.text))
    }
}

impl PartialOrd for Ranked<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked<'_> {}
