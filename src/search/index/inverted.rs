//! Which memories have which terms: a log-structured stack of segments.

use std::sync::Arc;

use super::episodes::Neighbourhood;
use super::impacts::Impacts;
use super::segment::{Posting, Segment};
use super::{Map, SharedVec, map_bytes};
use crate::search::text::{Term, Vocabulary};

/// Each segment is over this many times as large as the next. So there are few segments, and a
/// posting is copied a logarithmic number of times as the index grows.
const MERGE_FACTOR: usize = 4;

#[derive(Clone, Default)]
pub(in crate::search) struct InvertedIndex {
    /// By ascending slots, and so by descending size.
    segments: Vec<Arc<Segment>>,
    /// How many of each term's postings are those of removed memories. Segments never change, so
    /// those stay until the index is rebuilt.
    removed: Map<Term, u32>,
}

impl InvertedIndex {
    /// The parts of a term's posting list, by ascending slot. It includes removed memories.
    pub(in crate::search) fn postings(&self, term: Term) -> impl Iterator<Item = &[Posting]> {
        self.segments.iter().map(move |segment| segment.get(term)).filter(|list| !list.is_empty())
    }

    /// How many live memories have `term`.
    pub(in crate::search) fn doc_freq(&self, term: Term) -> usize {
        self.postings(term).map(<[_]>::len).sum::<usize>() - self.removed(term)
    }

    /// How many of the postings of `term` are those of removed memories.
    pub(in crate::search) fn removed(&self, term: Term) -> usize {
        self.removed.get(&term).map_or(0, |&count| count as usize)
    }

    /// The impacts of each part of a term's posting list.
    pub(in crate::search) fn impacts(
        &self,
        term: Term,
        neighbourhoods: &SharedVec<Neighbourhood>,
    ) -> impl Iterator<Item = Impacts> {
        self.segments.iter().map(move |segment| segment.impacts(term, neighbourhoods))
    }

    /// Brings what a look-up of `terms` will read into the processor's cache.
    pub(in crate::search) fn prefetch(&self, terms: impl Iterator<Item = Term> + Clone) {
        self.segments.iter().for_each(|segment| segment.prefetch(terms.clone()));
    }

    /// One for each segment. They may repeat a word, or have one that no live memory has.
    pub(in crate::search) fn vocabularies(&self) -> impl Iterator<Item = &Vocabulary> {
        self.segments.iter().map(|segment| &segment.vocabulary)
    }

    /// Adds a segment whose slots come after all others. `neighbourhoods` must have those slots.
    pub(super) fn add(&mut self, mut segment: Segment, neighbourhoods: &SharedVec<Neighbourhood>) {
        while let Some(last) = self.segments.pop_if(|last| should_merge(last, segment.len())) {
            segment = last.merge(&segment);
        }
        segment.store_impacts(neighbourhoods);
        self.segments.push(Arc::new(segment));
    }

    /// How many postings [`add`](Self::add) would copy, given a segment of `postings`.
    pub(super) fn merge_cost(&self, mut postings: usize) -> usize {
        for segment in self.segments.iter().rev() {
            if !should_merge(segment, postings) {
                break;
            }
            postings += segment.len();
        }
        postings
    }

    /// Takes the memories that `segment` was built from out of the document frequencies.
    pub(super) fn remove(&mut self, segment: &Segment) {
        for (term, postings) in segment.iter() {
            *self.removed.get_or_default_cow(term) += postings.len() as u32;
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.bytes()).sum::<usize>()
            + map_bytes(&self.removed)
    }
}

fn should_merge(earlier: &Segment, later_postings: usize) -> bool {
    earlier.len() <= MERGE_FACTOR * later_postings
}
