//! Moments as users type them.

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Timestamp, tz::Offset};

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("expected a date or a time, like 2026-12-25 or 2026-12-25T14:30Z")]
pub struct InvalidTime;

/// UTC, unless it has an offset.
pub fn parse_time(text: &str) -> Result<Timestamp, InvalidTime> {
    let text = text.trim().trim_end_matches(" UTC");
    let civil = || text.parse().or_else(|_| text.parse::<Date>().map(DateTime::from));
    text.parse().or_else(|_| Offset::UTC.to_timestamp(civil()?)).map_err(|_| InvalidTime)
}

/// As the end of a span, where a date stands for the whole of its day.
pub fn parse_time_as_end(text: &str) -> Result<Timestamp, InvalidTime> {
    let is_date = !text.trim().contains(['T', 't', ' ']);
    let rest = SignedDuration::from_hours(if is_date { 24 } else { 0 });
    Ok(parse_time(text)?.checked_add(rest).unwrap_or(Timestamp::MAX))
}
