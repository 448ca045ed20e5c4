//! The visible memories that have a word, any of several, or all of several.

use std::borrow::Cow;

use super::Visible;
use crate::search::index::{Impacts, Index, Posting};
use crate::search::text::Term;

/// The postings of one index, in parts, by ascending slot. Some may be those of removed memories.
pub(super) struct PostingList<'a>(Vec<Cow<'a, [Posting]>>);

impl PostingList<'_> {
    pub(super) fn parts(&self) -> impl DoubleEndedIterator<Item = &[Posting]> {
        self.0.iter().map(|part| &**part)
    }

    pub(super) fn find(&self, slot: usize) -> Option<Posting> {
        self.parts().find_map(|part| find(part, slot))
    }
}

fn find(postings: &[Posting], slot: usize) -> Option<Posting> {
    Some(postings[postings.binary_search_by_key(&slot, |posting| posting.slot()).ok()?])
}

pub(super) struct Matches<'a> {
    /// One for each visible index.
    pub(super) lists: Vec<PostingList<'a>>,
    /// How many live memories those have together.
    pub(super) doc_freq: usize,
    /// The term, if these are the lists of just one.
    term: Option<Term>,
}

impl<'a> Matches<'a> {
    pub(super) fn of(term: Term, visible: &[Visible<'a>]) -> Self {
        let mut matches =
            Self { lists: Vec::with_capacity(visible.len()), doc_freq: 0, term: Some(term) };
        for (index, _) in visible {
            let list = PostingList(index.words.postings(term).map(Cow::Borrowed).collect());
            matches.doc_freq +=
                list.parts().map(<[_]>::len).sum::<usize>() - index.words.removed(term);
            matches.lists.push(list);
        }
        matches
    }

    /// The union of the lists of `terms`, scored as one term whose frequency is the sum of theirs.
    pub(super) fn any_of(terms: &[Term], visible: &[Visible<'a>]) -> Self {
        if let [term] = *terms {
            return Self::of(term, visible);
        }
        Self::computed(visible, |index| {
            let lists = terms.iter().flat_map(|&term| index.words.postings(term));
            let mut postings: Vec<Posting> = lists.flatten().copied().collect();
            postings.sort_by_key(|posting| posting.slot());
            let sum = |same: &[Posting]| {
                Posting::new(same[0].slot(), same.iter().map(|posting| posting.frequency()).sum())
            };
            postings.chunk_by(|a, b| a.slot() == b.slot()).map(sum).collect()
        })
    }

    /// The intersection of the lists of `terms`, scored as one term with a frequency of 1. It reads
    /// the shortest list, and searches the others for each of its slots.
    pub(super) fn all_of(terms: &[Term], visible: &[Visible<'a>]) -> Self {
        Self::computed(visible, |index| {
            let rarest = terms.iter().min_by_key(|&&term| index.words.doc_freq(term));
            let postings = rarest.into_iter().flat_map(|&term| index.words.postings(term));
            let has =
                |slot, term| index.words.postings(term).any(|part| find(part, slot).is_some());
            let slots = postings.flatten().map(|posting| posting.slot());
            let slots = slots.filter(|&slot| terms.iter().all(|&term| has(slot, term)));
            slots.map(|slot| Posting::new(slot, 1)).collect()
        })
    }

    /// The impacts of each part of the list for `index`, which is at `ordinal` among the visible ones.
    pub(super) fn impacts(&self, index: &Index, ordinal: usize) -> Vec<Impacts> {
        let neighbourhoods = &index.episodes.neighbourhoods;
        match self.term {
            Some(term) => index.words.impacts(term, neighbourhoods).collect(),
            None => {
                self.lists[ordinal].parts().map(|part| Impacts::of(part, neighbourhoods)).collect()
            }
        }
    }

    fn computed(visible: &[Visible<'a>], postings: impl Fn(&Index) -> Vec<Posting>) -> Self {
        let mut matches = Self { lists: Vec::new(), doc_freq: 0, term: None };
        for &(index, _) in visible {
            let mut postings = postings(index);
            if index.has_removed() {
                postings.retain(|posting| index.entry(posting.slot()).is_some());
            }
            matches.doc_freq += postings.len();
            matches.lists.push(PostingList(vec![postings.into()]));
        }
        matches
    }
}

/// How many visible memories have `term`.
pub(super) fn doc_freq(term: Term, visible: &[Visible<'_>]) -> usize {
    visible.iter().map(|(index, _)| index.words.doc_freq(term)).sum()
}
