//! The exchanges that settle one file.

use std::fmt;

use gatepost_robots::{Fetch, MAX_REDIRECTS, Options, Robots};
use url::Url;

use crate::{BodyEnd, Exchange, Request};

/// It must never name `text/markdown`: some servers then convert any HTML page, a "not found"
/// page included, into Markdown that passes for an llms.txt.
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

    /// Whether any text could pass for it, so that a made-up name must be asked too.
    pub fn takes_control(self) -> bool {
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
    /// The answer to a made-up name beside the file, asked when an llms.txt looks present.
    pub control: Option<Exchange>,
}

impl Probe {
    pub fn new(kind: FileKind, file: Exchange) -> Self {
        Self { kind, file, control: None }
    }

    /// The request for either file, or for its control.
    pub fn request(url: Url) -> Request {
        Request { accept: PROBE_ACCEPT, ..Request::get(url, MAX_FILE_BYTES) }
    }

    pub fn needs_control(&self) -> bool {
        self.kind.takes_control() && self.control.is_none() && self.verdict().is_present()
    }

    /// The rules that this answer for robots.txt leaves a crawler with. Crawlers read whatever a
    /// 2xx holds, so the verdict plays no part.
    pub fn crawl_policy(&self, options: Options) -> Robots {
        Robots::from_fetch(self.as_robots_fetch(), options)
    }

    /// How the request ended, in the terms of RFC 9309.
    pub fn as_robots_fetch(&self) -> Fetch<'_> {
        match (&self.file.response, &self.file.failure, self.file.hops.get(MAX_REDIRECTS)) {
            (_, _, Some(one_too_many)) => {
                Fetch::Response { status: one_too_many.status, body: &[] }
            }
            (Some(response), None, _) if response.end == BodyEnd::Capped => {
                let whole_lines = response
                    .body
                    .iter()
                    .rposition(|byte| matches!(byte, b'\n' | b'\r'))
                    .unwrap_or(0);
                Fetch::Response { status: response.status, body: &response.body[..whole_lines] }
            }
            (Some(response), None, _) => {
                Fetch::Response { status: response.status, body: &response.body }
            }
            (Some(response), Some(failure), _)
                if failure.cause.is_bad_redirect() || response.status >= 400 =>
            {
                Fetch::Response { status: response.status, body: &[] }
            }
            _ => Fetch::Failed,
        }
    }
}
