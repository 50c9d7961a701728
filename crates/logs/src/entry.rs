//! One logged request, in the form that every format is parsed into.

use std::borrow::Cow;

/// A value that was not logged is empty.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct LogEntry<'a> {
    /// Seconds since 1970.
    pub time: i64,
    /// The peer's address, which may have a port, or a list of addresses.
    pub client: Cow<'a, str>,
    /// The forwarding header's value, or the extra fields that may contain it.
    pub forwarded: Cow<'a, str>,
    /// The host, which may have a port.
    pub host: Cow<'a, str>,
    pub method: Cow<'a, str>,
    /// The path and the query.
    pub target: Cow<'a, str>,
    pub status: u16,
    pub bytes: usize,
    pub referer: Cow<'a, str>,
    pub agent: Cow<'a, str>,
    pub content_type: Cow<'a, str>,
    /// Set in a format that may have several lines for one request.
    pub request_id: Cow<'a, str>,
    /// The agent whose signature `gatepost serve` verified.
    pub signer: &'a str,
}

/// The files whose fetches are counted separately.
#[derive(Clone, Copy, Debug, Eq, PartialEq, strum::Display)]
pub(crate) enum TrackedFile {
    #[strum(serialize = "robots.txt")]
    Robots,
    #[strum(serialize = "llms.txt")]
    Llms,
    #[strum(serialize = "llms-full.txt")]
    LlmsFull,
    #[strum(serialize = "Markdown twins")]
    Twin,
}

impl<'a> LogEntry<'a> {
    /// Reads a request line such as `GET /a?b HTTP/1.1`. Any other text leaves the path empty.
    pub(crate) fn set_request(&mut self, line: Cow<'a, str>) {
        let Some(space) = line.bytes().position(|byte| byte == b' ') else { return };
        let protocol = line.bytes().rposition(|byte| byte == b' ');
        let end = protocol.filter(|&at| at > space && line[at..].starts_with(" HTTP/"));
        self.method = slice(&line, 0..space);
        self.set_target(slice(&line, space + 1..end.unwrap_or(line.len())));
    }

    /// Takes a path or a whole URL.
    pub(crate) fn set_target(&mut self, target: Cow<'a, str>) {
        if target.starts_with('/') {
            self.target = target;
        } else if let Some((scheme, rest)) = target.split_once("://") {
            let start = scheme.len() + 3;
            let end = start + rest.find(['/', '?']).unwrap_or(rest.len());
            if self.host.is_empty() {
                self.host = slice(&target, start..end);
            }
            self.target = match &target[end..] {
                path if path.starts_with('/') => slice(&target, end..target.len()),
                query => format!("/{query}").into(),
            };
        }
    }

    pub(crate) fn path_and_query(&self) -> (&str, &str) {
        match memchr::memchr(b'?', self.target.as_bytes()) {
            Some(mark) => (&self.target[..mark], &self.target[mark + 1..]),
            None => (&self.target, ""),
        }
    }

    pub(crate) fn is_redirect(&self) -> bool {
        matches!(self.status, 301..=303 | 307 | 308)
    }
}

impl TrackedFile {
    pub(crate) const ALL: [Self; 4] = [Self::Robots, Self::Llms, Self::LlmsFull, Self::Twin];

    /// A robots.txt counts only at the root, but an llms.txt may be in any directory.
    pub(crate) fn at(path: &str) -> Option<Self> {
        match path {
            "/robots.txt" => Some(Self::Robots),
            _ if path.ends_with("/llms.txt") => Some(Self::Llms),
            _ if path.ends_with("/llms-full.txt") => Some(Self::LlmsFull),
            _ => path.ends_with(".md").then_some(Self::Twin),
        }
    }
}

/// Lowers a host's case, and removes its port and final dot.
pub(crate) fn bare_host(host: &str) -> Cow<'_, str> {
    let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
    let name =
        host.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(host, |(name, _)| name);
    let name = name.trim_end_matches('.');
    let has_capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
    if has_capitals { name.to_ascii_lowercase().into() } else { name.into() }
}

fn slice<'a>(text: &Cow<'a, str>, range: std::ops::Range<usize>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[range]),
        Cow::Owned(text) => Cow::Owned(text[range].to_owned()),
    }
}
