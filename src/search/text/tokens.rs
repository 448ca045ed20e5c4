//! The terms of one chunk of text.

use std::borrow::Cow;

use frostem::Stemmer;

use super::fold::{fold, without_accents};
use super::script::{Class, class, is_han, is_hangul, split_emoji, split_letter, split_run};
use super::{Language, english, source_code, stop_words};

/// Words of more bytes than this are not stemmed. They are not natural language, and some stemmers
/// take quadratic time.
const LONGEST_STEMMED: usize = 128;

/// What a term is to its text. An index holds the terms of every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::search) enum TokenKind {
    /// A word with a meaning of its own. Only these count towards a text's length.
    Word,
    /// An English word such as `the`, which a query leaves out unless it is written as a name.
    StopWord,
    /// Another way to read the same characters, such as `email` for `e-mail`.
    Variant,
    /// A piece of a word, such as `service` in `PaymentService`. A query drops its own fragments.
    /// So `service` finds `PaymentService`, but `PaymentService` does not look for `service`.
    Fragment,
}

pub(in crate::search) struct Tokenizer {
    analyser: WordAnalyser,
    folded: String,
}

impl Tokenizer {
    pub(in crate::search) fn new(language: Language) -> Self {
        let analyser =
            WordAnalyser { stemmer: language.stemmer(), english: language == Language::English };
        Self { analyser, folded: String::new() }
    }

    /// Calls `emit` with each term of `chunk`, folded and stemmed.
    pub(in crate::search) fn tokenize(
        &mut self,
        chunk: &str,
        mut emit: impl FnMut(&str, TokenKind),
    ) {
        if let Some(word) = plain_word(chunk) {
            fold(word, &mut self.folded);
            let (word, _) = self.analyser.without_endings(&self.folded, "");
            return self.analyser.word(word, TokenKind::Word, &mut emit);
        }
        self.read(chunk, &mut emit);
        let other_readings = [source_code::unescaped(chunk), source_code::camel_case_parts(chunk)];
        for reading in other_readings.iter().flatten() {
            self.read(reading, &mut |word, _| emit(word, TokenKind::Fragment));
        }
    }

    fn read(&mut self, chunk: &str, mut emit: &mut dyn FnMut(&str, TokenKind)) {
        fold(chunk, &mut self.folded);
        let mut rest = self.folded.as_str();
        while let Some(first) = rest.chars().next() {
            rest = match class(first) {
                Class::Spaced => self.analyser.compound(rest, &mut emit),
                Class::Unspaced => unspaced(rest, &mut emit),
                Class::Emoji => {
                    let (emoji, after) = split_emoji(rest);
                    emit(emoji, TokenKind::Word);
                    after
                }
                Class::Mark | Class::Gap => &rest[first.len_utf8()..],
            };
        }
    }
}

/// Turns the folded words of scripts that use spaces into terms.
struct WordAnalyser {
    stemmer: Option<Stemmer>,
    english: bool,
}

impl WordAnalyser {
    /// Reads one word, or several that punctuation joins, and returns the rest of `text`.
    ///
    /// `ann@example.com` gives the words `ann`, `example` and `com`. It also gives the whole as one
    /// variant, so that an exact match beats a text that only has the parts. Each two neighbouring
    /// words are a variant too, so that `proj-4711` matches exactly even inside a URL.
    fn compound<'a>(&self, text: &'a str, emit: &mut impl FnMut(&str, TokenKind)) -> &'a str {
        let (word, rest) = split_run(text, Class::Spaced);
        let (mut word, mut rest) = self.without_endings(word, rest);
        let (mut whole, mut pair_start) = (String::new(), 0);
        self.word_and_halves(word, emit);
        while let Some((joint, next, after)) = joined(rest) {
            let previous = word;
            (word, rest) = self.without_endings(next, after);
            if whole.is_empty() {
                whole.push_str(previous);
            }
            pair_start = whole.len() - previous.len();
            if is_part_of_a_number(previous, joint, word) {
                whole.push(joint);
            }
            whole.push_str(word);
            self.word_and_halves(word, emit);
            self.word(&whole[pair_start..], TokenKind::Variant, emit);
        }
        // With only two words, the whole has already been emitted as their pair.
        if pair_start > 0 {
            self.word(&whole, TokenKind::Variant, emit);
        }
        // `c++` and `c#`.
        if let Some(sign) = ["++", "#"].into_iter().find(|sign| rest.starts_with(sign)) {
            emit(&format!("{word}{sign}"), TokenKind::Variant);
        }
        rest
    }

    /// Drops an ending such as `'s` from the start of `rest`, the text after `word`, and turns a
    /// negated verb into `not`. Returns both.
    fn without_endings<'a>(&self, mut word: &'a str, mut rest: &'a str) -> (&'a str, &'a str) {
        while let Some(ending) = rest.strip_prefix('\'') {
            match split_run(ending, Class::Spaced) {
                (ending, after) if english::is_clitic(ending) => rest = after,
                // Otherwise `won't` would give `won`, which is a form of `win`.
                ("t", after) if self.english => (word, rest) = ("not", after),
                _ => break,
            }
        }
        (if self.english && english::is_negation(word) { "not" } else { word }, rest)
    }

    /// `iphone` and `15` find `iphone15`, and `32` and `gb` find `32gb`.
    fn word_and_halves(&self, word: &str, emit: &mut impl FnMut(&str, TokenKind)) {
        if let Some((first, second)) = letters_and_digits(word) {
            let mut as_fragment = |term: &str, kind| {
                if kind != TokenKind::StopWord {
                    emit(term, TokenKind::Fragment);
                }
            };
            self.word(first, TokenKind::Word, &mut as_fragment);
            self.word(second, TokenKind::Word, &mut as_fragment);
        }
        self.word(word, TokenKind::Word, emit);
    }

    fn word(&self, word: &str, kind: TokenKind, emit: &mut impl FnMut(&str, TokenKind)) {
        if word.is_ascii() {
            if self.english && stop_words::is_english(word) {
                emit(word, TokenKind::StopWord);
            } else {
                emit(&self.stem(word), kind);
            }
            return;
        }
        // The word is stemmed twice. Removing its accents first makes it match however it is typed.
        // Removing them afterwards makes it match its other forms, because a stemmer only
        // recognises an ending that is spelled properly.
        let bare = without_accents(word);
        let (as_typed, as_spelled) = (self.stem(&bare), without_accents(&self.stem(word)));
        emit(&as_typed, kind);
        if as_spelled != as_typed {
            emit(&as_spelled, TokenKind::Variant);
        }
    }

    fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        let word = if self.english { english::lemma(word) } else { word };
        match self.stemmer {
            Some(stemmer) if word.len() <= LONGEST_STEMMED => stemmer.stem(word),
            _ => word.into(),
        }
    }
}

/// The word, if `chunk` is one ordinary ASCII word such as `hiking,` or `Ann`. Most chunks are. They
/// have no variants or fragments, so the tokenizer can skip looking for those.
fn plain_word(chunk: &str) -> Option<&str> {
    let word = chunk.strip_suffix([',', '.', '?', '!']).unwrap_or(chunk);
    let (first, rest) = word.as_bytes().split_first()?;
    (first.is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase)).then_some(word)
}

/// If `text` starts with joining punctuation and a word: those two, and the rest.
fn joined(text: &str) -> Option<(char, &str, &str)> {
    let mut chars = text.chars();
    let joint = chars.next()?;
    let (word, rest) = split_run(chars.as_str(), Class::Spaced);
    let joins = match joint {
        '-' | '_' | '.' | '@' | '/' | ':' | '+' | '\'' => !word.is_empty(),
        ',' => word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_digit()),
        _ => false,
    };
    joins.then_some((joint, word, rest))
}

/// Whether `joint` must stay when the words on either side of it are joined. It stays in `1.5`, which
/// is not `15`. It goes from `e-mail`, and where it only groups digits, as in `1,000` and `555-0132`.
fn is_part_of_a_number(before: &str, joint: char, after: &str) -> bool {
    let groups_digits = matches!(joint, ',' | '-') && after.len() >= 3;
    before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric) && !groups_digits
}

/// The two halves of a word that is letters and then digits, or digits and then letters.
fn letters_and_digits(word: &str) -> Option<(&str, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let starts_with_digit = word.starts_with(is_digit);
    let (first, second) = word.split_at(word.find(|c| is_digit(c) != starts_with_digit)?);
    second.chars().all(|c| is_digit(c) != starts_with_digit).then_some((first, second))
}

/// Reads a run of a script without spaces, and returns the rest of `text`.
///
/// Finding its words would take a dictionary, so overlapping character bigrams stand in for them.
/// Single characters are emitted too, so that a query of one character can match.
fn unspaced<'a>(text: &'a str, emit: &mut impl FnMut(&str, TokenKind)) -> &'a str {
    let (run, rest) = split_run(text, Class::Unspaced);
    let is_one_word = run.chars().count() == 2 && run.chars().all(is_han);
    // Both are suffixes of the run: `unread` starts at this letter, and `previous` one letter earlier.
    let (mut unread, mut previous) = (run, None::<&str>);
    while !unread.is_empty() {
        let (letter, after) = split_letter(unread);
        // A Chinese character is often a word, and so is the syllable before a Korean particle.
        let may_be_a_word = (letter.starts_with(is_han) && !is_one_word)
            || (letter.starts_with(is_hangul) && previous.is_none());
        let kind = if letter.len() == run.len() {
            TokenKind::Word
        } else if may_be_a_word {
            TokenKind::Variant
        } else {
            TokenKind::Fragment
        };
        emit(letter, kind);
        if let Some(previous) = previous {
            emit(&previous[..previous.len() - after.len()], TokenKind::Word);
        }
        (unread, previous) = (after, Some(unread));
    }
    rest
}
