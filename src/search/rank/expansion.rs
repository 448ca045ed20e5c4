//! Query expansion: spelling correction, other forms of a word, and the splitting of compounds.
//!
//! A vocabulary may still list the words of removed memories, in an order that depends on its
//! history. Neither may affect a result. So every choice here depends only on a word's spelling and
//! on its document frequency among the live, visible memories.

use std::cmp::Reverse;

use super::matches::{Matches, doc_freq};
use super::{Visible, weights};
use crate::search::text::{CandidateWord, Signature, Spelling, Term};

/// A compound is split into at most this many parts.
const MOST_PARTS: usize = 5;

/// What stands in for `word`, which no visible memory has. That is the first of these to be found:
/// its commonest near spelling, the words that start as it does or end with it, and its parts.
pub(super) fn fallback<'a>(word: &str, visible: &[Visible<'a>]) -> Option<Matches<'a>> {
    let spelling = Spelling::of(word)?;
    let candidates = candidates(spelling.may_stand_for(), visible);
    let found = |matches: Matches<'a>| (matches.doc_freq > 0).then_some(matches);

    let commonest_within = |edits| {
        let near = candidates.iter().filter(|&&other| spelling.is_typo_of(other, edits));
        let other = near
            .map(|other| other.word())
            .max_by_key(|&other| (doc_freq(Term::of(other), visible), Reverse(other)))?;
        found(Matches::of(Term::of(other), visible))
    };
    if let Some(corrected) = commonest_within(1).or_else(|| commonest_within(2)) {
        return Some(corrected);
    }
    let with_affix = candidates.iter().filter(|&&other| spelling.shares_an_affix(other));
    let with_affix = terms(with_affix.map(|other| other.word()));
    if let Some(matches) = found(Matches::any_of(&with_affix, visible)) {
        return Some(matches);
    }
    found(Matches::all_of(&parts(word, visible)?, visible))
}

/// The memories with a word that shares most of `word`, and those with one that shares some of it.
/// This does the work of a stemmer and of splitting compounds, in any language.
pub(super) fn word_forms<'a>(word: &str, visible: &[Visible<'a>]) -> Option<[Matches<'a>; 2]> {
    let spelling = Spelling::of(word)?;
    let shared = |other: CandidateWord<'a>| (other.word(), spelling.shared_stem(other.word()));
    let shared: Vec<_> =
        candidates(spelling.may_share_a_stem(), visible).into_iter().map(shared).collect();
    Some(weights::SHARED_STEMS.map(|least| {
        let forms = shared.iter().filter(|&&(other, share)| share >= least || other == word);
        Matches::any_of(&terms(forms.map(|&(other, _)| other)), visible)
    }))
}

fn candidates<'a>(
    wanted: impl Fn(Signature) -> bool + Copy,
    visible: &[Visible<'a>],
) -> Vec<CandidateWord<'a>> {
    let mut words = Vec::new();
    for vocabulary in visible.iter().flat_map(|(index, _)| index.words.vocabularies()) {
        vocabulary.find(wanted, &mut words);
    }
    words
}

/// The term of each word, once.
fn terms<'a>(words: impl Iterator<Item = &'a str>) -> Vec<Term> {
    let mut terms: Vec<_> = words.map(Term::of).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Splits a compound such as `icecream` or `50mg` into words that visible memories have. It takes
/// the longest such prefix each time, and never backtracks (greedy maximum matching).
fn parts(word: &str, visible: &[Visible<'_>]) -> Option<Vec<Term>> {
    // Two letters occur inside too many words by chance. Beside a number they are often a unit.
    let shortest = if word.contains(char::is_numeric) { 2 } else { 3 };
    let (mut parts, mut rest) = (Vec::new(), word);
    while !rest.is_empty() && parts.len() < MOST_PARTS {
        let ends = (shortest..=rest.len()).rev();
        let cuts = ends.filter_map(|end| rest.split_at_checked(end));
        let mut cuts = cuts.filter(|(_, after)| after.is_empty() || after.len() >= shortest);
        let (part, after) = cuts.find(|(part, _)| doc_freq(Term::of(part), visible) > 0)?;
        parts.push(Term::of(part));
        rest = after;
    }
    rest.is_empty().then_some(parts)
}
