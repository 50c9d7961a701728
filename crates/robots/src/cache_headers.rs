//! The response headers that say how long to keep an answer, and when to ask again.

use std::time::{Duration, SystemTime};

/// A response's `Cache-Control`, `Expires`, `Age` and `Retry-After`. It is no stable interface.
#[derive(Debug)]
pub struct CacheHeaders<'h> {
    headers: Vec<(&'h str, &'h str)>,
    received: SystemTime,
}

impl<'h> CacheHeaders<'h> {
    /// The headers that are read, in lower case.
    pub const NAMES: [&'static str; 5] = ["age", "cache-control", "date", "expires", "retry-after"];

    /// Takes all the headers of a response that arrived at `received`, and keeps those in `NAMES`.
    pub fn new(
        headers: impl IntoIterator<Item = (&'h str, &'h str)>,
        received: SystemTime,
    ) -> Self {
        let is_read = |name: &str| Self::NAMES.iter().any(|it| it.eq_ignore_ascii_case(name));
        Self { headers: headers.into_iter().filter(|(name, _)| is_read(name)).collect(), received }
    }

    /// The value of a Cache-Control directive, which is empty for one like `no-store`.
    pub fn directive(&self, wanted: &str) -> Option<&'h str> {
        self.values("cache-control")
            .flat_map(|value| value.split(','))
            .map(|part| part.split_once('=').unwrap_or((part, "")))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))
            .map(|(_, value)| value.trim().trim_matches(['"', '\'']))
    }

    /// The time that a directive such as `max-age` gives.
    pub fn seconds(&self, directive: &str) -> Option<Duration> {
        self.directive(directive).and_then(parse_seconds)
    }

    /// Whether `no-store` or `no-cache` covers the whole response, and not only some named headers.
    pub fn forbids_reuse(&self) -> bool {
        self.directive("no-store").or(self.directive("no-cache")) == Some("")
    }

    /// How far `Expires` lies ahead. A value that is no date, such as `0`, lies in the past.
    pub fn expires_in(&self) -> Option<Duration> {
        self.values("expires").next().map(|date| self.time_until(date).unwrap_or_default())
    }

    /// How long the response has been in caches already.
    pub fn age(&self) -> Option<Duration> {
        self.values("age").next().and_then(parse_seconds)
    }

    /// How long the server asks the client to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        let value = self.values("retry-after").next()?;
        parse_seconds(value).or_else(|| self.time_until(value))
    }

    /// How long the response stays fresh in a private cache, by RFC 9111.
    pub(crate) fn lifetime(&self) -> Option<Duration> {
        if self.forbids_reuse() {
            return Some(Duration::ZERO);
        }
        let lifetime = self.seconds("max-age").or_else(|| self.expires_in())?;
        Some(lifetime.saturating_sub(self.age().unwrap_or_default()))
    }

    /// Measured from the response's `Date` if it has one, since our clock may differ from the server's.
    fn time_until(&self, date: &str) -> Option<Duration> {
        let sent = self.values("date").next().and_then(|it| httpdate::parse_http_date(it).ok());
        let time = httpdate::parse_http_date(date).ok()?;
        Some(time.duration_since(sent.unwrap_or(self.received)).unwrap_or_default())
    }

    fn values(&self, wanted: &'static str) -> impl Iterator<Item = &'h str> {
        let named = self.headers.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(wanted));
        named.map(|(_, value)| value.trim())
    }
}

/// RFC 9111 reads a number that is too large to hold as 2^31.
fn parse_seconds(digits: &str) -> Option<Duration> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| Duration::from_secs(digits.parse::<u32>().unwrap_or(1 << 31).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_in_any_case_and_dates_by_the_servers_clock() {
        let headers = [
            ("Cache-Control", "public"),
            ("Cache-Control", "S-MaxAge=\"5\", max-age=99999999999999999999999"),
            ("Date", "Fri, 25 Dec 2026 10:00:00 GMT"),
            ("Retry-After", "Fri, 25 Dec 2026 10:02:00 GMT"),
        ];
        let headers = CacheHeaders::new(headers, SystemTime::UNIX_EPOCH);
        assert_eq!(headers.directive("public"), Some(""));
        assert_eq!(headers.seconds("s-maxage"), Some(Duration::from_secs(5)));
        assert_eq!(headers.seconds("max-age"), Some(Duration::from_secs(1 << 31)));
        assert_eq!(headers.retry_after(), Some(Duration::from_secs(120)));
    }
}
