//! Time as it is stored.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::error::Shown;

/// An instant in whole microseconds since the Unix epoch. In JSON it is an RFC 3339 string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// What every platform's `SystemTime` and RFC 3339 can both express.
    const RANGE: RangeInclusive<i64> = -11_644_473_600_000_000..=253_402_127_999_999_999;
    pub(crate) const RANGE_IN_WORDS: &str = "between 1601-01-01 and 9999-12-29";

    /// Restores a stored instant, clamped to the range that a record may have.
    pub fn from_micros(micros: i64) -> Self {
        Self(micros.clamp(*Self::RANGE.start(), *Self::RANGE.end()))
    }

    /// The number to store.
    pub fn as_micros(self) -> i64 {
        self.0
    }

    /// `None` if `time` is out of range.
    pub(crate) fn checked(time: SystemTime) -> Option<Self> {
        Self::in_range(micros_since_epoch(time))
    }

    pub(crate) fn clamped(time: SystemTime) -> Self {
        Self::from_micros(micros_since_epoch(time))
    }

    fn in_range(micros: i64) -> Option<Self> {
        Self::RANGE.contains(&micros).then_some(Self(micros))
    }
}

fn micros_since_epoch(time: SystemTime) -> i64 {
    let micros = |span: Duration| i64::try_from(span.as_micros()).unwrap_or(i64::MAX);
    time.duration_since(UNIX_EPOCH).map_or_else(|before| -micros(before.duration()), micros)
}

impl From<Timestamp> for SystemTime {
    fn from(time: Timestamp) -> Self {
        let span = Duration::from_micros(time.0.unsigned_abs());
        if time.0 < 0 { UNIX_EPOCH - span } else { UNIX_EPOCH + span }
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = jiff::Timestamp::from_microsecond(self.0).map_err(ser::Error::custom)?;
        serializer.collect_str(&time)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let time = text.parse::<jiff::Timestamp>().ok();
        time.and_then(|time| Self::in_range(time.as_microsecond())).ok_or_else(|| {
            de::Error::custom(format_args!(
                "{} is not an RFC 3339 time {}; fix: write a date, a time and an offset, as in \
                 \"2025-05-08T13:56:00Z\"",
                Shown::new(&text),
                Self::RANGE_IN_WORDS,
            ))
        })
    }
}
