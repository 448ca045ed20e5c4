//! An immutable inverted index of a run of slots.

use super::SharedVec;
use super::episodes::Neighbourhood;
use super::impacts::Impacts;
use crate::search::cpu::prefetch;
use crate::search::text::{Term, Vocabulary};

/// A posting list longer than this has its impacts stored. A shorter one is quick to read.
const LONG_LIST: usize = 128;

/// One entry of a term's posting list: a memory's slot in the high 28 bits, and the term's frequency
/// in that memory in the low 4.
#[derive(Clone, Copy, Default)]
pub(in crate::search) struct Posting(u32);

impl Posting {
    /// Higher frequencies are capped. BM25 saturates, so they would add little to a score.
    pub(super) const MAX_FREQUENCY: u32 = 0b1111;
    const SLOT_SHIFT: u32 = 4;

    pub(in crate::search) fn new(slot: usize, frequency: u32) -> Self {
        // An index this large would take over 60 GB.
        let slot =
            u32::try_from(slot << Self::SLOT_SHIFT).expect("a scope has under 2^28 memories");
        Self(slot | frequency.min(Self::MAX_FREQUENCY))
    }

    pub(in crate::search) fn slot(self) -> usize {
        (self.0 >> Self::SLOT_SHIFT) as usize
    }

    pub(in crate::search) fn frequency(self) -> u32 {
        self.0 & Self::MAX_FREQUENCY
    }
}

/// For each term, its posting list by ascending slot.
pub(super) struct Segment {
    /// The term dictionary: ascending terms, each with the place in `postings` where its list ends.
    terms: Box<[(Term, u32)]>,
    /// Where each bucket starts in `terms`. Terms are hashes, so buckets by their leading bits are
    /// evenly filled, and finding one takes two reads where a binary search would take ten or more.
    buckets: Box<[u32]>,
    postings: Box<[Posting]>,
    /// Of the long lists, by ascending term.
    impacts: Box<[(Term, Impacts)]>,
    /// The spellings of the terms that are words.
    pub(super) vocabulary: Vocabulary,
}

impl Segment {
    pub(super) fn new(
        terms: Vec<(Term, u32)>,
        postings: Vec<Posting>,
        mut vocabulary: Vocabulary,
    ) -> Self {
        // About four terms to a bucket. Prefix sums turn the buckets' sizes into their starts.
        let count = terms.len() / 4 + 1;
        let mut buckets = vec![0; count + 1];
        for (term, _) in &terms {
            buckets[term.bucket(count) + 1] += 1;
        }
        for bucket in 0..count {
            buckets[bucket + 1] += buckets[bucket];
        }
        vocabulary.shrink_to_fit();
        Self {
            terms: terms.into(),
            buckets: buckets.into(),
            postings: postings.into(),
            impacts: Box::default(),
            vocabulary,
        }
    }

    /// A segment with no vocabulary.
    pub(super) fn of_postings(mut postings: Vec<(Term, Posting)>) -> Self {
        postings.sort_unstable_by_key(|&(term, posting)| (term, posting.slot()));
        let (mut terms, mut end) = (Vec::with_capacity(postings.len()), 0);
        for list in postings.chunk_by(|(a, _), (b, _)| a == b) {
            end += list.len();
            terms.push((list[0].0, offset(end)));
        }
        Self::new(
            terms,
            postings.iter().map(|&(_, posting)| posting).collect(),
            Vocabulary::default(),
        )
    }

    /// A two-way merge of the term dictionaries. Every slot of `later` must come after every slot of
    /// this segment, so that appending its posting lists to ours keeps them sorted.
    pub(super) fn merge(&self, later: &Self) -> Self {
        let mut terms = Vec::with_capacity(self.terms.len() + later.terms.len());
        let mut postings = Vec::with_capacity(self.len() + later.len());
        let (mut ours, mut theirs) = (self.iter().peekable(), later.iter().peekable());
        while let Some(term) =
            [ours.peek(), theirs.peek()].iter().flatten().map(|list| list.0).min()
        {
            for side in [&mut ours, &mut theirs] {
                if let Some((_, list)) = side.next_if(|list| list.0 == term) {
                    postings.extend_from_slice(list);
                }
            }
            terms.push((term, offset(postings.len())));
        }
        let mut vocabulary = self.vocabulary.clone();
        let is_new = |word: &&str| self.get(Term::of(word)).is_empty();
        later.vocabulary.iter().filter(is_new).for_each(|word| vocabulary.push(word));
        Self::new(terms, postings, vocabulary)
    }

    pub(super) fn get(&self, term: Term) -> &[Posting] {
        let bucket = term.bucket(self.buckets.len() - 1);
        let mut places = self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize;
        places.find(|&at| self.terms[at].0 == term).map_or(&[], |at| self.list(at))
    }

    pub(super) fn store_impacts(&mut self, neighbourhoods: &SharedVec<Neighbourhood>) {
        let long = self.iter().filter(|(_, list)| list.len() > LONG_LIST);
        self.impacts = long.map(|(term, list)| (term, Impacts::of(list, neighbourhoods))).collect();
    }

    pub(super) fn impacts(&self, term: Term, neighbourhoods: &SharedVec<Neighbourhood>) -> Impacts {
        match self.impacts.binary_search_by_key(&term, |&(term, _)| term) {
            Ok(at) => self.impacts[at].1,
            Err(_) => Impacts::of(self.get(term), neighbourhoods),
        }
    }

    /// Brings what a look-up of `terms` will read into the processor's cache.
    ///
    /// A look-up reads a bucket, then the dictionary, then the postings, and each read needs the one
    /// before. So each step is done for all the terms together. The last step only lands near the
    /// wanted list: it reads the end of the bucket's first one.
    pub(super) fn prefetch(&self, terms: impl Iterator<Item = Term> + Clone) {
        let starts = terms.map(|term| self.buckets[term.bucket(self.buckets.len() - 1)] as usize);
        prefetch(starts.clone());
        let ends = starts.filter_map(|start| Some(self.terms.get(start)?.1 as usize));
        prefetch(ends.clone());
        prefetch(ends.map(|end| self.postings[end - 1]));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Term, &[Posting])> {
        (0..self.terms.len()).map(|at| (self.terms[at].0, self.list(at)))
    }

    /// How many postings it has.
    pub(super) fn len(&self) -> usize {
        self.postings.len()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.terms)
            + size_of_val(&*self.buckets)
            + size_of_val(&*self.postings)
            + size_of_val(&*self.impacts)
            + self.vocabulary.bytes()
    }

    fn list(&self, at: usize) -> &[Posting] {
        let start = at.checked_sub(1).map_or(0, |before| self.terms[before].1);
        &self.postings[start as usize..self.terms[at].1 as usize]
    }
}

pub(super) fn offset(length: usize) -> u32 {
    u32::try_from(length).expect("a scope has under 2^32 words")
}
