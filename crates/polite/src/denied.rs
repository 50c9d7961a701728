//! Why a request was not sent.

use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{Cause, Failure};
use gatepost_robots::{Robots, Statement, Use};
use url::Url;

#[derive(Clone, Debug)]
pub struct Denied {
    /// The URL that was requested, or one that it redirects to.
    pub url: Url,
    pub reason: DenyReason,
}

#[derive(Clone, Debug)]
pub enum DenyReason {
    /// A rule of robots.txt disallows the URL.
    Disallowed { rule: String, line: usize },
    /// robots.txt gave a 429, a 5xx or no answer, which disallows everything.
    RobotsUnreachable { problem: String },
    /// A `Content-Usage` or `Content-Signal` line of robots.txt disallows the request's purpose.
    Purpose { purpose: Use, statement: Statement, robots: Arc<Robots> },
    /// Crawl-delay or `Retry-After` asks for a longer pause than the request may wait.
    TooSoon { wait: Duration },
    /// The origin accepts no connection, is outside the job's scope, or has been given up on.
    Failed(Failure),
}

impl Denied {
    pub fn new(url: &Url, reason: DenyReason) -> Box<Self> {
        Box::new(Self { url: url.clone(), reason })
    }

    /// The denial in the form that an exchange records.
    pub fn to_failure(&self) -> Failure {
        let host = self.url.host_str().unwrap_or_default();
        match &self.reason {
            DenyReason::Disallowed { line, .. } => Failure::new(
                Cause::Disallowed,
                format!("line {line} of the robots.txt of {host} disallows it"),
            ),
            DenyReason::RobotsUnreachable { .. } => Failure::new(
                Cause::RobotsUnreachable,
                format!("the robots.txt of {host} is unreachable, which disallows everything"),
            ),
            DenyReason::Purpose { purpose, .. } => Failure::new(
                Cause::Disallowed,
                format!("the robots.txt of {host} disallows {purpose}"),
            ),
            DenyReason::TooSoon { wait } => Failure::new(
                Cause::GaveUp,
                format!("{host} asks for a pause of {wait:.0?}, which would take too long"),
            ),
            DenyReason::Failed(failure) => failure.clone(),
        }
    }
}
