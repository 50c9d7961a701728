//! Parses the times that servers write into seconds since 1970.

use jiff::civil::DateTime;
use jiff::{Timestamp, tz::Offset};

const MONTHS: [&[u8; 3]; 12] = [
    b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec",
];
/// A time outside 1990 to 2100 is taken for a misread field.
const PLAUSIBLE: std::ops::Range<i64> = 631_152_000..4_102_444_800;

/// Parses a leading `03/Nov/2026:09:15:02` as UTC, and also returns the rest of `text`.
pub(super) fn common(text: &str) -> Option<(i64, &str)> {
    let (time, rest) = text.split_at_checked(20)?;
    let &[d1, d2, b'/', m1, m2, m3, b'/', y1, y2, y3, y4, b':', h1, h2, b':', n1, n2, b':', s1, s2] =
        time.as_bytes()
    else {
        return None;
    };
    let name = [m1, m2, m3].map(|letter| letter.to_ascii_lowercase());
    let month = MONTHS.iter().position(|&month| *month == name)? as i8 + 1;
    let year = i16::from(pair(y1, y2)?) * 100 + i16::from(pair(y3, y4)?);
    let (day, hour, minute, second) = (pair(d1, d2)?, pair(h1, h2)?, pair(n1, n2)?, pair(s1, s2)?);
    let civil = DateTime::new(year, month, day, hour, minute, second.min(59), 0).ok()?;
    Some((plausible(Offset::UTC.to_timestamp(civil).ok()?)?, rest))
}

/// Parses a leading `03/Nov/2026:09:15:02 +0100`, and also returns the rest of `text`.
pub(super) fn common_with_zone(text: &str) -> Option<(i64, &str)> {
    let (time, rest) = common(text)?;
    let (zone, rest) = rest.split_at_checked(6)?;
    let &[b' ', sign @ (b'+' | b'-'), h1, h2, m1, m2] = zone.as_bytes() else { return None };
    let offset = i64::from(pair(h1, h2)?) * 3600 + i64::from(pair(m1, m2)?) * 60;
    Some((if sign == b'+' { time - offset } else { time + offset }, rest))
}

/// Parses RFC 3339 and similar forms, the common log form, or a Unix time in any unit.
pub(super) fn any(text: &str, zone: Offset) -> Option<i64> {
    if let Ok(count) = text.parse::<f64>() {
        let whole = text.parse().unwrap_or(count as i64);
        let seconds = [1, 1_000, 1_000_000, 1_000_000_000].map(|unit| whole / unit);
        return seconds.into_iter().find(|time| PLAUSIBLE.contains(time));
    }
    let civil = || zone.to_timestamp(text.replace('/', "-").parse().ok()?).ok();
    match text.parse().ok().or_else(civil) {
        Some(time) => plausible(time),
        None => common_with_zone(text).map(|(time, _)| time),
    }
}

fn plausible(time: Timestamp) -> Option<i64> {
    Some(time.as_second()).filter(|time| PLAUSIBLE.contains(time))
}

fn pair(tens: u8, ones: u8) -> Option<i8> {
    (tens.is_ascii_digit() && ones.is_ascii_digit())
        .then(|| ((tens - b'0') * 10 + (ones - b'0')) as i8)
}
