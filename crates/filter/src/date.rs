//! Reads the date of a row, in the forms that corpora have.

use gatepost_census::Time;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum RowDate {
    /// No date column was named.
    NotAsked,
    At(Time),
    Invalid,
}

impl RowDate {
    /// Reads RFC 3339, a date, the 8 or 14 digits of the Wayback Machine, or a Unix time.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let time = match (text.parse::<f64>(), text.split_at_checked(8)) {
            (Ok(_), Some((date, ""))) => Time::parse_inclusive(date).ok(),
            (Ok(_), Some((date, time))) if time.len() == 6 && !time.contains('.') => {
                format!("{date}T{time}").parse().ok()
            }
            (Ok(number), _) => unix_time(number),
            (Err(_), _) => Time::parse_inclusive(text).ok(),
        };
        time.into()
    }
}

impl From<Option<Time>> for RowDate {
    fn from(time: Option<Time>) -> Self {
        time.map_or(Self::Invalid, Self::At)
    }
}

/// The unit is the one, of seconds down to nanoseconds, that gives a year from 1973 to 2286.
fn unix_time(number: f64) -> Option<Time> {
    let mut as_milliseconds = [1e3, 1.0, 1e-3, 1e-6].into_iter().map(|factor| number * factor);
    Time::from_millisecond(as_milliseconds.find(|it| (1e11..1e13).contains(it))?.round() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_in_every_usual_form() {
        let at = |text: &str| RowDate::At(text.parse().unwrap());
        for text in [
            "2024-03-01T12:00:00Z",
            "2024-03-01 13:00:00+01:00",
            "20240301120000",
            "1709294400",
            "1709294400.000",
            "1709294400000",
            "1709294400000000000",
        ] {
            assert_eq!(RowDate::parse(text), at("2024-03-01T12:00Z"), "{text}");
        }
        for text in ["2024-03-01", " 20240301"] {
            assert_eq!(RowDate::parse(text), at("2024-03-01T23:59:59.999Z"), "{text}");
        }
        assert!(
            ["", "2024", "null", "NaN", "1/3/2024", "20241341"]
                .iter()
                .all(|it| RowDate::parse(it) == RowDate::Invalid)
        );
    }
}
