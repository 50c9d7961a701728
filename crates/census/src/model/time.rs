//! The timestamp type that the census stores, prints and parses.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use gatepost_text::{InvalidTime, parse_time, parse_time_as_end};
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Milliseconds since 1970. Shown and serialised as RFC 3339 in UTC.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Time(pub(crate) i64);

impl Time {
    /// Later than any stored time.
    pub const MAX: Self = Self(i64::MAX);

    pub(crate) fn now() -> Self {
        SystemTime::now().into()
    }

    pub fn as_millisecond(self) -> i64 {
        self.0
    }

    /// Returns `None` for a time before 1970 or after the year 9999.
    pub fn from_millisecond(milliseconds: i64) -> Option<Self> {
        let is_valid = milliseconds >= 0 && Timestamp::from_millisecond(milliseconds).is_ok();
        is_valid.then_some(Self(milliseconds))
    }

    /// Parses a time for a question about what held then, where a date alone includes all of that day.
    pub fn parse_inclusive(text: &str) -> Result<Self, InvalidTime> {
        let (start, end) = (text.parse::<Self>()?, Self::parse_end(text)?);
        Ok(start.max(Self(end.0 - 1)))
    }

    /// Parses the end of a time range, where a date alone means the end of that day.
    pub fn parse_end(text: &str) -> Result<Self, InvalidTime> {
        parse_time_as_end(text).map(|moment| Self(moment.as_millisecond()))
    }

    /// Formats the time for use in a sentence, as in `2026-12-25 16:42:53`.
    pub fn to_the_second(self) -> String {
        self.timestamp().strftime("%F %T").to_string()
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or(Timestamp::MAX)
    }
}

impl From<Time> for SystemTime {
    fn from(time: Time) -> Self {
        UNIX_EPOCH + Duration::from_millis(time.0.max(0) as u64)
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl FromStr for Time {
    type Err = InvalidTime;

    fn from_str(text: &str) -> Result<Self, InvalidTime> {
        parse_time(text).map(|moment| Self(moment.as_millisecond()))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl ToSql for Time {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let milliseconds = value.as_i64()?;
        Self::from_millisecond(milliseconds).ok_or(FromSqlError::OutOfRange(milliseconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_utc_unless_it_says_otherwise() {
        for text in ["2026-12-25T14:30Z", "2026-12-25 14:30:00 UTC", "2026-12-25t15:30+01:00"] {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), "2026-12-25T14:30:00.000Z");
            assert_eq!(Time::parse_end(text), text.parse());
        }
        assert_eq!(Time::parse_end("2026-12-25"), "2026-12-26T00:00".parse());
        assert!(["yesterday", "25/12/2026", ""].iter().all(|text| text.parse::<Time>().is_err()));
    }
}
