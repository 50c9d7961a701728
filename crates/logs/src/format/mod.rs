//! Parses a log line in any format. Each line's format is detected separately, so logs may be concatenated.

mod alb;
mod combined;
mod cursor;
mod fields;
mod haproxy;
mod json;
mod json_fields;
mod template;
#[cfg(test)]
mod tests;
mod time;
mod w3c;

use gatepost_text::shorten;
use jiff::tz::Offset;
use serde::Serialize;
use strum::{Display, EnumCount, EnumIter};

use self::fields::LogField;
pub(crate) use self::json::without_docker;
use self::json_fields::JsonField;
use self::template::LogTemplate;
pub use self::template::TemplateError;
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
    NginxProxyManager,
    Envoy,
    Fastly,
    Netlify,
    Vercel,
    GoogleCloud,
    /// JSON whose keys are the names of nginx's variables, or are named by `--json-field`.
    Json,
    /// The format that `--log-format` gives.
    Custom,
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
            Self::Alb | Self::NginxProxyManager | Self::Vercel | Self::GoogleCloud => {
                "see that nothing in front of the server removes the User-Agent header"
            }
            Self::Cloudfront | Self::Iis => "add cs(User-Agent) to the logged fields",
            Self::Caddy => "remove the log filter that deletes request>headers in Caddy",
            Self::Cloudflare => "add ClientRequestUserAgent to the fields of the Logpush job",
            Self::Envoy => "add %REQ(USER-AGENT)% to Envoy's log format",
            Self::Fastly => "add a key request_user_agent to the log's format in Fastly",
            Self::Netlify => "let Netlify's log drain include personally identifiable information",
            Self::Json => {
                "add a key http_user_agent to the log's format, or name its key with --json-field user-agent=KEY"
            }
            Self::Custom => "add $http_user_agent to the log's format",
        }
    }

    /// Says how to get the path of each request.
    pub(crate) fn path_remedy(self) -> &'static str {
        match self {
            Self::Cloudflare => "add ClientRequestURI to the fields of the Logpush job",
            Self::Cloudfront | Self::Iis => "add cs-uri-stem and cs-uri-query to the logged fields",
            Self::Custom => "add $request or $request_uri to the log's format",
            _ => "log the whole URI or, in JSON, name its key with --json-field url=KEY",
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
    template: Option<LogTemplate>,
    json_fields: Vec<JsonField>,
}

/// Checks a value of `--json-field`, and returns it.
pub fn check_json_field(text: &str) -> Result<String, String> {
    text.parse::<JsonField>().map(|_| text.to_owned())
}

/// Checks a value of `--log-format`, and returns it.
pub fn check_log_format(format: &str) -> Result<String, TemplateError> {
    LogTemplate::parse(format, "").map(|_| format.to_owned())
}

impl LineParser {
    pub(crate) fn new(settings: &LogSettings) -> Self {
        let forwarding_header = settings.forwarding_header().unwrap_or_default().to_lowercase();
        let field = |name: &String| LogField::of_header(name.trim(), &forwarding_header);
        let captures = settings.captures.iter().map(field).collect();
        let format = settings.log_format.as_ref();
        Self {
            template: format.and_then(|it| LogTemplate::parse(it, &forwarding_header).ok()),
            json_fields: settings.json_fields.iter().filter_map(|it| it.parse().ok()).collect(),
            forwarding_header,
            captures,
            columns: Vec::new(),
            utc_offset: settings.utc_offset,
        }
    }

    /// An entry is large, so the usual formats return early: each `or_else` would copy it.
    pub(crate) fn parse<'a>(&self, line: &'a str) -> Parsed<'a> {
        if let Some(entry) = self.template.as_ref().and_then(|it| it.read(line, self.utc_offset)) {
            return Some((LogFormat::Custom, entry));
        }
        if line.starts_with('{') {
            return self.json("", line);
        }
        // Formats with a fixed start are tried first, since a client cannot make its line look like them.
        if let parsed @ Some(_) = self.w3c(line) {
            return parsed;
        }
        if let parsed @ Some(_) = alb::parse(line) {
            return parsed;
        }
        self.after_prefix(line)
    }

    /// Whether a line whose user agent is empty would have shown one that the client had sent.
    pub(crate) fn has_agent_field(&self, format: LogFormat, line: &str) -> bool {
        match format {
            LogFormat::Common => false,
            LogFormat::Json => self.has_agent_key(&line[line.find('{').unwrap_or_default()..]),
            _ => true,
        }
    }

    /// Says why the format that the user described does not fit `line`, which is the first of its file.
    pub(crate) fn why_unparsed(&self, line: &str) -> Option<String> {
        if self.template.is_some() {
            return Some(format!(
                "--log-format must match a whole line, and does not match the first: {}",
                shorten(line, 200)
            ));
        }
        self.why_json_is_unparsed(line)
    }

    /// Detects the format by the first bracketed time or JSON object, whatever prefix syslog added.
    fn after_prefix<'a>(&self, line: &'a str) -> Parsed<'a> {
        for at in memchr::memchr2_iter(b'[', b'{', line.as_bytes()).take(8) {
            let parsed = match &line.as_bytes()[at..] {
                [b'{', b'"', ..] => self.json(&line[..at], &line[at..]),
                [b'[', _, _, b'/', ..] => {
                    let (before, rest) = (&line[..at], &line[at + 1..]);
                    if let parsed @ Some(_) = combined::parse(before, rest) {
                        return parsed;
                    }
                    self.haproxy(before, rest).or_else(|| template::parse_built_in(&line[at..]))
                }
                [b'[', _, _, _, _, b'-', ..] => template::parse_built_in(&line[at..]),
                _ => continue,
            };
            if parsed.is_some() {
                return parsed;
            }
        }
        None
    }
}
