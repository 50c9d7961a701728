//! Parses dates and times as users type them.

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Timestamp, tz::Offset};

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("expected a date or a time, like 2026-12-25 or 2026-12-25T14:30Z")]
pub struct InvalidTime;

/// Parses a date or a time, which is in UTC unless it has an offset.
pub fn parse_time(text: &str) -> Result<Timestamp, InvalidTime> {
    let text = text.trim().trim_end_matches(" UTC");
    let civil = || text.parse().or_else(|_| text.parse::<Date>().map(DateTime::from));
    text.parse().or_else(|_| Offset::UTC.to_timestamp(civil()?)).map_err(|_| InvalidTime)
}

/// Parses the end of a period. A date without a time then includes the whole of that day.
pub fn parse_time_as_end(text: &str) -> Result<Timestamp, InvalidTime> {
    let is_date = !text.trim().contains(['T', 't', ' ']);
    let rest = SignedDuration::from_hours(if is_date { 24 } else { 0 });
    Ok(parse_time(text)?.checked_add(rest).unwrap_or(Timestamp::MAX))
}
