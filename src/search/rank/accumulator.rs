//! The points that the memories of one index earn for one query, added one term at a time.

use super::keywords::Keyword;
use super::signals::Signals;
use super::weights;
use crate::search::calendar::Fit;
use crate::search::index::{FOLLOWERS, Impacts, Index, Posting};

/// Makes a bound safe against the rounding of sums.
const ROUNDING: f32 = 0.9999;

pub(super) struct Accumulator<'a> {
    index: &'a Index,
    /// Which of the visible indexes it is.
    level: usize,
    signals: &'a Signals<'a>,
    nearness: f32,
    /// By slot, with room for the followers of the last. A memory is found if it has any.
    pub(super) points: Vec<f32>,
    /// By episode number: what each found memory of the episode gets.
    episode_points: Vec<f32>,
    /// The most that [`score`](Self::score) adds to any memory's points, for its episode and for
    /// qualifiers, and the most by which it then multiplies them.
    most_for_episode: f32,
    most_for_qualifiers: f32,
    highest_factor: f32,
}

impl<'a> Accumulator<'a> {
    /// Starts with the `spreading` keywords.
    pub(super) fn new(
        index: &'a Index,
        level: usize,
        signals: &'a Signals<'a>,
        spreading: &[Keyword<'_>],
    ) -> Self {
        let (keywords, nearness) = (&signals.keywords, signals.nearness[level]);
        let speaker = if keywords.speakers.is_empty() { 1.0 } else { weights::SPEAKER };
        let mut accumulator = Self {
            index,
            level,
            signals,
            nearness,
            points: vec![0.0; index.slots() + FOLLOWERS],
            episode_points: vec![0.0; index.episodes.count() + 1],
            most_for_episode: 0.0,
            most_for_qualifiers: keywords.qualifying.iter().map(|keyword| keyword.weight).sum(),
            highest_factor: nearness * speaker,
        };
        let mut last_keywords = vec![u32::MAX; accumulator.episode_points.len()];
        for (keyword, number) in spreading.iter().zip(0..) {
            accumulator.spread(keyword, number, &mut last_keywords);
        }
        // A memory with no episode has had its share already.
        accumulator.episode_points[0] = 0.0;
        accumulator.most_for_episode = highest(&accumulator.episode_points);
        accumulator
    }

    /// A keyword counts once for a memory: as its own, or else as that of the nearest memory before
    /// it. So talking around a word never adds up to more than saying it.
    ///
    /// It counts once for an episode too, however many of the episode's memories have it. To see to
    /// that, `last_keywords` has the `number` of the last keyword that counted for each episode.
    ///
    /// This loop is most of the time of a recall in a large scope.
    fn spread(&mut self, keyword: &Keyword<'_>, number: u32, last_keywords: &mut [u32]) {
        let (weight, bm25, episodes) = (keyword.weight, self.signals.bm25, &self.index.episodes);
        let list = &keyword.matches.lists[self.level];
        let (points, episode_points) = (&mut self.points[..], &mut self.episode_points[..]);
        // Tables of what to add if a condition is false or true, since a branch on it would often
        // be mispredicted.
        // A memory with no episode gets the episode's share itself.
        let (for_presence, for_episode) = (weight * weights::DELTA, weight * weights::EPISODE);
        let (if_alone, if_first) = ([for_presence, for_presence + for_episode], [0.0, for_episode]);

        let mut next_match = usize::MAX;
        for part in list.parts().rev() {
            for posting in part.iter().rev() {
                let slot = posting.slot();
                let context = episodes.contexts[slot];
                let earned = weight * bm25.of(posting.frequency(), context.length);
                let episode = context.episode();
                points[slot] += earned + if_alone[usize::from(episode == 0)];
                episode_points[episode] += if_first[usize::from(last_keywords[episode] != number)];
                last_keywords[episode] = number;

                if context.is_scattered() {
                    let lacking =
                        episodes.followers(slot).take_while(|&slot| list.find(slot).is_none());
                    for (follower, share) in
                        lacking.zip(weights::follower_shares(context.follower_lengths))
                    {
                        points[follower] += share * earned;
                    }
                } else {
                    let lacks = |nth: usize| u8::from(slot + nth < next_match);
                    let [a, b] = context.follower_lengths;
                    let shares = weights::follower_shares([a * lacks(1), b * lacks(2)]);
                    points[slot + 1] += shares[0] * earned;
                    points[slot + 2] += shares[1] * earned;
                }
                next_match = slot;
            }
        }
    }

    /// Adds the points of the period that the query names. Only found memories get them, so it must
    /// come after the keywords and the meaning.
    pub(super) fn add_period(&mut self) {
        for (slots, fit) in self.signals.timing.runs(self.level) {
            let finds = self.signals.finds_by_time && fit == Fit::Inside;
            let dated = self.signals.timing.points(fit);
            let found = self.points[slots].iter_mut().filter(|points| finds || **points > 0.0);
            found.for_each(|points| *points += dated);
        }
    }

    /// Adds a keyword that does not spread.
    pub(super) fn add(&mut self, keyword: &Keyword<'_>) {
        let (earned, points) = (self.earned(keyword), &mut self.points[..]);
        for part in keyword.matches.lists[self.level].parts() {
            for &posting in part {
                points[posting.slot()] += earned(posting);
            }
        }
    }

    /// The points of one slot, as if `keywords` had been [added](Self::add).
    pub(super) fn points_with(&self, keywords: &[Keyword<'_>], slot: usize) -> f32 {
        let earned = |keyword: &Keyword<'_>| {
            keyword.matches.lists[self.level].find(slot).map(self.earned(keyword))
        };
        keywords.iter().filter_map(earned).fold(self.points[slot], |sum, earned| sum + earned)
    }

    /// An upper bound on the points that any memory gets from a keyword that does not spread.
    pub(super) fn upper_bound(&self, keyword: &Keyword<'_>) -> f32 {
        let impacts =
            keyword.matches.impacts(self.index, self.level).into_iter().flat_map(Impacts::iter);
        let best = impacts.map(|(frequency, length)| self.signals.bm25.of(frequency, length));
        keyword.weight * (best.fold(0.0, f32::max) + weights::DELTA + weights::EPISODE) / ROUNDING
    }

    /// What a keyword that does not spread gives for each of its postings.
    fn earned(&self, keyword: &Keyword<'_>) -> impl Fn(Posting) -> f32 + use<'a> {
        let (weight, bm25, index) = (keyword.weight, self.signals.bm25, self.index);
        move |posting| {
            let own = bm25.of(posting.frequency(), index.episodes.contexts[posting.slot()].length);
            weight * (own + (weights::DELTA + weights::EPISODE))
        }
    }

    /// Adds closeness, which spreads through episodes as a keyword does. It must come after every
    /// keyword, because a neighbour's closeness adds to a found memory and finds none.
    pub(super) fn add_meaning(&mut self) {
        let Some((closeness, weight)) = &self.signals.meaning else { return };
        let found = &closeness.found[self.level];
        let contexts = &self.index.episodes.contexts;
        let mut shares = vec![0.0_f32; self.points.len()];
        let mut closest = vec![0.0_f32; self.episode_points.len()];
        let mut reached = Vec::with_capacity(found.len() * (1 + FOLLOWERS));
        for &(slot, own) in found {
            let context = contexts[slot];
            let episode = context.episode();
            let own =
                if episode == 0 { own } else { own * weights::self_containment(context.length) };
            self.points[slot] += f32::MIN_POSITIVE;
            closest[episode] = closest[episode].max(own);
            let followers = self.index.episodes.followers(slot);
            let followers = followers.zip(weights::follower_shares(context.follower_lengths));
            for (slot, share) in followers.chain([(slot, 1.0)]) {
                shares[slot] = shares[slot].max(share * own);
                reached.push(slot);
            }
        }
        for slot in reached {
            // Taken, so that a slot that was reached twice gets its share once.
            let share = std::mem::take(&mut shares[slot]);
            if self.points[slot] > 0.0 {
                let as_episode = weights::EPISODE * f32::from(contexts[slot].episode() == 0);
                self.points[slot] += weight * share * (1.0 + as_episode);
            }
        }
        for (points, &closest) in self.episode_points.iter_mut().zip(&closest).skip(1) {
            *points += weight * weights::EPISODE * closest;
        }
        self.most_for_episode += weight * weights::EPISODE;
    }

    /// The score of the memory in `slot`, if it is found with `points`. It never falls as they rise.
    /// A memory that was removed scores 0.
    #[inline]
    pub(super) fn score(&self, slot: usize, points: f32) -> f32 {
        let Signals { keywords, timing, .. } = self.signals;
        let Some(features) = &self.index.features[slot] else { return 0.0 };
        let episode = self.episode_points[self.index.episodes.contexts[slot].episode()];
        let has = |keyword: &&Keyword<'_>| keyword.matches.lists[self.level].find(slot).is_some();
        let qualifiers: f32 = keywords.qualifying.iter().filter(has).map(|word| word.weight).sum();

        let speaker =
            if keywords.speakers.contains(&features.first_word) { weights::SPEAKER } else { 1.0 };
        (points + episode + qualifiers) * speaker * timing.factor(features) * self.nearness
    }

    /// No memory with this many points or fewer reaches `score`.
    pub(super) fn too_few_points_for(&self, score: f32) -> f32 {
        ROUNDING * score / self.highest_factor - self.most_for_episode - self.most_for_qualifiers
    }
}

/// The highest of `points`, or 0. Positive floats are ordered as their bits are, and a maximum of
/// integers compiles to vector instructions.
#[inline(always)]
pub(super) fn highest(points: &[f32]) -> f32 {
    let bits = points.iter().map(|points| points.to_bits().cast_signed());
    f32::from_bits(bits.fold(0, i32::max).cast_unsigned())
}
