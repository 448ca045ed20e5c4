//! A query's words as posting lists with weights.

use super::matches::{Matches, doc_freq};
use super::{Visible, expansion, weights};
use crate::search::Language;
use crate::search::text::{QueryWord, QueryWords, Term, WordUse};

/// At most this many words of a query are expanded, because each takes a pass over the vocabulary.
const MOST_COMPARED: usize = 24;

pub(super) struct Keyword<'a> {
    pub(super) matches: Matches<'a>,
    pub(super) weight: f32,
    /// Whether it counts for the followers and the episode of a memory that has it.
    pub(super) spreads: bool,
}

pub(super) struct Keywords<'a> {
    /// The keywords that find memories. Those that spread come first, each group is by descending
    /// weight, and ties keep the order of the query.
    ///
    /// Points are added in this order. It does not depend on an index's history, so the rounding of
    /// the sums does not either.
    pub(super) finding: Vec<Keyword<'a>>,
    /// Those that only add to what others have found.
    pub(super) qualifying: Vec<Keyword<'a>>,
    /// The words that name a speaker or a subject.
    pub(super) speakers: Vec<Term>,
    /// Whether the query has a word that no memory has.
    has_unknown: bool,
    /// How many memories are visible.
    memories: usize,
}

impl<'a> Keywords<'a> {
    pub(super) fn new(query: &QueryWords, language: Language, visible: &[Visible<'a>]) -> Self {
        let mut keywords = Self {
            finding: Vec::with_capacity(query.words.len()),
            qualifying: Vec::new(),
            speakers: Vec::new(),
            has_unknown: false,
            memories: visible.iter().map(|(index, _)| index.len()).sum(),
        };
        // English is the default setting, so it is no evidence that the text is in English.
        let is_stemmed = match language {
            Language::English => query.is_english || looks_english(visible, keywords.memories),
            Language::Other => false,
            _ => true,
        };
        let may_be_speakers = query.words.iter().filter(|word| word.used_as == WordUse::Keyword);
        let leading = may_be_speakers.map(|word| word.term.leading());
        let terms = query.words.iter().map(|word| word.term);
        for (index, _) in visible {
            index.words.prefetch(terms.clone().chain(leading.clone()));
        }
        let (mut quoted, mut compared) = (Vec::new(), 0);
        for word in &query.words {
            let matches = || Matches::of(word.term, visible);
            match word.used_as {
                WordUse::Quoted => quoted.push(word.term),
                WordUse::Minor => keywords.add(matches(), weights::MINOR),
                WordUse::Variant => keywords.add(matches(), weights::VARIANT),
                WordUse::Qualifier => {
                    if let Some(qualifier) = keywords.weigh(matches(), weights::QUALIFIER) {
                        keywords.qualifying.push(qualifier);
                    }
                }
                WordUse::Keyword => {
                    let matches = matches();
                    let is_unknown = matches.doc_freq == 0;
                    let lacks_stem =
                        !is_stemmed || (language == Language::English && !word.stem.is_ascii());
                    // The other forms of a frequent word would add many postings and little else.
                    let needs_forms =
                        lacks_stem && weights::spreads(matches.doc_freq, keywords.memories);
                    keywords.add_keyword(word, matches, visible);
                    if (is_unknown || needs_forms) && compared < MOST_COMPARED {
                        compared += 1;
                        keywords.add_similar(word, is_unknown, needs_forms, visible);
                    }
                }
            }
        }
        if !quoted.is_empty() {
            keywords.add(Matches::all_of(&quoted, visible), 1.0);
        }
        keywords
            .finding
            .sort_by(|a, b| b.spreads.cmp(&a.spreads).then(b.weight.total_cmp(&a.weight)));
        keywords
    }

    pub(super) fn highest_weight(&self) -> Option<f32> {
        self.finding.iter().map(|keyword| keyword.weight).reduce(f32::max)
    }

    /// The weight of the whole query. Words that no memory has count as one very rare word, since a
    /// vector can still match them.
    pub(super) fn total_weight(&self) -> f32 {
        let matched: f32 = self.finding.iter().map(|keyword| keyword.weight).sum();
        let has_unmatched = self.has_unknown || self.finding.is_empty();
        matched + if has_unmatched { weights::idf(0, self.memories) } else { 0.0 }
    }

    fn add_keyword(&mut self, word: &QueryWord, matches: Matches<'a>, visible: &[Visible<'a>]) {
        self.has_unknown |= matches.doc_freq == 0;
        if weights::is_speaker(matches.doc_freq, || doc_freq(word.term.leading(), visible)) {
            self.speakers.push(word.term);
        }
        self.add(matches, 1.0);
    }

    fn add_similar(
        &mut self,
        word: &QueryWord,
        is_unknown: bool,
        needs_forms: bool,
        visible: &[Visible<'a>],
    ) {
        if needs_forms {
            for forms in expansion::word_forms(&word.stem, visible).into_iter().flatten() {
                self.add(forms, 1.0);
            }
        }
        if is_unknown && let Some(fallback) = expansion::fallback(&word.stem, visible) {
            self.add(fallback, weights::FALLBACK);
        }
    }

    fn add(&mut self, matches: Matches<'a>, boost: f32) {
        if let Some(keyword) = self.weigh(matches, boost) {
            self.finding.push(keyword);
        }
    }

    /// `None` if no memory matches.
    fn weigh(&self, matches: Matches<'a>, boost: f32) -> Option<Keyword<'a>> {
        let weight = boost * weights::idf(matches.doc_freq, self.memories);
        let spreads = weights::spreads(matches.doc_freq, self.memories);
        (matches.doc_freq > 0).then_some(Keyword { matches, weight, spreads })
    }
}

/// Whether the visible memories have English's commonest words about as often as English does.
/// Text in other languages has a few, in names and titles.
fn looks_english(visible: &[Visible<'_>], memories: usize) -> bool {
    let uses: usize =
        ["the", "and", "is"].map(|word| doc_freq(Term::of(word), visible)).iter().sum();
    2 * uses >= memories
}
