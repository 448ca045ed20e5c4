//! Impacts, as Lucene calls them: the pairs of term frequency and text length that can score highest
//! in a posting list.
//!
//! MaxScore needs an upper bound on a list's scores. A score cannot be stored, because it depends on
//! the statistics of all visible indexes. But BM25 always favours the shorter of two texts with the
//! same frequency, so the bound can be computed from these few pairs when a query arrives.

use super::episodes::Neighbourhood;
use super::{Posting, SharedVec};

/// For each frequency, the length of the shortest text that has the term so often.
#[derive(Clone, Copy)]
pub(in crate::search) struct Impacts([Option<u16>; Posting::MAX_FREQUENCY as usize + 1]);

impl Impacts {
    pub(in crate::search) fn of(
        postings: &[Posting],
        neighbourhoods: &SharedVec<Neighbourhood>,
    ) -> Self {
        let mut impacts = Self([None; _]);
        for posting in postings {
            let length = neighbourhoods[posting.slot()].length;
            let shortest = &mut impacts.0[posting.frequency() as usize];
            *shortest = Some(shortest.map_or(length, |shortest| shortest.min(length)));
        }
        impacts
    }

    /// Each `(frequency, length)` pair. No posting scores higher than the best of these.
    pub(in crate::search) fn iter(self) -> impl Iterator<Item = (u32, u16)> {
        (0..).zip(self.0).filter_map(|(frequency, length)| Some((frequency, length?)))
    }
}
