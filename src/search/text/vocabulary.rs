//! The spellings of an index's words, and how to find those that resemble another.

use super::script::{Class, class};
use crate::search::cpu::with_simd;

/// No longer word is compared with others. A hash in hexadecimal is this long.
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
        found: &mut Vec<Candidate<'a>>,
    ) {
        with_simd(
            #[inline(always)]
            || {
                for (block, start) in self.signatures.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
                    // A bit for each match compiles to vector instructions, and a branch would not.
                    let mut matches = 0_u32;
                    for (at, &signature) in block.iter().enumerate() {
                        matches |= u32::from(wanted(signature)) << at;
                    }
                    while matches != 0 {
                        let at = start + matches.trailing_zeros() as usize;
                        found.push(Candidate { vocabulary: self, at });
                        matches &= matches - 1;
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
pub(in crate::search) struct Candidate<'a> {
    vocabulary: &'a Vocabulary,
    at: usize,
}

impl<'a> Candidate<'a> {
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

/// A hash of a word's first letter in the highest bits, and a Bloom filter of its pairs of letters
/// in the others. A pair has the same bit in either order, so swapped letters change little.
#[derive(Clone, Copy)]
pub(in crate::search) struct Signature(u32);

impl Signature {
    const PAIR_BITS: u32 = 27;

    fn of(word: &str) -> Self {
        let bit = |(a, b): (char, char)| {
            let pair = u32::from(a.min(b)) << 16 ^ u32::from(a.max(b));
            1 << (((pair.wrapping_mul(0x9E37_79B1) >> 16) * Self::PAIR_BITS) >> 16)
        };
        let pairs = word.chars().zip(word.chars().skip(1)).map(bit);
        let initial = word.chars().next().map_or(0, u32::from) << Self::PAIR_BITS;
        Self(pairs.fold(initial, |signature, bit| signature | bit))
    }

    fn initial(self) -> u32 {
        self.0 >> Self::PAIR_BITS
    }

    fn pairs(self) -> u32 {
        self.0 & ((1 << Self::PAIR_BITS) - 1)
    }
}

/// A word of a query, ready to be compared with many others.
pub(in crate::search) struct Spelling<'a> {
    word: &'a str,
    letters: Vec<char>,
    signature: Signature,
    /// The pairs of its first four letters, as in a signature.
    head: u32,
    /// A Bloom filter of its runs of three letters.
    trigrams: [u64; 16],
    /// A number or a code that differs in one place is another one.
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
                .pairs(),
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
        let (initial, ours, head) = (self.signature.initial(), self.signature.pairs(), self.head);
        let may_be_an_ending = self.has_digit || self.letters.len() >= SHORTEST_ENDING;
        // An edit changes two pairs.
        let most_missing = if self.letters.len() < 8 { 2 } else { 4 };
        move |other| {
            let missing = ours & !other.pairs();
            let is_near = (missing.count_ones() <= most_missing) | (missing & head == 0);
            (is_near & (other.initial() == initial)) | (may_be_an_ending & (missing == 0))
        }
    }

    /// A quick test of a signature, before [`shared_stem`](Self::shared_stem): one of the two words
    /// must have half of the other's pairs of letters.
    pub(in crate::search) fn may_share_a_stem(&self) -> impl Fn(Signature) -> bool + Copy {
        let ours = self.signature.pairs();
        move |other| {
            let (shared, theirs) =
                ((ours & other.pairs()).count_ones(), other.pairs().count_ones());
            let fewest = ours.count_ones().min(theirs);
            (shared >= fewest.saturating_sub(1).clamp(1, 3)) & (2 * shared >= fewest)
        }
    }

    /// Whether this may be `other` with up to so many `edits`, by the optimal string alignment
    /// distance. It must start with the same letter, and have five letters for one edit or eight for two.
    pub(in crate::search) fn is_typo_of(&self, other: Candidate<'_>, edits: usize) -> bool {
        // An edit takes away at most two pairs of letters, and brings at most two.
        let (ours, theirs) = (self.signature.pairs(), other.signature().pairs());
        if (ours & !theirs).count_ones().max((theirs & !ours).count_ones()) as usize > 2 * edits {
            return false;
        }
        let other = other.word();
        let (ours, theirs) = (self.letters.len(), other.chars().count());
        if self.has_digit || ours.max(theirs) <= 3 * edits + 1 || ours.abs_diff(theirs) > edits {
            return false;
        }
        // The distance is slow to compute. One edit leaves all but two letters in a common prefix
        // and suffix, and the bag distance is a lower bound.
        let prefix = common(self.word.chars(), other.chars());
        let suffix = common(self.word.chars().rev(), other.chars().rev());

        prefix > 0
            && (edits > 1 || prefix + suffix + 2 >= ours.max(theirs))
            && bag_distance(self.word, other) <= edits
            && strsim::osa_distance(self.word, other) <= edits
    }

    /// Whether `other` starts as this word does, like `postgresql` for `postgres`, or ends with it.
    pub(in crate::search) fn shares_an_affix(&self, other: Candidate<'_>) -> bool {
        // Either way it has this word's first four letters.
        if self.head & !other.signature().pairs() != 0 {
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
    /// longest common substring, if that has four letters or is the whole of one of them.
    pub(in crate::search) fn shared_stem(&self, other: &str) -> f32 {
        if self.has_digit || !trigrams(other).any(|(at, bit)| self.trigrams[at] & bit != 0) {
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

/// How many letters the two start with in common.
fn common(ours: impl Iterator<Item = char>, theirs: impl Iterator<Item = char>) -> usize {
    ours.zip(theirs).take_while(|(ours, theirs)| ours == theirs).count()
}

/// At least so many letters of one word are missing from the other, in any order.
fn bag_distance(ours: &str, theirs: &str) -> usize {
    let mut surplus = [0_i8; 32];
    ours.chars().for_each(|letter| surplus[letter as usize % 32] += 1);
    theirs.chars().for_each(|letter| surplus[letter as usize % 32] -= 1);
    let excess =
        |sign: i8| surplus.iter().map(|&count| (sign * count).max(0) as usize).sum::<usize>();
    excess(1).max(excess(-1))
}

/// For each run of three letters, its place in a filter of 16 times 64 bits.
fn trigrams(word: &str) -> impl Iterator<Item = (usize, u64)> {
    let windows = word.chars().scan(0_u32, |window, letter| {
        *window = (*window << 10 | (u32::from(letter) & 0x3ff)) & 0x3fff_ffff;
        Some(window.wrapping_mul(0x9E37_79B1) >> 22)
    });
    windows.skip(2).map(|hash| (hash as usize / 64, 1 << (hash % 64)))
}
