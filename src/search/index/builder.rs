//! Inverts texts into a segment.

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
    /// By term number: the length of `postings` just after its latest posting was added.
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
                if *latest > first_posting {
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
            let number = *self.numbers.entry(leading).or_insert_with(|| {
                self.terms.push(leading);
                offset(self.terms.len() - 1)
            });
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

        let (mut cursors, mut end) = (vec![0; counts.len()], 0);
        let with_end = |(term, number): (Term, u32)| {
            cursors[number as usize] = end;
            end += counts[number as usize];
            (term, end)
        };
        let terms = sorted.into_iter().map(with_end).collect();

        let mut postings = vec![Posting::default(); self.postings.len()];
        for (number, posting) in self.postings {
            let cursor = &mut cursors[number as usize];
            postings[*cursor as usize] = posting;
            *cursor += 1;
        }
        Segment::new(terms, postings, self.vocabulary)
    }

    fn analyse(&mut self, chunk: &'a str) -> Range<u32> {
        let analyse = || {
            let start = offset(self.tokens.len());
            self.tokenizer.tokenize(chunk, |word, kind| {
                let term = Term::of(word);
                let number = self.numbers.entry(term).or_insert_with(|| {
                    self.terms.push(term);
                    self.vocabulary.push(word);
                    offset(self.terms.len() - 1)
                });
                self.tokens.push((*number, kind));
            });
            self.latest.resize(self.terms.len(), 0);
            start..offset(self.tokens.len())
        };
        self.analysed.entry(chunk).or_insert_with(analyse).clone()
    }
}
