//! Approximate string matching: finds the words of an index that resemble a word of a query.
//!
//! It works by filtering and verification. [`Vocabulary::find`] scans a 32-bit [`Signature`] of each
//! word, which rules out most of them. [`Spelling`] then compares the letters of the rest.

use super::script::{Class, class};
use crate::search::cpu::with_simd;

/// Words of more letters than this are never compared. A SHA-256 digest in hexadecimal just fits.
const LONGEST: usize = 64;
/// A shorter ending is more often a rhyme than a part of a compound.
const SHORTEST_ENDING: usize = 6;

/// Signatures are tested this many at a time.
const BLOCK: usize = u32::BITS as usize;

/// A list of words, with a signature of each for a quick first comparison.
#[derive(Clone, Default)]
pub(in crate::search) struct Vocabulary {
    /// The words, end to end.
    text: String,
    /// Where each ends in `text`.
    ends: Vec<u32>,
    signatures: Vec<Signature>,
}

impl Vocabulary {
    /// Adds `word`, unless it is of a kind that is never compared.
    pub(in crate::search) fn push(&mut self, word: &str) {
        if is_comparable(word) {
            self.text.push_str(word);
            self.ends
                .push(u32::try_from(self.text.len()).expect("a scope has under 4 GB of words"));
            self.signatures.push(Signature::of(word));
        }
    }

    pub(in crate::search) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|at| self.word(at))
    }

    /// Adds the words whose signature is `wanted` to `found`.
    pub(in crate::search) fn find<'a>(
        &'a self,
        wanted: impl Fn(Signature) -> bool,
        found: &mut Vec<CandidateWord<'a>>,
    ) {
        with_simd(
            #[inline(always)]
            || {
                for (block, start) in self.signatures.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
                    // Collecting the matches in a bit mask compiles to SIMD instructions. Pushing
                    // each one in this loop would need a branch, which prevents that.
                    let mut matches = 0_u32;
                    for (at, &signature) in block.iter().enumerate() {
                        matches |= u32::from(wanted(signature)) << at;
                    }
                    while matches != 0 {
                        let at = start + matches.trailing_zeros() as usize;
                        found.push(CandidateWord { vocabulary: self, at });
                        matches &= matches - 1; // Clears the lowest set bit.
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

/// A word of a vocabulary. Its signature has just been read, while its spelling is likely to be a
/// cache miss. So test the signature first.
#[derive(Clone, Copy)]
pub(in crate::search) struct CandidateWord<'a> {
    vocabulary: &'a Vocabulary,
    at: usize,
}

impl<'a> CandidateWord<'a> {
    pub(in crate::search) fn word(self) -> &'a str {
        self.vocabulary.word(self.at)
    }

    fn signature(self) -> Signature {
        self.vocabulary.signatures[self.at]
    }
}

/// Scripts without spaces are already matched by pairs of characters.
fn is_comparable(word: &str) -> bool {
    let is_spaced = word.starts_with(|first| class(first) == Class::Spaced);
    is_spaced && (3..=LONGEST).contains(&word.chars().take(LONGEST + 1).count())
}

/// A summary of a word. The highest 5 bits are a hash of its first letter. The other 27 are a Bloom
/// filter of its bigrams, which are its pairs of neighbouring letters.
///
/// `ab` and `ba` set the same bit. So any one edit, even a swap of two letters, clears at most two
/// bits and sets at most two.
#[derive(Clone, Copy)]
pub(in crate::search) struct Signature(u32);

impl Signature {
    const BIGRAM_BITS: u32 = 27;

    fn of(word: &str) -> Self {
        let bit = |(a, b): (char, char)| {
            let pair = u32::from(a.min(b)) << 16 ^ u32::from(a.max(b));
            // Fibonacci hashing to 16 bits, which are then scaled to a bit of the filter.
            1 << (((pair.wrapping_mul(0x9E37_79B1) >> 16) * Self::BIGRAM_BITS) >> 16)
        };
        let bigrams = word.chars().zip(word.chars().skip(1)).map(bit);
        let initial = word.chars().next().map_or(0, u32::from) << Self::BIGRAM_BITS;
        Self(bigrams.fold(initial, |signature, bit| signature | bit))
    }

    fn initial(self) -> u32 {
        self.0 >> Self::BIGRAM_BITS
    }

    fn bigrams(self) -> u32 {
        self.0 & ((1 << Self::BIGRAM_BITS) - 1)
    }
}

/// A word of a query, ready to be compared with many others.
pub(in crate::search) struct Spelling<'a> {
    word: &'a str,
    letters: Vec<char>,
    signature: Signature,
    /// The bigram filter of its first four letters alone.
    head: u32,
    /// A Bloom filter of its trigrams, which are its runs of three letters.
    trigrams: [u64; 16],
    /// A word with a digit is never taken for a typo: `4711` and `4712` are different things.
    has_digit: bool,
}

impl<'a> Spelling<'a> {
    /// `None` for a word of a kind that is never compared.
    pub(in crate::search) fn of(word: &'a str) -> Option<Self> {
        is_comparable(word).then(|| Self {
            word,
            letters: word.chars().collect(),
            signature: Signature::of(word),
            head: Signature::of(word.char_indices().nth(4).map_or(word, |(end, _)| &word[..end]))
                .bigrams(),
            trigrams: trigrams(word).fold([0; _], |mut filter, (at, bit)| {
                filter[at] |= bit;
                filter
            }),
            has_digit: word.contains(char::is_numeric),
        })
    }

    /// A quick test of a signature, before [`is_typo_of`](Self::is_typo_of) and
    /// [`shares_an_affix`](Self::shares_an_affix). It keeps nearly all that those accept, and little else.
    pub(in crate::search) fn may_stand_for(&self) -> impl Fn(Signature) -> bool + Copy {
        let (initial, ours, head) = (self.signature.initial(), self.signature.bigrams(), self.head);
        let may_be_an_ending = self.has_digit || self.letters.len() >= SHORTEST_ENDING;
        // A word of under eight letters may have one edit, and a longer one two. Each edit can
        // remove two bigrams.
        let most_missing = if self.letters.len() < 8 { 2 } else { 4 };
        move |other| {
            // `|` and `&` do not branch as `||` and `&&` do, so `Vocabulary::find` can use SIMD.
            let missing = ours & !other.bigrams();
            let is_near = (missing.count_ones() <= most_missing) | (missing & head == 0);
            (is_near & (other.initial() == initial)) | (may_be_an_ending & (missing == 0))
        }
    }

    /// A quick test of a signature, before [`shared_stem`](Self::shared_stem). Take the word with
    /// fewer bigrams: the other must have half of them, and at least three unless it is very short.
    pub(in crate::search) fn may_share_a_stem(&self) -> impl Fn(Signature) -> bool + Copy {
        let ours = self.signature.bigrams();
        move |other| {
            let (shared, theirs) =
                ((ours & other.bigrams()).count_ones(), other.bigrams().count_ones());
            let fewest = ours.count_ones().min(theirs);
            (shared >= fewest.saturating_sub(1).clamp(1, 3)) & (2 * shared >= fewest)
        }
    }

    /// Whether this word is within `edits` edits of `other`, by the optimal string alignment distance
    /// (restricted Damerau-Levenshtein). Both must start with the same letter, and the longer must
    /// have five letters for one edit, or eight for two.
    ///
    /// That distance is slow to compute, so cheaper lower bounds on it are tried first.
    pub(in crate::search) fn is_typo_of(&self, other: CandidateWord<'_>, edits: usize) -> bool {
        // An edit removes at most two bigrams, and adds at most two.
        let (ours, theirs) = (self.signature.bigrams(), other.signature().bigrams());
        if (ours & !theirs).count_ones().max((theirs & !ours).count_ones()) as usize > 2 * edits {
            return false;
        }
        let other = other.word();
        let (ours, theirs) = (self.letters.len(), other.chars().count());
        if self.has_digit || ours.max(theirs) <= 3 * edits + 1 || ours.abs_diff(theirs) > edits {
            return false;
        }
        // One edit touches at most two neighbouring letters, so all the others must be in the
        // common prefix or the common suffix.
        let prefix = common(self.word.chars(), other.chars());
        let suffix = common(self.word.chars().rev(), other.chars().rev());

        prefix > 0
            && (edits > 1 || prefix + suffix + 2 >= ours.max(theirs))
            && bag_distance(self.word, other) <= edits
            && strsim::osa_distance(self.word, other) <= edits
    }

    /// Whether `other` starts as this word does, like `postgresql` for `postgres`, or ends with it.
    pub(in crate::search) fn shares_an_affix(&self, other: CandidateWord<'_>) -> bool {
        // In both cases `other` contains this word's first four letters, and so their bigrams.
        if self.head & !other.signature().bigrams() != 0 {
            return false;
        }
        let (length, other) = (self.letters.len(), other.word());
        let prefix = common(self.word.chars(), other.chars());
        if self.has_digit {
            return length >= 4 && (prefix == length || other.ends_with(self.word));
        }
        let is_whole = || prefix == length || prefix == other.chars().count();

        prefix >= 5
            || (prefix == 4 && is_whole())
            || (length >= SHORTEST_ENDING && other.ends_with(self.word))
    }

    /// How much of this word is a stem that it shares with `other`, from 0 to 1. The stem is their
    /// longest common substring, and needs four letters.
    ///
    /// For an ASCII word the stem must start one of the two words, or `night` would be a form of
    /// `light`. In other scripts it may be anywhere, because Arabic and Hebrew join prefixes to
    /// words. There it may also be shorter, if it is the whole of one word.
    pub(in crate::search) fn shared_stem(&self, other: &str) -> f32 {
        if self.has_digit || !trigrams(other).any(|(at, bit)| self.trigrams[at] & bit != 0) {
            return 0.0;
        }
        // Dynamic programming, in one row: `runs[at]` is the length of the longest common suffix of
        // our first `at` letters and the first `theirs` letters of `other`. The row is updated
        // backwards, so that each step still reads the value for the previous letter of `other`.
        let (mut runs, mut longest, mut theirs) = ([0; LONGEST + 1], 0, 0);
        let is_ascii = self.word.is_ascii();
        for letter in other.chars() {
            theirs += 1;
            for (at, &ours) in self.letters.iter().enumerate().rev() {
                let run = if ours == letter { runs[at] + 1 } else { 0 };
                runs[at + 1] = run;
                let starts_a_word = run == at + 1 || run == theirs;
                if !is_ascii || starts_a_word {
                    longest = longest.max(run);
                }
            }
        }
        let is_stem = longest >= 4 || (!is_ascii && longest == self.letters.len().min(theirs));
        if is_stem { longest as f32 / self.letters.len() as f32 } else { 0.0 }
    }
}

/// How many letters the two start with in common.
fn common(ours: impl Iterator<Item = char>, theirs: impl Iterator<Item = char>) -> usize {
    ours.zip(theirs).take_while(|(ours, theirs)| ours == theirs).count()
}

/// The bag distance: how many letters of one word the other lacks, ignoring their order. It is a
/// lower bound on the edit distance. Counting letters modulo 32 can only lower it, so it stays one.
fn bag_distance(ours: &str, theirs: &str) -> usize {
    let mut surplus = [0_i8; 32];
    ours.chars().for_each(|letter| surplus[letter as usize % 32] += 1);
    theirs.chars().for_each(|letter| surplus[letter as usize % 32] -= 1);
    let excess =
        |sign: i8| surplus.iter().map(|&count| (sign * count).max(0) as usize).sum::<usize>();
    excess(1).max(excess(-1))
}

/// For each trigram, its place in a Bloom filter of 16 `u64`s: an index, and a mask of one bit.
fn trigrams(word: &str) -> impl Iterator<Item = (usize, u64)> {
    // The window holds the low 10 bits of each of the last three letters.
    let windows = word.chars().scan(0_u32, |window, letter| {
        *window = (*window << 10 | (u32::from(letter) & 0x3ff)) & 0x3fff_ffff;
        Some(window.wrapping_mul(0x9E37_79B1) >> 22)
    });
    windows.skip(2).map(|hash| (hash as usize / 64, 1 << (hash % 64)))
}
