//! The points that the memories of one index earn for one query, added one term at a time.

use super::keywords::Keyword;
use super::signals::Signals;
use super::weights;
use crate::search::index::{Context, FOLLOWERS, Index, Posting};

pub(super) struct Accumulator<'a> {
    index: &'a Index,
    /// Which of the visible indexes it is.
    level: usize,
    signals: &'a Signals<'a>,
    nearness: f32,
    /// By slot. A memory is found if it has any.
    pub(super) points: Vec<f32>,
    /// By episode number: what each found memory of the episode gets.
    episode_points: Vec<f32>,
    /// The most that [`score`](Self::score) adds to any memory's points.
    most_added: f32,
}

impl<'a> Accumulator<'a> {
    /// Starts with the `spreading` keywords, and with the memories that a time alone finds.
    pub(super) fn new(
        index: &'a Index,
        level: usize,
        signals: &'a Signals<'a>,
        spreading: &[Keyword<'_>],
    ) -> Self {
        let mut accumulator = Self {
            index,
            level,
            signals,
            nearness: signals.nearness[level],
            points: vec![0.0; index.slots()],
            episode_points: vec![0.0; index.episodes.count() + 1],
            most_added: 0.0,
        };
        let mut seen = (BitSet::new(index.slots()), BitSet::new(index.episodes.count() + 1));
        for keyword in spreading {
            accumulator.spread(keyword, &mut seen);
        }
        // A memory with no episode has had its share already.
        accumulator.episode_points[0] = 0.0;
        if signals.finds_by_time {
            accumulator.find_by_time();
        }
        let qualifying = signals.keywords.qualifying.iter().map(|keyword| keyword.weight);
        accumulator.most_added =
            highest(&accumulator.episode_points) + signals.timing.weight + qualifying.sum::<f32>();
        accumulator
    }

    /// A keyword counts once for a memory: as its own, or else as that of the nearest memory before
    /// it. So talking around a word never adds up to more than saying it.
    ///
    /// This is most of the time of a recall in a large scope. The sets are only room to work in.
    fn spread(&mut self, keyword: &Keyword<'_>, (slots, episodes): &mut (BitSet, BitSet)) {
        let (weight, bm25) = (keyword.weight, self.signals.bm25);
        let list = &keyword.matches.lists[self.level];
        let (points, episode_points) = (&mut self.points[..], &mut self.episode_points[..]);
        slots.clear();
        episodes.clear();
        list.parts().flatten().for_each(|posting| slots.insert(posting.slot()));

        // Conditions are multiplied in, because a processor cannot predict them.
        for posting in list.parts().flatten() {
            let slot = posting.slot();
            let Context { followers, follower_lengths, length, episode } =
                self.index.episodes.contexts[slot];
            let earned = weight * bm25.of(posting.frequency(), length);
            let episode = episode as usize;
            let flat = weights::DELTA + weights::EPISODE * f32::from(episode == 0);
            points[slot] += earned + weight * flat;

            let is_first = !episodes.contains(episode);
            episode_points[episode] += weight * weights::EPISODE * f32::from(is_first);
            episodes.insert(episode);

            let mut borrows = true;
            for (follower, share) in
                followers.into_iter().zip(weights::follower_shares(follower_lengths))
            {
                borrows &= !slots.contains(follower as usize);
                points[follower as usize] += share * earned * f32::from(borrows);
            }
        }
    }

    /// Gives the least points there are, so that [`score`](Self::score) is left with the period's.
    fn find_by_time(&mut self) {
        for (points, features) in self.points.iter_mut().zip(self.index.features.iter()) {
            if features.is_some_and(|features| self.signals.timing.includes(features.recorded_at)) {
                *points += f32::MIN_POSITIVE;
            }
        }
    }

    /// Adds a keyword that does not spread.
    pub(super) fn add(&mut self, keyword: &Keyword<'_>) {
        for &posting in keyword.matches.lists[self.level].parts().flatten() {
            self.points[posting.slot()] += self.earned(keyword, posting);
        }
    }

    /// The points of one slot, as if `keywords` had been [added](Self::add).
    pub(super) fn points_with(&self, keywords: &[Keyword<'_>], slot: usize) -> f32 {
        let earned = |keyword: &Keyword<'_>| {
            Some(self.earned(keyword, keyword.matches.lists[self.level].find(slot)?))
        };
        keywords.iter().filter_map(earned).fold(self.points[slot], |sum, earned| sum + earned)
    }

    #[inline]
    fn earned(&self, keyword: &Keyword<'_>, posting: Posting) -> f32 {
        let length = self.index.episodes.contexts[posting.slot()].length;
        let own = self.signals.bm25.of(posting.frequency(), length);
        keyword.weight * (own + (weights::DELTA + weights::EPISODE))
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
            let Context { followers, follower_lengths, episode, length } = contexts[slot];
            let own = if episode == 0 { own } else { own * weights::self_containment(length) };
            self.points[slot] += f32::MIN_POSITIVE;
            closest[episode as usize] = closest[episode as usize].max(own);
            let followers = followers.map(|follower| follower as usize).into_iter();
            let followers = followers.zip(weights::follower_shares(follower_lengths));
            for (slot, share) in followers.chain([(slot, 1.0)]) {
                shares[slot] = shares[slot].max(share * own);
                reached.push(slot);
            }
        }
        for slot in reached {
            // Taken, so that a slot that was reached twice gets its share once.
            let share = std::mem::take(&mut shares[slot]);
            if self.points[slot] > 0.0 {
                let as_episode = weights::EPISODE * f32::from(contexts[slot].episode == 0);
                self.points[slot] += weight * share * (1.0 + as_episode);
            }
        }
        for (points, &closest) in self.episode_points.iter_mut().zip(&closest).skip(1) {
            *points += weight * weights::EPISODE * closest;
        }
        self.most_added += weight * weights::EPISODE;
    }

    /// The score of the memory in `slot`, if it is found with `points`. It never falls as they rise.
    /// `None` if the memory was removed.
    #[inline]
    pub(super) fn score(&self, slot: usize, points: f32) -> Option<f32> {
        let Signals { keywords, timing, .. } = self.signals;
        let features = self.index.features[slot].as_ref()?;
        let episode = self.episode_points[self.index.episodes.contexts[slot].episode as usize];
        let has = |keyword: &&Keyword<'_>| keyword.matches.lists[self.level].find(slot).is_some();
        let qualifiers: f32 = keywords.qualifying.iter().filter(has).map(|word| word.weight).sum();
        let (dated, recency) = timing.of(features);
        let speaker =
            if keywords.speakers.contains(&features.first_word) { weights::SPEAKER } else { 1.0 };
        Some((points + episode + qualifiers + dated) * speaker * recency * self.nearness)
    }

    /// No memory with this many points or fewer reaches `score`.
    pub(super) fn too_few_points_for(&self, score: f32) -> f32 {
        const ROUNDING: f32 = 0.9999;
        let speaker =
            if self.signals.keywords.speakers.is_empty() { 1.0 } else { weights::SPEAKER };
        ROUNDING * score / (self.nearness * speaker) - self.most_added
    }
}

/// The highest of `points`, or 0. Positive floats are ordered as their bits are, and a maximum of
/// integers compiles to vector instructions.
#[inline]
pub(super) fn highest(points: &[f32]) -> f32 {
    let bits = points.iter().map(|points| points.to_bits().cast_signed());
    f32::from_bits(bits.fold(0, i32::max).cast_unsigned())
}

struct BitSet(Vec<u64>);

impl BitSet {
    fn new(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64)])
    }

    fn clear(&mut self) {
        self.0.fill(0);
    }

    fn insert(&mut self, at: usize) {
        self.0[at / 64] |= 1 << (at % 64);
    }

    fn contains(&self, at: usize) -> bool {
        self.0[at / 64] >> (at % 64) & 1 == 1
    }
}
