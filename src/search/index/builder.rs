//! Inverts texts into a segment.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;

use super::segment::{Posting, Segment, offset};
use crate::search::Language;
use crate::search::text::{Term, TokenKind, Tokenizer, Vocabulary, chunks};

/// What ranking needs of a text as a whole.
#[derive(Clone, Copy, Default)]
pub(super) struct Outline {
    /// In words.
    pub(super) length: u16,
    pub(super) first_word: Option<Term>,
}

/// Collects postings in the order of reading. Terms are numbered as they are first met.
pub(super) struct SegmentBuilder<'a> {
    tokenizer: Tokenizer,
    /// Where each chunk's tokens are in `tokens`. Most chunks are repeats, and a look-up is ten
    /// times as quick as stemming.
    analysed: HashMap<&'a str, Range<u32>>,
    /// Term numbers, with their kinds.
    tokens: Vec<(u32, TokenKind)>,
    numbers: HashMap<Term, u32>,
    /// By term number.
    terms: Vec<Term>,
    /// By term number: 1 more than the place of its latest posting in `postings`, or 0 if it has none.
    latest: Vec<u32>,
    /// Each with its term number.
    postings: Vec<(u32, Posting)>,
    vocabulary: Vocabulary,
}

impl<'a> SegmentBuilder<'a> {
    pub(super) fn new(language: Language) -> Self {
        Self {
            tokenizer: Tokenizer::new(language),
            analysed: HashMap::default(),
            tokens: Vec::new(),
            numbers: HashMap::default(),
            terms: Vec::new(),
            latest: Vec::new(),
            postings: Vec::new(),
            vocabulary: Vocabulary::default(),
        }
    }

    /// Adds the terms of `text`, and its first word once more as a [leading](Term::leading) term.
    /// Slots must ascend from call to call.
    pub(super) fn add(&mut self, slot: usize, text: &'a str) -> Outline {
        let first_posting = offset(self.postings.len());
        let mut outline = Outline::default();
        for chunk in chunks(text) {
            let Range { start, end } = self.analyse(chunk);
            for &(number, kind) in &self.tokens[start as usize..end as usize] {
                let latest = &mut self.latest[number as usize];
                let is_repeat_in_this_text = *latest > first_posting;
                if is_repeat_in_this_text {
                    let (_, posting) = &mut self.postings[*latest as usize - 1];
                    *posting = Posting::new(slot, posting.frequency() + 1);
                } else {
                    self.postings.push((number, Posting::new(slot, 1)));
                    *latest = offset(self.postings.len());
                }
                if kind == TokenKind::Word {
                    outline.first_word.get_or_insert_with(|| self.terms[number as usize]);
                    outline.length = outline.length.saturating_add(1);
                }
            }
        }
        if let Some(leading) = outline.first_word.map(Term::leading) {
            let next_number = offset(self.terms.len());
            let number = *self.numbers.entry(leading).or_insert(next_number);
            if number == next_number {
                self.terms.push(leading);
            }
            self.postings.push((number, Posting::new(slot, 1)));
        }
        outline
    }

    /// Groups the postings by term with a counting sort, which keeps each list in order.
    pub(super) fn build(self) -> Segment {
        let mut counts = vec![0_u32; self.terms.len()];
        for &(number, _) in &self.postings {
            counts[number as usize] += 1;
        }
        let mut sorted: Vec<_> = self.terms.into_iter().zip(0_u32..).collect();
        sorted.sort_unstable_by_key(|&(term, _)| term);

        // By term number: where its next posting goes.
        let mut cursors = vec![0; counts.len()];
        let mut terms = Vec::with_capacity(sorted.len());
        let mut end = 0;
        for (term, number) in sorted {
            cursors[number as usize] = end;
            end += counts[number as usize];
            terms.push((term, end));
        }

        let mut postings = vec![Posting::default(); self.postings.len()];
        for (number, posting) in self.postings {
            let cursor = &mut cursors[number as usize];
            postings[*cursor as usize] = posting;
            *cursor += 1;
        }
        Segment::new(terms, postings, self.vocabulary)
    }

    /// Where the tokens of `chunk` are in `self.tokens`. It is tokenized only when it is first met.
    fn analyse(&mut self, chunk: &'a str) -> Range<u32> {
        let unseen = match self.analysed.entry(chunk) {
            Entry::Occupied(seen) => return seen.get().clone(),
            Entry::Vacant(unseen) => unseen,
        };
        let start = offset(self.tokens.len());
        self.tokenizer.tokenize(chunk, |word, kind| {
            let term = Term::of(word);
            let next_number = offset(self.terms.len());
            let number = *self.numbers.entry(term).or_insert(next_number);
            if number == next_number {
                self.terms.push(term);
                self.vocabulary.push(word);
            }
            self.tokens.push((number, kind));
        });
        self.latest.resize(self.terms.len(), 0);
        unseen.insert(start..offset(self.tokens.len())).clone()
    }
}
