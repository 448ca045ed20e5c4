//! Dates that are written out: "8 May 2023", "in March", "2023-05-08".

use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::{Words, days_from};

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
];

/// Alone, `May` is a name and `2023` is a number. After one of these it is a date.
const PREPOSITIONS: [&str; 10] =
    ["after", "before", "between", "during", "from", "in", "of", "since", "till", "until"];
/// These make it a date too, and are a part of that date.
const MODIFIERS: [&str; 5] = ["early", "last", "late", "mid", "this"];

/// A day, a month or a year.
#[derive(Clone, Copy)]
pub(super) struct WrittenDate {
    pub(super) year: Option<i16>,
    month: Option<i8>,
    day: Option<i8>,
}

impl WrittenDate {
    /// The date around the word `at`, and the range of its words. That word must be the date's
    /// month, or else the whole date, as `2023` and `2023-05-08` are.
    pub(super) fn at(words: &Words<'_>, at: usize) -> Option<(Self, Range<usize>)> {
        let before = words.before(at, 1);
        let is_introduced = || PREPOSITIONS.contains(&before) || MODIFIERS.contains(&before);
        let (date, mut place) = Self::read(words, at, is_introduced)?;
        // In "I was late 8 May", the word is not about the date.
        if date.day.is_none() && MODIFIERS.contains(&before) {
            place.start -= 1;
        }
        Some((date, place))
    }

    /// The second date of "from … to …" or "between … and …", whose joining word is `at`, and
    /// where it ends.
    pub(super) fn ending_a_range(words: &Words<'_>, at: usize) -> Option<(Self, usize)> {
        if !matches!(words.get(at), "and" | "to" | "till" | "until" | "through") {
            return None;
        }
        let mut dates = (at + 1..at + 3).filter_map(|at| Self::read(words, at, || true));
        dates.find(|(_, place)| place.start == at + 1).map(|(date, place)| (date, place.end))
    }

    /// Its days, were it in `year`. A day past the end of its month is taken for the last.
    pub(super) fn in_year(self, year: i16) -> Range<Date> {
        let start = date(year, self.month.unwrap_or(1), 1);
        match (self.month, self.day) {
            (_, Some(day)) => {
                days_from(date(year, start.month(), day.min(start.days_in_month())), 1.day())
            }
            (Some(_), None) => days_from(start, 1.month()),
            (None, None) => days_from(start, 1.year()),
        }
    }

    /// Its days. A date with no year means its latest occurrence that has begun by `today`.
    pub(super) fn latest(self, today: Date) -> Range<Date> {
        if let Some(year) = self.year {
            return self.in_year(year);
        }
        let this_year = self.in_year(today.year());
        if this_year.start <= today { this_year } else { self.in_year(today.year() - 1) }
    }

    /// Its days. A date with no year means its earliest occurrence that has not ended by `from`.
    pub(super) fn earliest(self, from: Date) -> Range<Date> {
        let days = self.in_year(self.year.unwrap_or(from.year()));
        if self.year.is_some() || days.end > from {
            return days;
        }
        self.in_year(from.saturating_add(1.year()).year())
    }

    fn read(
        words: &Words<'_>,
        at: usize,
        is_introduced: impl Fn() -> bool,
    ) -> Option<(Self, Range<usize>)> {
        let word = words.get(at);
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            let only_a_year = |year| Self { year: Some(year), month: None, day: None };
            let whole_year = || year(word).filter(|_| is_introduced()).map(only_a_year);
            return Some((
                Self::iso(word).or_else(|| Self::numeric(word)).or_else(whole_year)?,
                at..at + 1,
            ));
        }
        let month = month(word)?;
        let steps_back = if words.before(at, 1) == "of" { 2 } else { 1 };
        let (day, mut place) = match (day(words.get(at + 1)), day(words.before(at, steps_back))) {
            (Some(day), _) => (Some(day), at..at + 2),
            (None, Some(day)) => (Some(day), at - steps_back..at + 1),
            (None, None) => (None, at..at + 1),
        };
        let year_at = place.end + usize::from(words.get(place.end) == "of");
        let year = year(words.get(year_at));
        if year.is_some() {
            place.end = year_at + 1;
        }
        let date = Self { year, month: Some(month), day };
        (day.is_some() || year.is_some() || is_introduced()).then_some((date, place))
    }

    /// `21.01.2024` has its day first wherever it is written. With slashes, either may come first,
    /// so the date is read only if just one order is possible.
    fn numeric(word: &str) -> Option<Self> {
        let (rest, last) = word.rsplit_once(['.', '/'])?;
        let year = Some(year(last)?);
        let read = |day, month| Some((number(day, 1..=31)?, number(month, 1..=12)?));
        let (day, month) = match (rest.split_once('.'), rest.split_once('/')) {
            (Some((day, month)), _) => read(day, month)?,
            (_, Some((a, b))) if read(a, b) == read(b, a) => read(a, b)?,
            (_, Some((a, b))) => read(a, b).xor(read(b, a))?,
            (None, None) => return None,
        };
        Some(Self { year, month: Some(month), day: Some(day) })
    }

    fn iso(word: &str) -> Option<Self> {
        let year = year(word.get(..4)?)?;
        let mut parts = word[4..].strip_prefix('-')?.split(['-', 't']);
        let month = number(parts.next().filter(|month| month.len() == 2)?, 1..=12)?;
        let day = match parts.next() {
            Some(digits) => Some(number(digits, 1..=31)?),
            None => None,
        };
        Some(Self { year: Some(year), month: Some(month), day })
    }
}

fn month(word: &str) -> Option<i8> {
    let is_short = word.len() == 3 || word == "sept";
    let at =
        MONTHS.iter().position(|&name| name == word || (is_short && name.starts_with(word)))?;
    Some(at as i8 + 1)
}

fn day(word: &str) -> Option<i8> {
    let (digits, ending) = word.split_at(word.bytes().take_while(u8::is_ascii_digit).count());
    number(digits, 1..=31).filter(|_| matches!(ending, "" | "st" | "nd" | "rd" | "th"))
}

fn year(word: &str) -> Option<i16> {
    number(word, 1900..=2199)
}

fn number<T: FromStr + PartialOrd>(word: &str, range: RangeInclusive<T>) -> Option<T> {
    word.parse().ok().filter(|number| range.contains(number))
}
