//! The words of a query, and how much each says.

use foldhash::HashSet;

use super::{Language, Term, TokenKind, Tokenizer, english, stop_words};

/// A query of only stop words is taken for a quotation if it has at least this many, like "to be
/// or not to be".
const SHORTEST_QUOTATION: usize = 5;

/// How ranking uses a word of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::search) enum WordUse {
    /// A word with a meaning of its own.
    Keyword,
    /// Another reading of a keyword, or of several together. It counts only if a memory has it.
    Variant,
    /// A word such as `not`, which finds nothing by itself and orders what others have found.
    Qualifier,
    /// A stop word of the language that the query seems to be in. The guess may be wrong, so it
    /// still counts a little.
    Minor,
    /// One of the words of a quotation. A memory must have them all.
    Quoted,
}

pub(in crate::search) struct QueryWord {
    /// Empty unless it is a [`WordUse::Keyword`], because only keywords are compared with similar words.
    pub(in crate::search) stem: String,
    pub(in crate::search) term: Term,
    pub(in crate::search) used_as: WordUse,
}

pub(in crate::search) struct QueryWords {
    /// Each once, in the order of the query. Small talk has none.
    pub(in crate::search) words: Vec<QueryWord>,
    /// Whether its stop words are those of English.
    pub(in crate::search) is_english: bool,
    /// Whether it asks about something, and not only what was said or what happened.
    pub(in crate::search) has_subject: bool,
}

impl QueryWords {
    pub(in crate::search) fn of(query: &str, language: Language) -> Self {
        let chunks = split(query, |chunk| chunk);
        let lower_case = query.to_lowercase();
        let bare = split(&lower_case, without_punctuation);
        let minor = stop_words::of_another_language(&bare);
        // If a whole sentence is in capitals, a capital is no sign of a name.
        let capitals_mark_names = chunks.len() == 1 || query.contains(char::is_lowercase);

        let mut tokenizer = Tokenizer::new(language);
        let mut words = Vec::with_capacity(2 * chunks.len());
        // Each stop word's term, and whether it is a qualifier.
        let mut stops = Vec::with_capacity(chunks.len());
        // "Thanks" has neither. "What did we discuss?" has content, but no subject.
        let (mut has_content, mut has_subject) = (false, false);
        // By chunk: whether it is a single keyword or a number, and so may be joined to a neighbour.
        let mut is_plain_keyword = vec![false; chunks.len()];
        for (at, &chunk) in chunks.iter().enumerate() {
            let starts_sentence = at == 0 || chunks[at - 1].ends_with(['.', '!', '?', ':']);
            let is_name = || capitals_mark_names && looks_like_a_name(chunk, starts_sentence);
            let is_minor = minor.as_ref().is_some_and(|minor| minor[at]);
            let before = words.len();
            tokenizer.tokenize(chunk, |stem, kind| {
                let used_as = match kind {
                    TokenKind::Fragment => return,
                    TokenKind::StopWord if !is_name() => {
                        stops.push((Term::of(stem), english::is_qualifier(stem)));
                        return;
                    }
                    TokenKind::StopWord => WordUse::Keyword,
                    _ if is_minor => WordUse::Minor,
                    TokenKind::Word => WordUse::Keyword,
                    TokenKind::Variant => WordUse::Variant,
                };
                words.push(QueryWord::new(stem, used_as));
            });
            if words.len() > before && !english::is_pleasantry(bare[at]) {
                has_content = true;
                has_subject |= !english::is_about_talking(bare[at]);
                is_plain_keyword[at] = !is_minor && (words.len() == before + 1 || is_number(chunk));
            }
        }

        let is_english = minor.is_none() && !stops.is_empty();
        if has_content {
            join_neighbours(&bare, &is_plain_keyword, |joined| {
                tokenizer.tokenize(joined, |stem, kind| {
                    if kind == TokenKind::Word {
                        words.push(QueryWord::new(stem, WordUse::Variant));
                    }
                });
            });
            let qualifiers = stops.iter().filter(|(_, is_qualifier)| *is_qualifier);
            words.extend(qualifiers.map(|&(term, _)| QueryWord::stop(term, WordUse::Qualifier)));
        } else if words.is_empty() && stops.len() >= SHORTEST_QUOTATION && !query.contains('?') {
            words.extend(stops.iter().map(|&(term, _)| QueryWord::stop(term, WordUse::Quoted)));
        } else {
            // Small talk.
            words.clear();
        }
        let mut seen = HashSet::with_capacity_and_hasher(words.len(), Default::default());
        words.retain(|word| seen.insert(word.term));
        Self { words, is_english, has_subject }
    }

    /// A query with no subject, for the memories that have all the keywords of `text`.
    pub(in crate::search) fn quoting(text: &str, language: Language) -> Self {
        let mut words = Self::of(text, language).words;
        words.retain(|word| word.used_as == WordUse::Keyword);
        words.iter_mut().for_each(|word| word.used_as = WordUse::Quoted);
        Self { words, is_english: true, has_subject: false }
    }
}

impl QueryWord {
    fn new(stem: &str, used_as: WordUse) -> Self {
        let term = Term::of(stem);
        Self {
            stem: if used_as == WordUse::Keyword { stem.into() } else { String::new() },
            term,
            used_as,
        }
    }

    fn stop(term: Term, used_as: WordUse) -> Self {
        Self { stem: String::new(), term, used_as }
    }
}

/// Whether `query` seems not to be in English, so that its words may be compared with a whole
/// vocabulary.
pub(in crate::search) fn looks_foreign(query: &str) -> bool {
    let lower_case = query.to_lowercase();
    let words = split(&lower_case, without_punctuation);
    query.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
        || stop_words::of_another_language(&words).is_some()
}

/// The pieces of `text` between white space, each trimmed by `trim`.
fn split(text: &str, trim: impl Fn(&str) -> &str) -> Vec<&str> {
    let mut pieces = Vec::with_capacity(text.len() / 4);
    pieces.extend(text.split_whitespace().map(trim));
    pieces
}

/// Emits the words of a query that a memory may have written as one (shingles): `healthcare` for
/// two neighbouring keywords `health care`, and `2025550143` for a run of numbers `202 555 0143`.
fn join_neighbours(words: &[&str], is_keyword: &[bool], mut emit: impl FnMut(&str)) {
    let is_word = |at: usize| is_keyword[at] && words[at].is_ascii();
    for at in 1..words.len() {
        if is_word(at - 1) && is_word(at) && !(is_number(words[at - 1]) && is_number(words[at])) {
            emit(&words[at - 1..=at].concat());
        }
    }

    let runs = words.chunk_by(|a, b| is_number(a) && is_number(b)).filter(|run| run.len() > 1);
    for run in runs {
        let digits = run.concat().replace(|c: char| !c.is_ascii_digit(), "");
        // `1 5` is not `15`, but a telephone number is the same however it is spaced.
        if digits.len() >= 7 {
            emit(&digits);
        }
    }
}

fn is_number(chunk: &str) -> bool {
    chunk.bytes().any(|byte| byte.is_ascii_digit()) && !chunk.contains(char::is_alphabetic)
}

fn without_punctuation(chunk: &str) -> &str {
    chunk.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Whether `chunk` has a capital that grammar does not ask for, as in "where does Will live" and
/// "the IT budget".
fn looks_like_a_name(chunk: &str, starts_sentence: bool) -> bool {
    let mut words = chunk.split(|c: char| !c.is_alphanumeric());
    let word = words.find(|word| !word.is_empty()).unwrap_or_default();
    // The first letter of a sentence is a capital anyway.
    let skipped = if starts_sentence { 1 } else { 0 };
    word != "I" && word.chars().skip(skipped).any(char::is_uppercase)
}
