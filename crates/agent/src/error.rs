//! Why there is no page.

use std::fmt;
use std::time::Duration;

use gatepost_evidence::Failure;
use url::Url;

use crate::Terms;

/// Why there is no page. Each is one line that names the cause and, if there is one, the remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Error {
    /// The site says no.
    #[error("{0}")]
    Refused(Box<Refusal>),
    /// The site wants a longer pause than the client will wait.
    #[error("{url}: the site asks for a pause, by Crawl-delay or Retry-After; try again in {} s", wait.as_secs() + 1)]
    #[non_exhaustive]
    TooSoon { url: String, wait: Duration },
    /// No whole response came. `reason` is a word such as `dns-nxdomain`, `timeout` or `guard`.
    #[error("cannot fetch {url}: {detail}")]
    #[non_exhaustive]
    Network { url: String, reason: &'static str, detail: String },
    /// The response was an error or a bot wall. `reason` is a word such as `not-found` or `challenge`.
    #[error("{url} answered {status} ({reason}){}", retry_after.map(|wait| format!("; try again in {} s", wait.as_secs())).unwrap_or_default())]
    #[non_exhaustive]
    Status { url: String, status: u16, reason: &'static str, retry_after: Option<Duration> },
    /// The response is past a limit, or is not what was asked for.
    #[error("cannot read {url}: {problem}")]
    #[non_exhaustive]
    Unreadable { url: String, problem: String },
    /// A URL, a setting or a selection makes no sense.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn network(url: &Url, failure: &Failure) -> Self {
        Self::Network {
            url: url.to_string(),
            reason: failure.cause.name(),
            detail: failure.detail.clone(),
        }
    }

    pub(crate) fn unreadable(url: &Url, problem: impl fmt::Display) -> Self {
        Self::Unreadable { url: url.to_string(), problem: problem.to_string() }
    }
}

/// A site's no. It displays as one line that names the rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// What was refused: the URL that was asked for, or one that it redirects to.
    pub url: Url,
    /// What kind of no it is.
    pub kind: RefusalKind,
    /// The rule or statement, such as `Disallow: /cart`, or what became of robots.txt.
    pub rule: String,
    /// Its line, if it stands in robots.txt.
    pub line: Option<usize>,
    /// What had been seen of the page's terms by then.
    pub terms: Terms,
    pub(crate) message: String,
}

/// What kind of no a site has given.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum RefusalKind {
    /// A rule of robots.txt.
    Disallowed,
    /// robots.txt is a 5xx or a 429, or gives no answer, which disallows everything.
    RobotsUnreachable,
    /// The site does not want the page used for the stated purpose.
    Purpose,
}

impl RefusalKind {
    /// `disallowed`, `robots-unreachable` or `purpose`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Disallowed => "disallowed",
            Self::RobotsUnreachable => "robots-unreachable",
            Self::Purpose => "purpose",
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.url, self.message)
    }
}
