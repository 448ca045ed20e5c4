//! What the time of its recording does to a memory's score.

use std::ops::Range;

use super::{Visible, weights};
use crate::kind::MemoryKind;
use crate::search::calendar::{Clock, Fit, Period, When};
use crate::search::index::{Features, Index};
use crate::store::backend::Timestamp;

const HOUR_MICROS: i64 = 3_600 * 1_000_000;

pub(super) struct Timing {
    when: Option<When>,
    /// For each visible index: the runs of slots that are in or near the period that the query names.
    runs: Vec<Vec<(Range<usize>, Fit)>>,
    /// The points for a memory in that period.
    weight: f32,
    newest_fact: Option<Timestamp>,
    now: Timestamp,
}

impl Timing {
    /// `rarest` is the weight of the query's rarest keyword, which caps the weight of a date.
    pub(super) fn new(
        when: Option<When>,
        clock: Clock,
        rarest: Option<f32>,
        visible: &[Visible<'_>],
    ) -> Self {
        let newest_facts = visible.iter().filter_map(|(index, _)| index.facts().next());
        let newest_fact = newest_facts.map(|fact| fact.recorded_at).max();
        let mut timing =
            Self { when, runs: Vec::new(), weight: 0.0, newest_fact, now: clock.now() };
        if let Some(period) = timing.period() {
            timing.runs = visible.iter().map(|(index, _)| runs(period, index)).collect();
            let dated = timing.runs.iter().flatten().map(|(slots, _)| slots.len()).sum();
            let memories = visible.iter().map(|(index, _)| index.len()).sum();
            let limit = rarest.map_or(f32::MAX, |weight| weights::PERIOD_LIMIT * weight);
            timing.weight = limit.min(weights::PERIOD * weights::idf(dated, memories));
        }
        timing
    }

    pub(super) fn has_period(&self) -> bool {
        self.period().is_some()
    }

    pub(super) fn runs(&self, ordinal: usize) -> impl Iterator<Item = (Range<usize>, Fit)> {
        self.runs.get(ordinal).into_iter().flatten().cloned()
    }

    pub(super) fn points(&self, fit: Fit) -> f32 {
        match fit {
            Fit::Inside => self.weight,
            Fit::Near => self.weight * weights::NEAR_PERIOD,
            Fit::Outside => 0.0,
        }
    }

    /// Whether `time` is in the period that the query names.
    pub(super) fn includes(&self, time: Timestamp) -> bool {
        self.period().is_some_and(|period| period.fit(time).0 == Fit::Inside)
    }

    /// The factor for a memory's points, which is at most 1.
    #[inline]
    pub(super) fn factor(&self, &Features { recorded_at, kind, .. }: &Features) -> f32 {
        let days_before = |later: Timestamp| {
            (later.as_micros() - recorded_at.as_micros()).max(0) as f32 / (24 * HOUR_MICROS) as f32
        };
        match &self.when {
            Some(When::Bounded(_)) if !self.includes(recorded_at) => weights::OUT_OF_BOUNDS,
            Some(When::Bounded(_) | When::During(_)) => 1.0,
            Some(When::Latest) => weights::latest_recency(days_before(self.now)),
            None => match self.newest_fact {
                Some(newest) if kind == MemoryKind::Fact => {
                    weights::fact_recency(days_before(newest))
                }
                _ => 1.0,
            },
        }
    }

    fn period(&self) -> Option<&Period> {
        match self.when.as_ref()? {
            When::During(period) | When::Bounded(period) => Some(period),
            When::Latest => None,
        }
    }
}

/// The runs of live slots that are in or near `period`.
fn runs(period: &Period, index: &Index) -> Vec<(Range<usize>, Fit)> {
    let mut runs: Vec<(Range<usize>, Fit)> = Vec::new();
    // Neighbouring slots are mostly close in time, so one answer serves many.
    let (mut fit, mut holds_for) = (Fit::Outside, 0..0);
    index.features.iter().enumerate().for_each(|(slot, features)| {
        let Some(Features { recorded_at, .. }) = *features else { return };
        if !holds_for.contains(&recorded_at.as_micros()) {
            (fit, holds_for) = period.fit(recorded_at);
        }
        if fit != Fit::Outside {
            match runs.last_mut() {
                Some((slots, last_fit)) if slots.end == slot && *last_fit == fit => slots.end += 1,
                _ => runs.push((slot..slot + 1, fit)),
            }
        }
    });
    runs
}

/// What "last time" means by itself: the latest day on which anything was recorded. The past hour
/// belongs to the present conversation, so it counts only if there is nothing older.
pub(super) fn last_time(clock: Clock, visible: &[Visible<'_>]) -> Option<When> {
    let until = |micros: i64| times(visible).filter(|time| time.as_micros() <= micros).max();
    let now = clock.now().as_micros();
    let latest = until(now - HOUR_MICROS).or_else(|| until(now))?;
    Some(When::During(clock.day_until(latest)))
}

fn times(visible: &[Visible<'_>]) -> impl Iterator<Item = Timestamp> {
    let features = visible.iter().flat_map(|(index, _)| index.features.iter().flatten());
    features.map(|features| features.recorded_at)
}
