//! The time that a query names, in English or in ISO 8601.

mod absolute;
mod relative;
#[cfg(test)]
mod tests;

use std::ops::Range;

use absolute::WrittenDate;
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Span, ToSpan};

use crate::store::backend::Timestamp;

const DAY_MICROS: i64 = 86_400 * 1_000_000;
/// A written date may be in another time zone, and people tell of things a few days afterwards.
const MARGIN_BEFORE: i64 = DAY_MICROS;
const MARGIN_AFTER: i64 = 3 * DAY_MICROS;
/// A date with no year matches in every year from this many years ago to next year.
const YEARS: i16 = 40;

/// The present, and the time zone of whoever asks.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    now: Timestamp,
    offset: Offset,
}

impl Clock {
    /// An offset outside jiff's range is clamped to it.
    pub(crate) fn new(now: Timestamp, utc_offset_seconds: i32) -> Self {
        let seconds = utc_offset_seconds.clamp(Offset::MIN.seconds(), Offset::MAX.seconds());
        Self { now, offset: Offset::from_seconds(seconds).unwrap_or(Offset::UTC) }
    }

    pub(super) fn now(self) -> Timestamp {
        self.now
    }

    /// The local day of `time`, up to and including that instant.
    pub(super) fn day_until(self, time: Timestamp) -> Period {
        let start = self.start_of(self.date_of(time));
        Period::exact(start..time.as_micros() + 1)
    }

    fn today(self) -> Date {
        self.date_of(self.now)
    }

    fn date_of(self, time: Timestamp) -> Date {
        // Every time that a store can hold is in jiff's range.
        let time = jiff::Timestamp::from_microsecond(time.as_micros()).unwrap_or_default();
        self.offset.to_datetime(time).date()
    }

    fn start_of(self, date: Date) -> i64 {
        let start = self.offset.to_timestamp(date.into());
        start.map_or(i64::MAX, |start| start.as_microsecond())
    }

    fn instants(self, days: Range<Date>) -> Range<i64> {
        self.start_of(days.start)..self.start_of(days.end)
    }
}

/// Whether `query` has a phrase about time.
pub(super) fn names_a_time(query: &str) -> bool {
    TimePhrase::find(query, Clock::new(Timestamp::from_micros(0), 0)).is_some()
}

/// The days of a `length` of time from `first` on.
fn days_from(first: Date, length: Span) -> Range<Date> {
    first..first.saturating_add(length)
}

/// Some stretches of time.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Period {
    /// In microseconds since the Unix epoch, ascending.
    ranges: Vec<Range<i64>>,
    /// Whether instants from [`MARGIN_BEFORE`] before a range to [`MARGIN_AFTER`] after it are near.
    has_margin: bool,
}

/// Where an instant is, seen from a period.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fit {
    Inside,
    Near,
    Outside,
}

impl Period {
    fn exact(range: Range<i64>) -> Self {
        Self { ranges: Vec::from([range]), has_margin: false }
    }

    /// How `time` fits the period, and a range of instants from `time` on that all fit the same way.
    /// A caller with many times can reuse the answer within that range.
    pub(super) fn fit(&self, time: Timestamp) -> (Fit, Range<i64>) {
        let time = time.as_micros();
        let (before, after) = if self.has_margin { (MARGIN_BEFORE, MARGIN_AFTER) } else { (0, 0) };
        // The first range that, with its margin, has not ended by `time`.
        let next = self.ranges.get(self.ranges.partition_point(|range| range.end <= time - after));
        let (fit, end) = match next {
            None => (Fit::Outside, i64::MAX),
            Some(range) if time + before < range.start => (Fit::Outside, range.start - before),
            Some(range) if time < range.start => (Fit::Near, range.start),
            Some(range) if time < range.end => (Fit::Inside, range.end),
            Some(range) => (Fit::Near, range.end.saturating_add(after)),
        };
        (fit, time..end)
    }
}

/// What a query says about time.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum When {
    /// "On 8 May", "yesterday".
    During(Period),
    /// "Before May", "since last week".
    Bounded(Period),
    /// "Last time".
    Latest,
}

/// A phrase about time in a query.
pub(super) struct TimePhrase {
    pub(super) when: When,
    /// Where it is in the query.
    pub(super) bytes: Range<usize>,
    /// Whether its words meant another time when a memory was recorded, as "yesterday" did.
    pub(super) is_relative: bool,
}

impl TimePhrase {
    /// The first written date in `query`, or else the first relative one.
    pub(super) fn find(query: &str, clock: Clock) -> Option<Self> {
        let lower_case = query.to_ascii_lowercase();
        let words = Words::of(&lower_case);
        let written = (0..words.len()).find_map(|at| WrittenDate::at(&words, at));
        let is_relative = written.is_none();
        let (when, place) = match written {
            Some((date, place)) => Self::written(&words, date, place, clock),
            None => (0..words.len()).find_map(|at| Self::relative(&words, at, clock))?,
        };
        // A word that is left out of the phrase would be taken for the query's subject.
        let start = place.start - preposition_length(&words, place.start);
        Some(Self { when, bytes: words.bytes(start..place.end), is_relative })
    }

    fn written(
        words: &Words<'_>,
        date: WrittenDate,
        place: Range<usize>,
        clock: Clock,
    ) -> (When, Range<usize>) {
        let today = clock.today();
        if let Some((last, end)) = WrittenDate::ending_a_range(words, place.end) {
            let first = date.latest(last.year.map_or(today, |year| last.in_year(year).start));
            let days = first.start..last.earliest(first.start).end;
            let period = Period { has_margin: true, ..Period::exact(clock.instants(days)) };
            return (When::During(period), place.start..end);
        }
        if let Some(bounded) = bounded(words, place.start, clock.instants(date.latest(today))) {
            return (bounded, place);
        }
        let years = match date.year {
            Some(year) => year..=year,
            None => today.year() - YEARS..=today.saturating_add(1.year()).year(),
        };
        let ranges = years.map(|year| clock.instants(date.in_year(year))).collect();
        (When::During(Period { ranges, has_margin: true }), place)
    }

    fn relative(words: &Words<'_>, at: usize, clock: Clock) -> Option<(When, Range<usize>)> {
        if (words.get(at), words.get(at + 1)) == ("last", "time") {
            return Some((When::Latest, at..at + 2));
        }
        let (days, length) = relative::days_at(words, at, || clock.today())?;
        let instants = clock.instants(days);
        let when = bounded(words, at, instants.clone());
        Some((when.unwrap_or_else(|| When::During(Period::exact(instants))), at..at + length))
    }
}

/// The open period of a phrase such as "before May" or "since last week", if the date that starts
/// at the word `at` is part of one. `instants` are those of the date itself.
fn bounded(words: &Words<'_>, at: usize, instants: Range<i64>) -> Option<When> {
    if says_how_far(words.before(at, 2)) {
        return None;
    }
    Some(When::Bounded(Period::exact(match words.before(at, 1) {
        "before" => i64::MIN..instants.start,
        "until" | "till" => i64::MIN..instants.end,
        "since" => instants.start..i64::MAX,
        "after" => instants.end..i64::MAX,
        _ => return None,
    })))
}

/// Whether `word` makes "before" or "after" mean near a date, as in "the week before 9 June" and
/// "just after 9 June".
fn says_how_far(word: &str) -> bool {
    relative::names_a_length(word) || matches!(word, "just" | "right" | "shortly" | "soon")
}

/// How many of the words before the date at `at` place something in time by that date.
fn preposition_length(words: &Words<'_>, at: usize) -> usize {
    match words.before(at, 1) {
        "before" | "after" if says_how_far(words.before(at, 2)) => 2,
        "before" | "after" | "since" | "until" | "till" => 1,
        _ => 0,
    }
}

/// The words of a query in lower case, without the punctuation around them.
struct Words<'a> {
    query: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Words<'a> {
    fn of(query: &'a str) -> Self {
        let mut words = Vec::with_capacity(query.len() / 4);
        for word in query.split(|c: char| c.is_whitespace() || c == ',') {
            let word = word.trim_matches(|c: char| !c.is_alphanumeric());
            let word = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
            match word.strip_prefix("mid-") {
                Some(month) => words.extend([&word[.."mid".len()], month]),
                None => words.push(word),
            }
        }
        words.retain(|word| !word.is_empty());
        Self { query, words }
    }

    fn len(&self) -> usize {
        self.words.len()
    }

    /// Empty past the end.
    fn get(&self, at: usize) -> &'a str {
        self.words.get(at).copied().unwrap_or_default()
    }

    /// The word so many `steps` before `at`, which is empty before the start.
    fn before(&self, at: usize, steps: usize) -> &'a str {
        at.checked_sub(steps).map_or("", |at| self.get(at))
    }

    /// Where these words are in the query.
    fn bytes(&self, words: Range<usize>) -> Range<usize> {
        let start = |word: &str| word.as_ptr().addr() - self.query.as_ptr().addr();
        let (first, last) = (self.words[words.start], self.words[words.end - 1]);
        start(first)..start(last) + last.len()
    }
}
