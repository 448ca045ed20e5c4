//! Term-at-a-time scoring: adds each keyword's posting list to an array of points, one for each slot.

use super::keywords::Keyword;
use super::signals::Signals;
use super::weights;
use crate::search::calendar::Fit;
use crate::search::index::{FOLLOWERS, Impacts, Index, Posting};

/// Bounds are loosened by this factor, so that they still hold after floating-point rounding.
const ROUNDING: f32 = 0.9999;

pub(super) struct Accumulator<'a> {
    index: &'a Index,
    /// Which of the visible indexes it is.
    ordinal: usize,
    signals: &'a Signals<'a>,
    nearness: f32,
    /// By slot. A memory is found if its points are above 0. There are [`FOLLOWERS`] spare places at
    /// the end, so that [`spread`](Self::spread) can write past the last slot without a check.
    pub(super) points: Vec<f32>,
    /// By episode number: what each found memory of the episode gets.
    episode_points: Vec<f32>,
    /// An upper bound on what [`score`](Self::score) adds to a memory's points for its episode.
    most_for_episode: f32,
    /// An upper bound on what it adds for qualifiers.
    most_for_qualifiers: f32,
    /// An upper bound on the factor by which it then multiplies the sum.
    highest_factor: f32,
}

impl<'a> Accumulator<'a> {
    /// Starts with the `spreading` keywords.
    pub(super) fn new(
        index: &'a Index,
        ordinal: usize,
        signals: &'a Signals<'a>,
        spreading: &[Keyword<'_>],
    ) -> Self {
        let (keywords, nearness) = (&signals.keywords, signals.nearness[ordinal]);
        let speaker = if keywords.speakers.is_empty() { 1.0 } else { weights::SPEAKER };
        let mut accumulator = Self {
            index,
            ordinal,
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
        // Number 0 collects all memories with no episode, which must not share points. `spread` has
        // given each of them the episode's share directly.
        accumulator.episode_points[0] = 0.0;
        accumulator.most_for_episode = highest(&accumulator.episode_points);
        accumulator
    }

    /// Adds a keyword's points to the memories that have it, to their followers and to their episodes.
    ///
    /// Two invariants keep a much repeated word from adding up:
    ///
    /// - A memory gets points for the keyword once: for its own use of it, or else as a follower of
    ///   the nearest earlier memory that has it.
    /// - An episode gets points for the keyword once. `last_keywords` records, for each episode, the
    ///   `number` of the last keyword that counted for it.
    ///
    /// This loop takes most of the time of a recall in a large scope, so it avoids branches.
    fn spread(&mut self, keyword: &Keyword<'_>, number: u32, last_keywords: &mut [u32]) {
        let (weight, bm25, episodes) = (keyword.weight, self.signals.bm25, &self.index.episodes);
        let list = &keyword.matches.lists[self.ordinal];
        let (points, episode_points) = (&mut self.points[..], &mut self.episode_points[..]);
        // `if_alone` and `if_first` are indexed by a condition, as `[if false, if true]`, because a
        // branch would often be mispredicted. The conditions are that the memory has no episode,
        // and so gets the episode's share itself, and that it is its episode's first match.
        let (for_presence, for_episode) = (weight * weights::DELTA, weight * weights::EPISODE);
        let (if_alone, if_first) = ([for_presence, for_presence + for_episode], [0.0, for_episode]);

        // The list is read backwards, so that the next higher slot with the keyword is always known.
        let mut next_match = usize::MAX;
        for part in list.parts().rev() {
            for posting in part.iter().rev() {
                let slot = posting.slot();
                let neighbourhood = episodes.neighbourhoods[slot];
                let earned = weight * bm25.of(posting.frequency(), neighbourhood.length);
                let episode = neighbourhood.episode();
                points[slot] += earned + if_alone[usize::from(episode == 0)];
                episode_points[episode] += if_first[usize::from(last_keywords[episode] != number)];
                last_keywords[episode] = number;

                if neighbourhood.is_scattered() {
                    let lacking =
                        episodes.followers(slot).take_while(|&slot| list.find(slot).is_none());
                    for (follower, share) in
                        lacking.zip(weights::follower_shares(neighbourhood.follower_lengths))
                    {
                        points[follower] += share * earned;
                    }
                } else {
                    // The followers are in the next two slots. One at or after `next_match` gets its
                    // points from that match, so its length is multiplied by 0: "no follower".
                    let lacks = |nth: usize| u8::from(slot + nth < next_match);
                    let [a, b] = neighbourhood.follower_lengths;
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
        for (slots, fit) in self.signals.timing.runs(self.ordinal) {
            let finds = self.signals.finds_by_time && fit == Fit::Inside;
            let dated = self.signals.timing.points(fit);
            let found = self.points[slots].iter_mut().filter(|points| finds || **points > 0.0);
            found.for_each(|points| *points += dated);
        }
    }

    /// Adds a keyword that does not spread.
    pub(super) fn add(&mut self, keyword: &Keyword<'_>) {
        let (earned, points) = (self.earned(keyword), &mut self.points[..]);
        for part in keyword.matches.lists[self.ordinal].parts() {
            for &posting in part {
                points[posting.slot()] += earned(posting);
            }
        }
    }

    /// The points of one slot, as if `keywords` had been [added](Self::add). It must add the same
    /// values in the same order, so that pruning does not change how a score is rounded.
    pub(super) fn points_with(&self, keywords: &[Keyword<'_>], slot: usize) -> f32 {
        let mut points = self.points[slot];
        for keyword in keywords {
            if let Some(posting) = keyword.matches.lists[self.ordinal].find(slot) {
                points += self.earned(keyword)(posting);
            }
        }
        points
    }

    /// An upper bound on the points that any memory gets from a keyword that does not spread.
    pub(super) fn upper_bound(&self, keyword: &Keyword<'_>) -> f32 {
        let impacts =
            keyword.matches.impacts(self.index, self.ordinal).into_iter().flat_map(Impacts::iter);
        let best = impacts.map(|(frequency, length)| self.signals.bm25.of(frequency, length));
        keyword.weight * (best.fold(0.0, f32::max) + weights::DELTA + weights::EPISODE) / ROUNDING
    }

    /// What a keyword that does not spread gives for each of its postings.
    fn earned(&self, keyword: &Keyword<'_>) -> impl Fn(Posting) -> f32 + use<'a> {
        let (weight, bm25, index) = (keyword.weight, self.signals.bm25, self.index);
        move |posting| {
            let own =
                bm25.of(posting.frequency(), index.episodes.neighbourhoods[posting.slot()].length);
            weight * (own + (weights::DELTA + weights::EPISODE))
        }
    }

    /// Adds the points for each vector's closeness to the query, which spread to followers and
    /// episodes as a keyword's do.
    ///
    /// A follower gets its share only if it has been found in some other way. So this must be called
    /// after every keyword has been added.
    pub(super) fn add_meaning(&mut self) {
        let Some((closeness, weight)) = &self.signals.meaning else { return };
        let found = &closeness.found[self.ordinal];
        let neighbourhoods = &self.index.episodes.neighbourhoods;
        // By slot: the highest of its own closeness and the shares that it gets as a follower.
        let mut shares = vec![0.0_f32; self.points.len()];
        // By episode number: the highest closeness of any of its memories.
        let mut closest = vec![0.0_f32; self.episode_points.len()];
        let mut reached = Vec::with_capacity(found.len() * (1 + FOLLOWERS));
        for &(slot, own) in found {
            let neighbourhood = neighbourhoods[slot];
            let episode = neighbourhood.episode();
            let own = if episode == 0 {
                own
            } else {
                own * weights::self_containment(neighbourhood.length)
            };
            // Marks the memory as found, even if its closeness is 0.
            self.points[slot] += f32::MIN_POSITIVE;
            closest[episode] = closest[episode].max(own);
            let followers = self.index.episodes.followers(slot);
            let followers = followers.zip(weights::follower_shares(neighbourhood.follower_lengths));
            for (slot, share) in followers.chain([(slot, 1.0)]) {
                shares[slot] = shares[slot].max(share * own);
                reached.push(slot);
            }
        }
        for slot in reached {
            // Taken, so that a slot that was reached twice gets its share once.
            let share = std::mem::take(&mut shares[slot]);
            if self.points[slot] > 0.0 {
                // A memory with no episode gets the episode's share itself.
                let as_episode = weights::EPISODE * f32::from(neighbourhoods[slot].episode() == 0);
                self.points[slot] += weight * share * (1.0 + as_episode);
            }
        }
        for (points, &closest) in self.episode_points.iter_mut().zip(&closest).skip(1) {
            *points += weight * weights::EPISODE * closest;
        }
        self.most_for_episode += weight * weights::EPISODE;
    }

    /// The score of the memory in `slot`, if it is found with `points`. A removed memory scores 0.
    ///
    /// The score must be monotonic in `points`. Pruning relies on that to turn an upper bound on the
    /// points into an upper bound on the score.
    #[inline]
    pub(super) fn score(&self, slot: usize, points: f32) -> f32 {
        let Signals { keywords, timing, .. } = self.signals;
        let Some(features) = &self.index.features[slot] else { return 0.0 };
        let episode = self.episode_points[self.index.episodes.neighbourhoods[slot].episode()];
        let has = |keyword: &&Keyword<'_>| keyword.matches.lists[self.ordinal].find(slot).is_some();
        let qualifiers: f32 = keywords.qualifying.iter().filter(has).map(|word| word.weight).sum();

        let speaker =
            if keywords.speakers.contains(&features.first_word) { weights::SPEAKER } else { 1.0 };
        (points + episode + qualifiers) * speaker * timing.factor(features) * self.nearness
    }

    /// Turns a threshold on scores into one on points: a memory needs more points than the result
    /// to reach `score`, even with every bonus.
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
