//! From a line in any format to an [`Entry`]. Each line is recognised by itself, so logs may be joined.

mod alb;
mod combined;
mod cursor;
mod fields;
mod haproxy;
mod json;
#[cfg(test)]
mod tests;
mod time;
mod w3c;

use jiff::tz::Offset;

use self::fields::Field;
pub(crate) use self::json::without_docker;
use crate::LogSettings;
use crate::entry::Entry;

#[derive(
    Clone,
    Copy,
    Debug,
    Eq,
    Ord,
    PartialEq,
    PartialOrd,
    serde::Serialize,
    strum::Display,
    strum::EnumCount,
    strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    Combined,
    Common,
    Traefik,
    Haproxy,
    Alb,
    Cloudfront,
    Iis,
    Caddy,
    Cloudflare,
    TraefikJson,
    /// With the names of nginx's variables.
    Json,
}

impl Format {
    /// What to change so that the user agent is logged.
    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::Combined | Self::Common => {
                "log in the `combined` format, which has $http_user_agent in nginx and %{User-Agent}i in Apache"
            }
            Self::Traefik | Self::TraefikJson => {
                "set User-Agent and Referer to `keep` under accessLog.fields.headers.names in Traefik"
            }
            Self::Haproxy => {
                "add `capture request header User-Agent len 256` to the frontend in HAProxy"
            }
            Self::Alb => {
                "see that nothing in front of the load balancer removes the User-Agent header"
            }
            Self::Cloudfront | Self::Iis => "add cs(User-Agent) to the logged fields",
            Self::Caddy => "remove the log filter that deletes request>headers in Caddy",
            Self::Cloudflare => "add ClientRequestUserAgent to the fields of the Logpush job",
            Self::Json => "add a key http_user_agent to the log's format",
        }
    }
}

/// For one file, since `#Fields` holds to its end at most.
pub(crate) struct Parser {
    /// In lower case; empty if none is asked for.
    forwarding_header: String,
    captures: Vec<Option<Field>>,
    columns: Vec<Option<Field>>,
    utc_offset: Offset,
}

impl Parser {
    pub(crate) fn new(settings: &LogSettings) -> Self {
        let forwarding_header = settings.forwarding_header().unwrap_or_default().to_lowercase();
        Self {
            captures: settings
                .captures
                .iter()
                .map(|name| Field::of_header(name.trim(), &forwarding_header))
                .collect(),
            columns: Vec::new(),
            utc_offset: settings.utc_offset,
            forwarding_header,
        }
    }

    pub(crate) fn parse<'a>(&self, line: &'a str) -> Option<(Format, Entry<'a>)> {
        if line.starts_with('{') {
            return self.json(line);
        }
        // Those that start in a fixed way come first: a client cannot make its line look like theirs.
        self.w3c(line).or_else(|| alb::parse(line)).or_else(|| self.by_its_time(line))
    }

    /// The first time in brackets, or the first object, shows the format whatever prefix syslog adds.
    fn by_its_time<'a>(&self, line: &'a str) -> Option<(Format, Entry<'a>)> {
        memchr::memchr2_iter(b'[', b'{', line.as_bytes()).take(8).find_map(|at| {
            match &line.as_bytes()[at..] {
                [b'{', b'"', ..] => self.json(&line[at..]),
                [b'[', _, _, b'/', ..] => {
                    let (before, rest) = (&line[..at], &line[at + 1..]);
                    combined::parse(before, rest).or_else(|| self.haproxy(before, rest))
                }
                _ => None,
            }
        })
    }
}
