//! Finds the best memories of one index without scoring the others, by MaxScore (Turtle and Flood,
//! "Query evaluation: strategies and optimizations", 1995).
//!
//! This changes no result. The threshold is the score of the worst of the best so far, and a memory
//! is passed over only if an upper bound on its score is below that. Frequent keywords have most of
//! the postings and decide little. Those that cannot lift a memory over the threshold by themselves
//! are non-essential: their lists are not read, and are searched only for memories that come close.

use std::cmp::Reverse;

use super::accumulator::{Accumulator, highest};
use super::keywords::Keyword;
use super::signals::Signals;
use super::top::Top;
use super::{Hit, Visible, weights};
use crate::search::index::Index;

/// In an index with no more memories than this, reading a list takes less time than searching it.
const SMALL: usize = 4096;
/// Keywords are non-essential while they can give at most this share of the points needed. With a
/// larger share, too many memories would come close.
const NON_ESSENTIAL_SHARE: f32 = 0.5;
/// Slots are passed over this many at a time.
const BLOCK: usize = 16;
/// To raise the threshold early, the index is cut into this many parts, and the best memory of each
/// is offered first.
const SAMPLES: usize = 48;

/// Offers every memory of one visible index that can be among the best.
pub(super) fn select<'a>(
    visible: Visible<'a>,
    level: usize,
    signals: &Signals<'a>,
    top: &mut Top<'a, '_>,
) {
    let (index, distance) = visible;
    let keywords = &signals.keywords.finding;
    let (spreading, frequent) = keywords.split_at(keywords.partition_point(|word| word.spreads));
    let accumulator = Accumulator::new(index, level, signals, spreading);
    let mut selection = Selection { index, distance, accumulator, non_essential: frequent };

    if index.len() <= SMALL || signals.meaning.is_some() {
        selection.read_essential(0.0);
        selection.accumulator.add_meaning();
    }
    selection.offer_samples(top);
    let needed = selection.accumulator.too_few_points_for(top.threshold());
    selection.read_essential(NON_ESSENTIAL_SHARE * needed);
    selection.offer_the_rest(top);
}

struct Selection<'a, 's> {
    index: &'a Index,
    distance: usize,
    accumulator: Accumulator<'s>,
    /// The keywords that the accumulator lacks, by descending weight.
    non_essential: &'s [Keyword<'s>],
}

impl<'a> Selection<'a, '_> {
    /// Reads the lists of the rarest keywords, until the others can give at most `points`.
    fn read_essential(&mut self, points: f32) {
        let (mut upper_bound, keywords) = (0.0, self.non_essential);
        let is_within = |keyword: &&Keyword<'_>| {
            upper_bound += weights::keyword_upper_bound() * keyword.weight;
            upper_bound <= points
        };
        let staying = keywords.iter().rev().take_while(is_within).count();
        let (essential, non_essential) = keywords.split_at(keywords.len() - staying);
        essential.iter().for_each(|keyword| self.accumulator.add(keyword));
        self.non_essential = non_essential;
    }

    /// More than the non-essential keywords can give one memory.
    fn unread_points(&self) -> f32 {
        self.non_essential.iter().map(|word| weights::keyword_upper_bound() * word.weight).sum()
    }

    fn offer_samples(&mut self, top: &mut Top<'a, '_>) {
        let points = &self.accumulator.points;
        let part = points.len().div_ceil(SAMPLES).max(BLOCK);
        let mut maxima: Vec<_> =
            points.chunks(part).map(highest).zip((0..).step_by(part)).collect();
        maxima.sort_unstable_by_key(|&(max, _)| Reverse(max.to_bits()));
        let unread = self.unread_points();
        for (max, start) in maxima {
            if max <= self.floor(top, unread) {
                break;
            }
            let best = self.accumulator.points[start..].iter().position(|&points| points == max);
            self.offer(start + best.unwrap_or(0), unread, top);
        }
    }

    fn offer_the_rest(&mut self, top: &mut Top<'a, '_>) {
        let (slots, unread) = (self.index.slots(), self.unread_points());
        let mut floor = self.floor(top, unread);
        for start in (0..slots).step_by(BLOCK) {
            let block = start..slots.min(start + BLOCK);
            // With no early exit, this compiles to vector instructions.
            let points = self.accumulator.points[block.clone()].iter();
            if points.fold(false, |any, &points| any | (points > floor)) {
                for slot in block {
                    if self.accumulator.points[slot] > floor {
                        self.offer(slot, unread, top);
                    }
                }
                floor = self.floor(top, unread);
            }
        }
    }

    /// A memory needs more points than this in the accumulator to be worth offering.
    fn floor(&self, top: &Top<'_, '_>, unread: f32) -> f32 {
        (self.accumulator.too_few_points_for(top.threshold()) - unread).max(0.0)
    }

    fn offer(&mut self, slot: usize, unread: f32, top: &mut Top<'a, '_>) {
        let accumulator = &self.accumulator;
        let score =
            |points| accumulator.score(slot, points).filter(|&score| score >= top.threshold());
        let mut found = score(accumulator.points[slot] + unread);
        if found.is_some() && !self.non_essential.is_empty() {
            found = score(accumulator.points_with(self.non_essential, slot));
        }
        if found.is_some()
            && let Some(entry) = self.index.entry(slot)
        {
            top.offer(Hit { entry, distance: self.distance, score: found });
        }
        // So that no later pass offers it again.
        self.accumulator.points[slot] = f32::NEG_INFINITY;
    }
}
