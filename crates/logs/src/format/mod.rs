//! Parses a log line in any format. Each line's format is detected separately, so logs may be concatenated.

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
use serde::Serialize;
use strum::{Display, EnumCount, EnumIter};

use self::fields::LogField;
pub(crate) use self::json::without_docker;
use crate::LogSettings;
use crate::entry::LogEntry;

type Parsed<'a> = Option<(LogFormat, LogEntry<'a>)>;

#[derive(
    Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, Display, EnumCount, EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LogFormat {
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
    /// JSON whose keys are the names of nginx's variables.
    Json,
}

impl LogFormat {
    /// Says what to change in the server so that it logs the user agent.
    pub(crate) fn user_agent_remedy(self) -> &'static str {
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

/// Each file needs its own parser, since a `#Fields` directive applies only within its file.
pub(crate) struct LineParser {
    /// The name is in lower case, and empty if the user gave none.
    forwarding_header: String,
    captures: Vec<Option<LogField>>,
    columns: Vec<Option<LogField>>,
    utc_offset: Offset,
}

impl LineParser {
    pub(crate) fn new(settings: &LogSettings) -> Self {
        let forwarding_header = settings.forwarding_header().unwrap_or_default().to_lowercase();
        let field = |name: &String| LogField::of_header(name.trim(), &forwarding_header);
        let captures = settings.captures.iter().map(field).collect();
        Self { forwarding_header, captures, columns: Vec::new(), utc_offset: settings.utc_offset }
    }

    pub(crate) fn parse<'a>(&self, line: &'a str) -> Parsed<'a> {
        if line.starts_with('{') {
            return self.json(line);
        }
        // Formats with a fixed start are tried first, since a client cannot make its line look like them.
        self.w3c(line).or_else(|| alb::parse(line)).or_else(|| self.after_prefix(line))
    }

    /// Detects the format by the first bracketed time or JSON object, whatever prefix syslog added.
    fn after_prefix<'a>(&self, line: &'a str) -> Parsed<'a> {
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
