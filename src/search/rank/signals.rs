//! What a query looks for and what each find is worth, from the statistics of all visible memories.

use super::keywords::Keywords;
use super::meaning::Closeness;
use super::timing::{Timing, last_time};
use super::weights::{self, Bm25};
use super::{Search, Visible};
use crate::search::Language;
use crate::search::calendar::{TimePhrase, When};
use crate::search::text::QueryWords;

pub(super) struct Signals<'a> {
    pub(super) keywords: Keywords<'a>,
    pub(super) bm25: Bm25,
    /// How close each memory's vector is to the query's, and the points for a closeness of 1.
    pub(super) meaning: Option<(Closeness, f32)>,
    pub(super) timing: Timing,
    /// Whether the query names a time and nothing else, and so asks for the memories of that time.
    pub(super) finds_by_time: bool,
    /// The factor for each visible index.
    pub(super) nearness: Vec<f32>,
}

impl<'a> Signals<'a> {
    /// `None` if no memory is visible. With `exact`, every vector is compared in full.
    pub(super) fn new(search: &Search<'_>, visible: &[Visible<'a>], exact: bool) -> Option<Self> {
        let memories: usize = visible.iter().map(|(index, _)| index.len()).sum();
        let language = visible.iter().find(|(index, _)| index.len() > 0)?.0.language;
        let total_length: u64 = visible.iter().map(|(index, _)| index.total_length).sum();

        let (words, mut when) = read(search, language);
        let finds_by_time = when.is_some() && !words.has_subject;
        if finds_by_time && when == Some(When::Latest) {
            when = last_time(search.clock, visible);
        }
        let keywords = Keywords::new(&words, language, visible);
        let rarest = if finds_by_time { None } else { keywords.highest_weight() };

        // A vector with no text asks for the order of the plain cosine.
        let centring = if search.text.trim().is_empty() { 0.0 } else { weights::CENTRING };
        let closeness = match &search.meaning {
            Some(meaning) if !finds_by_time => Closeness::new(meaning, visible, centring, exact),
            _ => None,
        };

        Some(Self {
            meaning: closeness.map(|found| (found, weights::MEANING * keywords.total_weight())),
            keywords,
            bm25: Bm25::new(total_length.max(1) as f32 / memories as f32),
            timing: Timing::new(when, search.clock, rarest, visible),
            finds_by_time,
            nearness: nearness(visible, memories),
        })
    }
}

/// Separates the words to look for from the time that the query names.
fn read(search: &Search<'_>, language: Language) -> (QueryWords, Option<When>) {
    let text = search.text;
    let Some(TimePhrase { when, bytes, is_relative }) = TimePhrase::find(text, search.clock) else {
        return (QueryWords::of(text, language), None);
    };
    let rest = QueryWords::of(&[&text[..bytes.start], &text[bytes.end..]].join(" "), language);
    // The words of a written date are searched for too, since a memory's text may have that date.
    // Those of a relative date are not: "yesterday" in a memory meant some other day.
    let words = match (rest.has_subject, is_relative) {
        (true, true) => rest,
        (true, false) => QueryWords::of(text, language),
        (false, true) => QueryWords::quoting("", language),
        (false, false) => QueryWords::quoting(&text[bytes], language),
    };
    (words, Some(when))
}

fn nearness(nearest_first: &[Visible<'_>], memories: usize) -> Vec<f32> {
    let (mut factors, mut here_or_nearer) = (Vec::new(), 0);
    for &(index, distance) in nearest_first {
        here_or_nearer += index.len();
        factors.push(weights::nearness(distance, here_or_nearer as f32 / memories as f32));
    }
    factors
}
