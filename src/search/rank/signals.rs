//! What a query looks for and what each find is worth, from the statistics of all visible memories.

use super::keywords::Keywords;
use super::meaning::Closeness;
use super::timing::{Timing, last_time};
use super::weights::{self, Bm25};
use super::{Search, Visible};
use crate::search::calendar::{TimePhrase, When};
use crate::search::cpu::preload_list;
use crate::search::text::{QueryWords, Usage};

pub(super) struct Signals<'a> {
    pub(super) keywords: Keywords<'a>,
    pub(super) bm25: Bm25,
    /// With its weight.
    pub(super) meaning: Option<(Closeness, f32)>,
    pub(super) timing: Timing,
    /// The factor for each visible index.
    pub(super) nearness: Vec<f32>,
    /// Whether the query names a time and nothing else, and so asks for the memories of that time.
    pub(super) finds_by_time: bool,
}

impl<'a> Signals<'a> {
    /// `None` if no memory is visible.
    pub(super) fn new(search: &Search<'_>, visible: &[Visible<'a>], exact: bool) -> Option<Self> {
        let memories: usize = visible.iter().map(|(index, _)| index.len()).sum();
        let language = visible.iter().find(|(index, _)| index.len() > 0)?.0.language;
        let words = |text: &str| QueryWords::of(text, language);
        let keywords = |words: &QueryWords| Keywords::new(words, language, visible);

        for (index, _) in visible {
            index.episodes.contexts.chunks().take(2).for_each(preload_list);
        }
        let text = search.text;
        let (keywords, when, finds_by_time) = match TimePhrase::find(text, search.clock) {
            None => (keywords(&words(text)), None, false),
            Some(TimePhrase { when, bytes, is_relative }) => {
                let rest = words(&[&text[..bytes.start], &text[bytes.end..]].join(" "));
                if rest.has_subject {
                    (keywords(&if is_relative { rest } else { words(text) }), Some(when), false)
                } else {
                    // A memory that spells out the whole date is about that day too.
                    let date = words(if is_relative { "" } else { &text[bytes] }).words;
                    let date = date.iter().filter(|word| word.usage == Usage::Keyword);
                    let mut keywords = keywords(&words(""));
                    keywords.add_all_of(&date.map(|word| word.term).collect::<Vec<_>>(), visible);
                    let when = if when == When::Latest {
                        last_time(search.clock, visible)
                    } else {
                        Some(when)
                    };
                    (keywords, when, true)
                }
            }
        };

        // A word that no memory has is one that only a vector can match.
        let needs_meaning = keywords.has_unknown || keywords.finding.is_empty();
        let unmatched = if needs_meaning { weights::idf(0, memories) } else { 0.0 };
        let matched: f32 = keywords.finding.iter().map(|keyword| keyword.weight).sum();
        let meaning = search.meaning.as_ref().filter(|_| !finds_by_time);
        // A vector with no text asks for the order of the plain cosine.
        let centring = if text.trim().is_empty() { 0.0 } else { weights::CENTRING };
        let closeness =
            meaning.and_then(|meaning| Closeness::new(meaning, visible, centring, exact));

        let rarest = keywords.finding.iter().map(|keyword| keyword.weight).reduce(f32::max);
        let rarest = rarest.filter(|_| !finds_by_time);
        let total_length: u64 = visible.iter().map(|(index, _)| index.total_length).sum();
        let mut as_near = 0;
        let nearness = |&(index, distance): &Visible<'_>| {
            as_near += index.len();
            weights::nearness(distance, as_near as f32 / memories as f32)
        };
        Some(Self {
            nearness: visible.iter().map(nearness).collect(),
            keywords,
            bm25: Bm25::new(total_length.max(1) as f32 / memories as f32),
            meaning: closeness
                .map(|closeness| (closeness, weights::MEANING * (matched + unmatched))),
            timing: Timing::new(when, search.clock, rarest, visible),
            finds_by_time,
        })
    }
}
