//! A probe: the exchanges that decide whether a site has one file.

use std::fmt;

use gatepost_robots::{Fetch, MAX_REDIRECTS, Options, Robots};
use url::Url;

use crate::{BodyEnd, Exchange, Request, Response};

/// The Accept header of a probe. It must never name `text/markdown`: some servers then convert any
/// HTML page, even a "not found" page, into Markdown that looks like an llms.txt.
pub const PROBE_ACCEPT: &str = "text/plain, */*;q=0.8";

/// How much of either file is fetched: thirty times the largest real llms.txt that we have seen.
pub const MAX_FILE_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum FileKind {
    Robots,
    Llms,
    /// A site's pages in one file.
    LlmsFull,
}

impl FileKind {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Robots => "robots.txt",
            Self::Llms => "llms.txt",
            Self::LlmsFull => "llms-full.txt",
        }
    }

    /// Whether any text could be mistaken for this file, so that a control request is needed.
    pub fn uses_control(self) -> bool {
        self != Self::Robots
    }

    /// The file at the root of the origin of `url`.
    pub fn at_root_of(self, url: &Url) -> Url {
        let mut root = url.clone();
        root.set_path(self.file_name());
        root.set_query(None);
        root.set_fragment(None);
        root
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.file_name())
    }
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Probe {
    pub kind: FileKind,
    pub file: Exchange,
    /// The control request: a request for a random name in the file's directory. If it gets the
    /// same response, the "file" comes from a catch-all route. It is made if an llms.txt looks
    /// present.
    pub control: Option<Exchange>,
}

impl Probe {
    pub fn new(kind: FileKind, file: Exchange) -> Self {
        Self { kind, file, control: None }
    }

    /// Builds the request for either file, or for its control.
    pub fn request(url: Url) -> Request {
        Request { accept: PROBE_ACCEPT, ..Request::get(url, MAX_FILE_BYTES) }
    }

    pub fn needs_control(&self) -> bool {
        self.kind.uses_control() && self.control.is_none() && self.verdict().is_present()
    }

    /// The rules that a crawler must obey after this response. Crawlers parse whatever a 2xx holds,
    /// so the verdict plays no part.
    pub fn crawl_policy(&self, options: Options) -> Robots {
        Robots::from_fetch(self.as_robots_fetch(), options)
    }

    /// How the request ended, in the terms of RFC 9309.
    pub fn as_robots_fetch(&self) -> Fetch<'_> {
        if let Some(one_too_many) = self.file.hops.get(MAX_REDIRECTS) {
            return Fetch::Response { status: one_too_many.status, body: &[] };
        }
        let Some(Response { status, body, end, .. }) = &self.file.response else {
            return Fetch::Failed;
        };
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let len = match self.file.cause() {
            None if *end == BodyEnd::Capped => body.iter().rposition(is_line_end).unwrap_or(0),
            None => body.len(),
            Some(cause) if cause.is_bad_redirect() || *status >= 400 => 0,
            Some(_) => return Fetch::Failed,
        };
        Fetch::Response { status: *status, body: &body[..len] }
    }
}
