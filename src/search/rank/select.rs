//! Finds the best memories of one index without scoring the others, by MaxScore (Turtle and Flood,
//! "Query evaluation: strategies and optimizations", 1995).
//!
//! The threshold is the lowest score in the top list, once that is full. A memory is skipped only if
//! an upper bound on its score is below the threshold, so the results are those of scoring them all.
//!
//! Frequent keywords have most of the postings and add few points. Those that together cannot lift a
//! memory over the threshold are non-essential. Their lists are never read in full: they are only
//! searched for the memories that other keywords have brought close to the threshold.

use std::cmp::Reverse;

use super::accumulator::{Accumulator, highest};
use super::keywords::Keyword;
use super::signals::Signals;
use super::top::TopK;
use super::{Hit, Visible};
use crate::kind::MemoryKind;
use crate::search::cpu::prefetch;
use crate::search::index::Index;

/// In an index with no more memories than this, reading a list takes less time than searching it.
const SMALL: usize = 4096;
/// Keywords are non-essential while they can give at most this share of the points needed. With a
/// larger share, too many memories would come close.
const NON_ESSENTIAL_SHARE: f32 = 0.75;
/// The slots are scanned in blocks of this many, and a block with too few points is skipped.
const BLOCK: usize = 32;
/// Candidates are scored this many at a time, so that their cache misses overlap.
const BATCH: usize = 64;

/// Offers every memory of one visible index that can be among the best.
pub(super) fn select<'a>(
    visible: Visible<'a>,
    ordinal: usize,
    signals: &Signals<'a>,
    top: &mut TopK<'a, '_>,
) {
    let mut max_score = MaxScore::new(visible, ordinal, signals);
    // Meaning and time give points only to found memories. With either, every list must be read to
    // know which those are.
    if max_score.index.len() <= SMALL || signals.meaning.is_some() || signals.timing.has_period() {
        max_score.read_everything();
    } else {
        let upper_bound = |keyword| max_score.accumulator.upper_bound(keyword);
        max_score.upper_bounds = max_score.non_essential.iter().map(upper_bound).collect();
    }
    // The first pass offers only the memories with the most points so far, to raise the threshold.
    max_score.find_block_maxima();
    max_score.offer_above(just_under_the_best(&max_score.block_maxima, top.limit()), top);

    // That threshold decides which lists are essential. The second pass adds those, and offers every
    // other memory that can still reach it.
    let needed = max_score.accumulator.too_few_points_for(top.threshold());
    let essential = max_score.count_essential(NON_ESSENTIAL_SHARE * needed);
    if essential > 0 {
        max_score.read(essential);
        max_score.find_block_maxima();
    }
    max_score.offer_above(0.0, top);
}

/// Offers the memories of a `kind` that the index has few of. [`select`] would offer all the others
/// too, because a memory that `top` refuses does not raise the threshold.
pub(super) fn select_of_kind<'a>(
    kind: MemoryKind,
    visible @ (index, _): Visible<'a>,
    ordinal: usize,
    signals: &Signals<'a>,
    top: &mut TopK<'a, '_>,
) {
    let mut max_score = MaxScore::new(visible, ordinal, signals);
    max_score.read_everything();
    for slot in index.slots_of(kind) {
        if max_score.accumulator.points[slot] > 0.0 {
            max_score.batch.push((slot, 0.0));
        }
        if max_score.batch.len() == BATCH {
            max_score.offer_batch(0.0, top);
        }
    }
    max_score.offer_batch(0.0, top);
}

/// The state of the search in one index.
///
/// Invariant: the points of a memory that has not been offered are at most what the accumulator has
/// for it, plus the sum of `upper_bounds`.
struct MaxScore<'a, 's> {
    index: &'a Index,
    distance: usize,
    accumulator: Accumulator<'s>,
    /// The keywords that have not been added to the accumulator, by descending weight.
    non_essential: &'s [Keyword<'s>],
    /// For each of those, an upper bound on the points that it gives any memory.
    upper_bounds: Vec<f32>,
    /// For each block of slots, the most points that any of its slots has.
    block_maxima: Vec<f32>,
    /// Slots to offer, each with room for an upper bound on its score.
    batch: Vec<(usize, f32)>,
}

impl<'a: 's, 's> MaxScore<'a, 's> {
    /// Starts with the points of the keywords that spread.
    fn new((index, distance): Visible<'a>, ordinal: usize, signals: &'s Signals<'a>) -> Self {
        let keywords = &signals.keywords.finding;
        let (spreading, frequent) =
            keywords.split_at(keywords.partition_point(|word| word.spreads));
        Self {
            index,
            distance,
            accumulator: Accumulator::new(index, ordinal, signals, spreading),
            non_essential: frequent,
            upper_bounds: Vec::new(),
            block_maxima: Vec::new(),
            batch: Vec::with_capacity(BATCH),
        }
    }

    /// Adds all the other keywords, then meaning and time.
    fn read_everything(&mut self) {
        self.read(self.non_essential.len());
        self.accumulator.add_meaning();
        self.accumulator.add_period();
    }

    /// How many more lists must be read, so that the others can give at most `points`.
    fn count_essential(&self, points: f32) -> usize {
        let mut unread = 0.0;
        for (at, upper_bound) in self.upper_bounds.iter().enumerate().rev() {
            unread += upper_bound;
            if unread > points {
                return at + 1;
            }
        }
        0
    }

    /// Adds the first `count` non-essential keywords to the accumulator, which makes them essential.
    fn read(&mut self, count: usize) {
        let (essential, non_essential) = self.non_essential.split_at(count);
        essential.iter().for_each(|keyword| self.accumulator.add(keyword));
        self.non_essential = non_essential;
        self.upper_bounds.drain(..count.min(self.upper_bounds.len()));
    }

    fn find_block_maxima(&mut self) {
        let (blocks, rest) = self.accumulator.points.as_chunks::<BLOCK>();
        self.block_maxima =
            blocks.iter().map(|block| highest(block)).chain([highest(rest)]).collect();
    }

    /// Offers the memories with more points than `lowest` that can reach the threshold. The last
    /// slots go first, since they tend to be the newest and so to win ties.
    fn offer_above(&mut self, lowest: f32, top: &mut TopK<'a, '_>) {
        let unread: f32 = self.upper_bounds.iter().sum();
        let mut blocks_left = self.block_maxima.len();
        while blocks_left > 0 {
            let floor = lowest.max(self.accumulator.too_few_points_for(top.threshold()) - unread);
            blocks_left = self.fill_batch(blocks_left, floor);
            self.offer_batch(unread, top);
        }
    }

    /// Fills the batch with slots that have more points than `floor`, going backwards through the
    /// first `blocks_left` blocks. Returns how many of those it has not reached.
    fn fill_batch(&mut self, mut blocks_left: usize, floor: f32) -> usize {
        while let Some(block) =
            self.block_maxima[..blocks_left].iter().rposition(|&max| max > floor)
        {
            if self.batch.len() >= BATCH {
                return block + 1;
            }
            let slots =
                (block * BLOCK..).zip(&self.accumulator.points[block * BLOCK..]).take(BLOCK);
            self.batch
                .extend(slots.filter(|&(_, &points)| points > floor).map(|(slot, _)| (slot, 0.0)));
            blocks_left = block;
        }
        0
    }

    /// Empties the batch into `top`, highest upper bound first, so that the threshold rises early.
    /// `unread` is the most that the non-essential keywords can add to any memory's points.
    fn offer_batch(&mut self, unread: f32, top: &mut TopK<'a, '_>) {
        let Self { index, accumulator, batch, .. } = self;
        prefetch(batch.iter().map(|&(slot, _)| index.features[slot].is_some()));
        for (slot, upper_bound) in batch.iter_mut() {
            *upper_bound = accumulator.score(*slot, accumulator.points[*slot] + unread);
        }
        batch.retain(|&(_, upper_bound)| upper_bound >= top.threshold());
        batch.sort_unstable_by_key(|&(slot, upper_bound)| Reverse((upper_bound.to_bits(), slot)));
        let likeliest = batch.iter().take(top.limit());
        prefetch(likeliest.map(|&(slot, _)| index.entry(slot).map(|entry| entry.fingerprint)));

        for (slot, mut score) in batch.drain(..) {
            // `score` is still an upper bound, unless there is no non-essential keyword.
            if score >= top.threshold() && !self.non_essential.is_empty() {
                score = accumulator.score(slot, accumulator.points_with(self.non_essential, slot));
            }
            if score >= top.threshold()
                && let Some(entry) = index.entry(slot)
            {
                top.offer(Hit { entry, distance: self.distance, score: Some(score) });
            }
            // So that no later pass offers it again.
            accumulator.points[slot] = f32::NEG_INFINITY;
        }
    }
}

/// The cut-off for the first pass: points that at least `count` slots exceed, and usually few more.
///
/// The blocks are divided into at most [`BATCH`] groups, and the cut-off is just under the
/// `count`-th highest of the groups' maxima. It is 0 if fewer than `count` groups have points.
fn just_under_the_best(block_maxima: &[f32], count: usize) -> f32 {
    let group = block_maxima.len().div_ceil(BATCH);
    let mut maxima: Vec<_> = block_maxima.chunks(group).map(highest).collect();
    if count > maxima.len() {
        return 0.0;
    }
    let (_, nth, _) = maxima.select_nth_unstable_by_key(count - 1, |max| Reverse(max.to_bits()));
    nth.next_down().max(0.0)
}
