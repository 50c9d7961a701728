//! Response headers, and the few readings of them that several jobs share.

use std::time::{Duration, SystemTime};

/// In the order received, with names in lower case.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Headers(Vec<(String, String)>);

impl<N: AsRef<str>, V: Into<String>> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.as_ref().to_ascii_lowercase(), value.into()))
                .collect(),
        )
    }
}

impl Headers {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.0.iter().filter(move |(found, _)| found == name).map(|(_, value)| value.trim())
    }

    pub fn get<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next()
    }

    /// The Content-Type without parameters, in lower case. Of several, browsers take the last.
    pub fn media_type(&self) -> Option<String> {
        let essence = self.all("content-type").next_back()?.split([';', ',']).next()?.trim();
        (!essence.is_empty()).then(|| essence.to_ascii_lowercase())
    }

    pub fn charset(&self) -> Option<&str> {
        parameter(
            self.all("content-type").rev().flat_map(|value| value.split([';', ','])),
            "charset",
        )
    }

    /// The value of a Cache-Control directive; empty if it has none.
    pub fn cache_directive(&self, name: &str) -> Option<&str> {
        parameter(self.all("cache-control").flat_map(|value| value.split(',')), name)
    }

    /// The seconds that a Cache-Control directive gives.
    pub fn cache_seconds(&self, name: &str) -> Option<Duration> {
        self.cache_directive(name).and_then(seconds)
    }

    /// How far `Expires` lies after the response's date.
    pub fn expires_in(&self, received: SystemTime) -> Option<Duration> {
        self.time_until(self.get("expires")?, received)
    }

    pub fn retry_after(&self, received: SystemTime) -> Option<Duration> {
        let value = self.get("retry-after")?;
        seconds(value).or_else(|| self.time_until(value, received))
    }

    /// By the server's clock where it shows it, since ours may differ.
    fn time_until(&self, date: &str, received: SystemTime) -> Option<Duration> {
        let now = self
            .get("date")
            .and_then(|date| httpdate::parse_http_date(date).ok())
            .unwrap_or(received);
        Some(httpdate::parse_http_date(date).ok()?.duration_since(now).unwrap_or_default())
    }
}

fn parameter<'a>(parts: impl Iterator<Item = &'a str>, wanted: &str) -> Option<&'a str> {
    let mut pairs = parts.map(|part| part.split_once('=').unwrap_or((part, "")));
    pairs
        .find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))
        .map(|(_, value)| value.trim().trim_matches(['"', '\'']))
}

/// RFC 9111 reads a number too large to hold as 2^31.
fn seconds(digits: &str) -> Option<Duration> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| Duration::from_secs(digits.parse::<u32>().unwrap_or(1 << 31).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_in_any_case_and_quoting() {
        let headers = Headers::from_iter([
            ("Content-Type", "Text/Plain ;Charset=\"UTF-8\""),
            ("Cache-Control", "public"),
            ("Cache-Control", "S-MaxAge=5, max-age=99999999999999999999999"),
            ("Date", "Fri, 25 Dec 2026 10:00:00 GMT"),
            ("Retry-After", "Fri, 25 Dec 2026 10:02:00 GMT"),
        ]);
        assert_eq!(
            (headers.media_type().as_deref(), headers.charset()),
            (Some("text/plain"), Some("UTF-8"))
        );
        assert_eq!(headers.cache_directive("public"), Some(""));
        assert_eq!(headers.cache_seconds("s-maxage"), Some(Duration::from_secs(5)));
        assert_eq!(headers.cache_seconds("max-age"), Some(Duration::from_secs(1 << 31)));
        assert_eq!(headers.retry_after(SystemTime::UNIX_EPOCH), Some(Duration::from_secs(120)));
    }
}
