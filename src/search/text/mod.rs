//! From text as people type it to terms.
//!
//! Text is cut at white space into chunks, and each chunk is analysed alone. That lets an index
//! analyse a chunk once, however often it occurs.

mod english;
mod fold;
mod language;
mod query;
mod script;
mod source_code;
mod stop_words;
mod tokens;
mod vocabulary;

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

pub use language::Language;
pub(super) use query::{QueryWord, QueryWords, WordUse, looks_foreign};
pub(super) use tokens::{TokenKind, Tokenizer};
pub(super) use vocabulary::{CandidateWord, Signature, Spelling, Vocabulary};

/// A word or a name, as a keyed hash.
///
/// The key is secret and new in every process, so no text can be written to collide with another.
/// The alignment is 4 so that a segment's `(Term, u32)` pairs take 12 bytes and not 16.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed(4))]
pub(super) struct Term(u64);

/// Tags an id or a whole text before it is hashed (domain separation). So the id `cat`, the text
/// `cat` and the word `cat` are three different terms.
#[derive(Hash)]
enum NonWord<'a> {
    Id(&'a str),
    Text(&'a str),
}

impl Term {
    /// A placeholder where there is no term.
    pub(super) const NONE: Self = Self(0);

    pub(super) fn of(value: impl Hash) -> Self {
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(KEY.hash_one(value))
    }

    /// The term that only the memory of this id has.
    pub(super) fn of_id(id: &str) -> Self {
        Self::of(NonWord::Id(id))
    }

    /// The term of the memories whose first word is this one.
    ///
    /// Terms are random, so the complement of one is as unlikely to collide as another hash.
    pub(super) fn leading(self) -> Self {
        Self(!self.0)
    }

    /// Its bucket, if the range of all terms is cut into `buckets` equal parts. Unlike a remainder,
    /// this keeps the order: in a sorted list of terms, each bucket is one run.
    pub(super) fn bucket(self, buckets: usize) -> usize {
        (((self.0 >> 32) * buckets as u64) >> 32) as usize
    }
}

/// The pieces of `text` that are analysed one at a time.
pub(super) fn chunks(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace()
}

/// Whether `query` names no subject, as "why is that?" and "thanks" do not.
pub(crate) fn is_small_talk(query: &str, language: Language) -> bool {
    QueryWords::of(query, language).words.is_empty()
}

/// One term for all texts that differ only in case, spacing or a final full stop.
pub(super) fn fingerprint(text: &str) -> Term {
    let text = text.trim_end().trim_end_matches(['.', '。']).trim();
    let lower_case = text.to_lowercase();
    // Most texts are printable ASCII with single spaces. Splitting and joining would not change
    // those, so the quick path gives the same term.
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !text.contains("  ") {
        return Term::of(NonWord::Text(&lower_case));
    }
    Term::of(NonWord::Text(&lower_case.split_whitespace().collect::<Vec<_>>().join(" ")))
}
