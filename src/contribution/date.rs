//! The calendar date of an instant. The default build has no date library to ask.

use std::{
    fmt,
    time::{SystemTime, UNIX_EPOCH},
};

/// A day of the Gregorian calendar. It displays in ISO 8601.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Date {
    pub(super) days_since_1970: i64,
}

impl Date {
    /// The date at `time`, where clocks are `utc_offset_seconds` ahead of UTC.
    pub(crate) fn of(time: SystemTime, utc_offset_seconds: i32) -> Self {
        const SECOND: i128 = 1_000_000_000;
        let nanos = match time.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos().cast_signed(),
            Err(before) => -before.duration().as_nanos().cast_signed(),
        };
        let local = nanos + i128::from(utc_offset_seconds) * SECOND;
        Self { days_since_1970: local.div_euclid(86_400 * SECOND) as i64 }
    }

    /// The year, month and day, by Howard Hinnant's `civil_from_days` algorithm.
    ///
    /// It counts from 0000-03-01 in eras of 400 years, so that a leap day is always a year's last.
    fn civil(self) -> (i64, i64, i64) {
        const DAYS_IN_ERA: i64 = 146_097;
        let days = self.days_since_1970 + 719_468;
        let (era, day_of_era) = (days.div_euclid(DAYS_IN_ERA), days.rem_euclid(DAYS_IN_ERA));
        let leap_days = day_of_era / 1_460 - day_of_era / 36_524 + day_of_era / (DAYS_IN_ERA - 1);
        let year_of_era = (day_of_era - leap_days) / 365;
        let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
        let months_since_march = (5 * day_of_year + 2) / 153;
        let day = day_of_year - (153 * months_since_march + 2) / 5 + 1;
        let month = (months_since_march + 2) % 12 + 1;
        (era * 400 + year_of_era + i64::from(month <= 2), month, day)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.civil() {
            (year @ 0..=9_999, month, day) => write!(f, "{year:04}-{month:02}-{day:02}"),
            (year, month, day) => write!(f, "{year:+05}-{month:02}-{day:02}"),
        }
    }
}
