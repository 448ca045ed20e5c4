//! Dates that count from today: "yesterday", "last week", "three days ago".

use std::ops::Range;

use jiff::civil::{Date, Weekday};
use jiff::{Span, ToSpan};

use super::{Words, days_from};

const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: [&str; 10] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

#[derive(Clone, Copy)]
enum Unit {
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    fn named(word: &str) -> Option<Self> {
        Some(match word.strip_suffix('s').unwrap_or(word) {
            "day" => Self::Day,
            "week" => Self::Week,
            "month" => Self::Month,
            "year" => Self::Year,
            _ => return None,
        })
    }

    fn times(self, count: u8) -> Span {
        let count = i16::from(count);
        match self {
            Self::Day => count.days(),
            Self::Week => count.weeks(),
            Self::Month => count.months(),
            Self::Year => count.years(),
        }
    }

    /// The calendar's day, week, month or year that is `count` before today's. Weeks start on
    /// Monday, as in ISO 8601.
    fn ago(self, count: u8, today: Date) -> Range<Date> {
        let date = today.saturating_sub(self.times(count));
        let first = match self {
            Self::Day => date,
            Self::Week => date.saturating_sub(date.weekday().to_monday_zero_offset().days()),
            Self::Month => date.first_of_month(),
            Self::Year => date.first_of_year(),
        };
        days_from(first, self.times(1))
    }
}

/// The days that the words from `at` on name, and how many words they take. This is tried at
/// every word of every query, so `today` is worked out only once a phrase is found.
pub(super) fn days_at(
    words: &Words<'_>,
    at: usize,
    today: impl Fn() -> Date,
) -> Option<(Range<Date>, usize)> {
    let last = |weekday| today().nth_weekday(-1, weekday).ok();
    let up_to_today = |unit: Unit, count| {
        today().saturating_sub(unit.times(count))..today().saturating_add(1.day())
    };
    Some(match [0, 1, 2].map(|step| words.get(at + step)) {
        ["day", "before", "yesterday"] => (Unit::Day.ago(2, today()), 3),
        ["yesterday", ..] => (Unit::Day.ago(1, today()), 1),
        ["today" | "tonight", ..] => (Unit::Day.ago(0, today()), 1),
        ["this", "morning" | "afternoon" | "evening", _] => (Unit::Day.ago(0, today()), 2),
        ["this", unit, _] => (Unit::named(unit)?.ago(0, today()), 2),
        // A night runs into today.
        ["last", "night", _] => (up_to_today(Unit::Day, 1), 2),
        ["last", "weekend", _] => {
            (days_from(last(Weekday::Sunday)?.yesterday().ok()?, 2.days()), 2)
        }
        [first @ ("last" | "past"), second, third] => {
            // "The last day of the trip" is no date.
            let unit = Unit::named(second).filter(|_| third != "of");
            match (weekday(second), unit) {
                (Some(weekday), _) => (days_from(last(weekday)?, 1.day()), 2),
                (_, Some(unit)) if first == "past" || words.before(at, 1) == "the" => {
                    (up_to_today(unit, 1), 2)
                }
                (_, Some(unit)) => (unit.ago(1, today()), 2),
                _ => (up_to_today(Unit::named(third)?, count(second)?), 3),
            }
        }
        [number, unit, "ago"] => (Unit::named(unit)?.ago(count(number)?, today()), 3),
        _ => return None,
    })
}

/// Whether `word` is a length of time, such as `week` or `friday`.
pub(super) fn names_a_length(word: &str) -> bool {
    Unit::named(word).is_some() || weekday(word).is_some() || matches!(word, "night" | "weekend")
}

fn weekday(word: &str) -> Option<Weekday> {
    Weekday::from_monday_zero_offset(WEEKDAYS.iter().position(|&name| name == word)? as i8).ok()
}

fn count(word: &str) -> Option<u8> {
    let word = if word == "a" { "one" } else { word };
    let spelled = NUMBERS.iter().position(|&name| name == word).map(|at| at as u8 + 1);
    spelled.or_else(|| word.parse().ok())
}
