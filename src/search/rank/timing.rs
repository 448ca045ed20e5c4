//! What the time of its recording does to a memory's score.

use super::{Visible, weights};
use crate::kind::MemoryKind;
use crate::search::calendar::{Clock, Fit, Period, When};
use crate::search::index::Features;
use crate::store::backend::Timestamp;

const HOUR_MICROS: i64 = 3_600 * 1_000_000;

pub(super) struct Timing {
    when: Option<When>,
    /// The points for a memory in the period that the query names.
    pub(super) weight: f32,
    newest_fact: Option<Timestamp>,
    now: Timestamp,
}

impl Timing {
    pub(super) fn new(when: Option<When>, clock: Clock, visible: &[Visible<'_>]) -> Self {
        let newest_facts = visible.iter().filter_map(|(index, _)| index.facts().next());
        let newest_fact = newest_facts.map(|fact| fact.recorded_at).max();
        let mut timing = Self { when, weight: 0.0, newest_fact, now: clock.now() };
        if let Some(period) = timing.period() {
            let dated = times(visible).filter(|&time| period.fit(time) != Fit::Outside).count();
            let memories = visible.iter().map(|(index, _)| index.len()).sum();
            timing.weight =
                if dated > 0 { weights::PERIOD * weights::idf(dated, memories) } else { 0.0 };
        }
        timing
    }

    /// Whether `time` is in the period that the query names.
    pub(super) fn includes(&self, time: Timestamp) -> bool {
        self.period().is_some_and(|period| period.fit(time) == Fit::Inside)
    }

    /// The points to add to a memory's, and then the factor to multiply them by. That is at most 1.
    #[inline]
    pub(super) fn of(&self, &Features { recorded_at, kind, .. }: &Features) -> (f32, f32) {
        let days_before = |later: Timestamp| {
            (later.as_micros() - recorded_at.as_micros()).max(0) as f32 / (24 * HOUR_MICROS) as f32
        };
        match &self.when {
            Some(When::During(period)) => match period.fit(recorded_at) {
                Fit::Inside => (self.weight, 1.0),
                Fit::Near => (self.weight * weights::NEAR_PERIOD, 1.0),
                Fit::Outside => (0.0, 1.0),
            },
            Some(When::Bounded(_)) if self.includes(recorded_at) => (self.weight, 1.0),
            Some(When::Bounded(_)) => (0.0, weights::OUT_OF_BOUNDS),
            Some(When::Latest) => (0.0, weights::latest_recency(days_before(self.now))),
            None => {
                let newest = self.newest_fact.filter(|_| kind == MemoryKind::Fact);
                (0.0, newest.map_or(1.0, |newest| weights::fact_recency(days_before(newest))))
            }
        }
    }

    fn period(&self) -> Option<&Period> {
        match self.when.as_ref()? {
            When::During(period) | When::Bounded(period) => Some(period),
            When::Latest => None,
        }
    }
}

/// What "last time" means by itself: the latest day on which anything was recorded. The past hour
/// is this time, unless there is nothing older.
pub(super) fn last_time(clock: Clock, visible: &[Visible<'_>]) -> Option<When> {
    let until = |micros: i64| times(visible).filter(|time| time.as_micros() <= micros).max();
    let now = clock.now().as_micros();
    Some(When::During(clock.day_until(until(now - HOUR_MICROS).or_else(|| until(now))?)))
}

fn times(visible: &[Visible<'_>]) -> impl Iterator<Item = Timestamp> {
    let features = visible.iter().flat_map(|(index, _)| index.features.iter().flatten());
    features.map(|features| features.recorded_at)
}
