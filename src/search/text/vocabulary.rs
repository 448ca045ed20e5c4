//! The spellings of an index's words, and how to find those that resemble another.

use super::script::{Class, class};

/// No longer word is compared with others. A hash in hexadecimal is this long.
const LONGEST: usize = 64;

/// A list of words, with a signature of each for a quick first comparison.
#[derive(Clone, Default)]
pub(in crate::search) struct Vocabulary {
    /// The words, end to end.
    text: String,
    /// Where each ends in `text`.
    ends: Vec<u32>,
    signatures: Vec<u32>,
}

impl Vocabulary {
    /// Adds `word`, unless it is of a kind that is never compared.
    pub(in crate::search) fn push(&mut self, word: &str) {
        if is_comparable(word) {
            self.text.push_str(word);
            self.ends
                .push(u32::try_from(self.text.len()).expect("a scope has under 4 GB of words"));
            self.signatures.push(signature(word));
        }
    }

    pub(in crate::search) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|at| self.word(at))
    }

    /// The words that may resemble `spelling`: those that have most of its pairs of letters, or of
    /// whose pairs it has most.
    pub(in crate::search) fn candidates<'a>(
        &'a self,
        spelling: &Spelling,
        found: &mut Vec<&'a str>,
    ) {
        let (ours, count) = (spelling.signature, spelling.signature.count_ones());
        let is_candidate = |theirs: u32| {
            let shared = (ours & theirs).count_ones();
            (shared >= 2) & (2 * shared >= count.min(theirs.count_ones() + 1))
        };
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (at, &theirs) in self.signatures.iter().enumerate() {
                    if is_candidate(theirs) {
                        found.push(self.word(at));
                    }
                }
            },
        );
    }

    pub(in crate::search) fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.ends.shrink_to_fit();
        self.signatures.shrink_to_fit();
    }

    pub(in crate::search) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.ends) + size_of_val(&*self.signatures)
    }

    fn word(&self, at: usize) -> &str {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[at] as usize]
    }
}

/// Scripts without spaces are already matched by pairs of characters.
fn is_comparable(word: &str) -> bool {
    let is_spaced = word.starts_with(|first| class(first) == Class::Spaced);
    is_spaced && (3..=LONGEST).contains(&word.chars().take(LONGEST + 1).count())
}

/// A Bloom filter of the word's pairs of letters, with its first letter as one more. A pair has the
/// same bit in either order, so swapped letters keep more of it.
fn signature(word: &str) -> u32 {
    let pairs = std::iter::once(' ').chain(word.chars()).zip(word.chars());
    let bit = |(a, b): (char, char)| {
        let pair = u32::from(a.min(b)) << 16 ^ u32::from(a.max(b));
        1 << (pair.wrapping_mul(0x9E37_79B1) >> 27)
    };
    pairs.map(bit).fold(0, |signature, bit| signature | bit)
}

/// A word of a query, ready to be compared with many others.
pub(in crate::search) struct Spelling<'a> {
    word: &'a str,
    letters: Vec<char>,
    signature: u32,
    /// A number or a code that differs in one place is another one.
    has_digit: bool,
}

impl<'a> Spelling<'a> {
    /// `None` for a word of a kind that is never compared.
    pub(in crate::search) fn of(word: &'a str) -> Option<Self> {
        is_comparable(word).then(|| Self {
            word,
            letters: word.chars().collect(),
            signature: signature(word),
            has_digit: word.contains(char::is_numeric),
        })
    }

    /// Whether this may be a misspelling of `other`: it starts with the same letter, and is within
    /// an optimal string alignment distance of 1, or of 2 from nine letters on.
    pub(in crate::search) fn is_typo_of(&self, other: &str) -> bool {
        if self.has_digit || !other.starts_with(self.letters[0]) {
            return false;
        }
        let (ours, theirs) = (self.letters.len(), other.chars().count());
        let allowed = match ours.max(theirs) {
            ..5 => return false,
            5..9 => 1,
            9.. => 2,
        };
        ours.abs_diff(theirs) <= allowed && strsim::osa_distance(self.word, other) <= allowed
    }

    /// Whether `other` starts as this word does, like `postgresql` for `postgres`, or ends with it.
    pub(in crate::search) fn shares_an_affix(&self, other: &str) -> bool {
        let length = self.letters.len();
        let prefix = self.word.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        if self.has_digit {
            return length >= 4 && (prefix == length || other.ends_with(self.word));
        }
        let is_whole = || prefix == length || prefix == other.chars().count();
        // A short ending is more often a rhyme than a part of a compound.
        prefix >= 5 || (prefix == 4 && is_whole()) || (length >= 6 && other.ends_with(self.word))
    }

    /// How much of this word is a stem that it shares with `other`, from 0 to 1. The stem is their
    /// longest common substring, if that has four letters or is the whole of one of them.
    pub(in crate::search) fn shared_stem(&self, other: &str) -> f32 {
        if self.has_digit {
            return 0.0;
        }
        // `runs[at]` is the length of the common substring that ends before our letter `at`.
        let (mut runs, mut longest, mut theirs) = ([0; LONGEST + 1], 0, 0);
        let is_latin = self.word.is_ascii();
        for letter in other.chars() {
            theirs += 1;
            for (at, &ours) in self.letters.iter().enumerate().rev() {
                let run = if ours == letter { runs[at] + 1 } else { 0 };
                runs[at + 1] = run;
                // Or `night` would be a form of `light`. Arabic and Hebrew join prefixes to words.
                if !is_latin || run == at + 1 || run == theirs {
                    longest = longest.max(run);
                }
            }
        }
        let is_stem = longest >= 4 || (!is_latin && longest == self.letters.len().min(theirs));
        if is_stem { longest as f32 / self.letters.len() as f32 } else { 0.0 }
    }
}
