//! Every constant of the ranking.

/// BM25's k1, for term frequency saturation: the higher it is, the more a repeated word adds.
const K1: f32 = 2.0;
/// The lowest value of BM25's b, for length normalisation. b rises from here with the mean length
/// of the visible texts, and reaches 1 at a mean of [`LONG_TEXT`] words.
const LEAST_B: f32 = 0.5;
const LONG_TEXT: f32 = 100.0;
/// BM25+'s delta: what a word is worth however long the text. Followers get none of it.
pub(super) const DELTA: f32 = 0.3;

/// The share of a match that goes to the next memory of its episode, and to the one after that.
const FIRST_FOLLOWER: f32 = 0.7;
const SECOND_FOLLOWER: f32 = 0.55;
/// A follower with more words than this has enough of its own, and gets a smaller share.
const SHORT_FOLLOWER: f32 = 30.0;
/// The share of a match that goes to its whole episode. A memory with none is its own episode.
pub(super) const EPISODE: f32 = 0.2;

/// The factor for the weight of a similar word that stands in for one that no memory has.
pub(super) const FALLBACK: f32 = 0.5;
/// In a language with no stemmer, a keyword is expanded to two groups of words: those that share at
/// least 75% of it, and those that share at least 40%. Each group counts as one more keyword. The
/// second includes the first, so a closer form scores twice.
pub(super) const SHARED_STEMS: [f32; 2] = [0.75, 0.4];
/// The factor for a stop word of a language that was only guessed.
pub(super) const MINOR: f32 = 0.2;
/// The factor for another reading of the query's words, such as `email` for `e-mail`. It is low
/// because those words count too.
pub(super) const VARIANT: f32 = 0.3;
/// The factor for a word such as `not`.
pub(super) const QUALIFIER: f32 = 0.5;

/// The weight of the closest vector, as a share of the weights of all the query's keywords.
pub(super) const MEANING: f32 = 0.6;
/// The share of the visible memories' mean vector that is subtracted from the query's. What they
/// all have in common does little to tell them apart.
pub(super) const CENTRING: f32 = 0.5;
/// A message or part with fewer words than this, such as "Thanks, Ann!", has little meaning apart
/// from its neighbours. Its vector counts for less.
const SELF_CONTAINED: f32 = 16.0;

/// The weight of a date that the query names, as a multiple of that of an equally rare keyword.
pub(super) const PERIOD: f32 = 2.5;
/// The cap on a date's weight, as a multiple of the weight of the query's rarest keyword. One use of
/// that keyword in a text of mean length earns more: `1 + DELTA + EPISODE` times its weight. So a
/// trip to Lima in another month still answers "the trip to Lima in March".
pub(super) const PERIOD_LIMIT: f32 = 1.4;
/// The share of a date's points for a memory in the margin around a written date.
pub(super) const NEAR_PERIOD: f32 = 0.8;
/// The factor for a memory on the wrong side of "before", "after" or "since".
pub(super) const OUT_OF_BOUNDS: f32 = 0.5;

/// The factor for a memory whose speaker or subject the query names.
pub(super) const SPEAKER: f32 = 1.4;
/// A word is taken for a speaker's name if it starts this share of the memories that have it, and
/// at least [`LEAST_LEADING`] of them.
const LEADING_SHARE: f32 = 0.4;
const LEAST_LEADING: usize = 4;

/// The most that a fact loses by being older than the newest one, and the age at which it has lost
/// half of that. The decay is hyperbolic, not exponential.
const FACT_DECAY: f32 = 0.15;
const FACT_HALF_LIFE_DAYS: f32 = 365.0;
/// The same for any memory, if the query asks for the "last time".
const LATEST_DECAY: f32 = 0.5;
const LATEST_HALF_LIFE_DAYS: f32 = 30.0;

/// The exponent and the limit of the [`nearness`] factor for a scope that is outnumbered.
const FAIR_SHARE: f32 = 0.17;
const MOST_FAVOUR: f32 = 2.0;

/// BM25's inverse document frequency, in the form that is always above zero.
pub(super) fn idf(doc_freq: usize, memories: usize) -> f32 {
    ((memories as f64 + 1.0) / (doc_freq as f64 + 0.5)).ln() as f32
}

/// Whether a keyword also counts for the followers and the episode of a memory that has it. A
/// frequent one does not: almost every memory is near one of its uses, so that would tell nothing.
pub(super) fn spreads(doc_freq: usize, memories: usize) -> bool {
    doc_freq <= (memories / 10).max(32)
}

/// The shares of a match that go to followers of these lengths. A length of 0 is no follower.
#[inline]
pub(super) fn follower_shares([first, second]: [u8; 2]) -> [f32; 2] {
    static BY_LENGTH: [[f32; 2]; 256] = {
        let (mut table, mut length) = ([[0.0; 2]; 256], 1);
        while length < table.len() {
            let brevity = (SHORT_FOLLOWER / length as f32).min(1.0);
            table[length] = [FIRST_FOLLOWER * brevity, SECOND_FOLLOWER * brevity];
            length += 1;
        }
        table
    };
    [BY_LENGTH[usize::from(first)][0], BY_LENGTH[usize::from(second)][1]]
}

/// The factor for the closeness of a message or a part of so many words.
pub(super) fn self_containment(length: u16) -> f32 {
    (f32::from(length) / SELF_CONTAINED).min(1.0).sqrt()
}

/// Whether a word names a speaker or a subject. `leading` counts the memories that start with it.
pub(super) fn is_speaker(doc_freq: usize, leading: impl FnOnce() -> usize) -> bool {
    doc_freq >= LEAST_LEADING
        && leading() >= LEAST_LEADING.max((LEADING_SHARE * doc_freq as f32).ceil() as usize)
}

/// The factor for a scope so many levels up, given the share of the visible memories that are in
/// it or nearer.
///
/// The distance breaks near ties. The share offsets the size of the farther scopes: among thousands
/// of parts of a manual, ten match any query by chance, and would crowd out a user's few facts.
pub(super) fn nearness(distance: usize, share: f32) -> f32 {
    (0.9 + 0.1 / (1 + distance) as f32) * share.powf(-FAIR_SHARE).min(MOST_FAVOUR)
}

/// How many of a recall's places messages must leave to parts, and how many to facts: two in ten.
pub(super) fn reserved_places(limit: usize) -> usize {
    limit.saturating_add(2) / 5
}

/// The factor for a fact that is so many `days` older than the newest.
pub(super) fn fact_recency(days: f32) -> f32 {
    1.0 - FACT_DECAY * days / (days + FACT_HALF_LIFE_DAYS)
}

/// The factor for a memory of so many `days` ago, if the query asks for the last time.
pub(super) fn latest_recency(days: f32) -> f32 {
    1.0 - LATEST_DECAY * days / (days + LATEST_HALF_LIFE_DAYS)
}

/// BM25's term frequency component, which is 1 for one use in a text of mean length:
///
/// ```text
/// frequency * (k1 + 1) / (frequency + k1 * (1 - b) + k1 * b * length / mean_length)
/// ```
#[derive(Clone, Copy)]
pub(super) struct Bm25 {
    constant: f32,
    per_word: f32,
}

impl Bm25 {
    pub(super) fn new(mean_length: f32) -> Self {
        let b = LEAST_B + (1.0 - LEAST_B) * (mean_length / LONG_TEXT).min(1.0);
        Self { constant: K1 * (1.0 - b), per_word: K1 * b / mean_length }
    }

    #[inline]
    pub(super) fn of(self, frequency: u32, length: u16) -> f32 {
        let frequency = frequency as f32;
        frequency * (1.0 + K1) / (frequency + self.constant + self.per_word * f32::from(length))
    }
}
