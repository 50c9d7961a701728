//! The errors of the client.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use gatepost_evidence::{Cause, Failure, Reason};
use gatepost_page::PageError;
use gatepost_pdf::PdfError;
use gatepost_polite::{Denied, DenyReason};
use url::Url;

use crate::refusal::Refusal;
use crate::terms::Terms;

/// Why there is no page. Each error displays as one line with the cause and, if there is one, the
/// remedy. Match on [`Error::kind`] to act on the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Error {
    /// robots.txt forbids the URL, or a usage preference forbids the declared purpose.
    #[error("{0}")]
    Refused(Box<Refusal>),
    /// The site wants a longer pause than the client will wait.
    #[error("{url}: the site asks for a pause, by Crawl-delay or Retry-After; try again in {} s", wait.as_secs() + 1)]
    #[non_exhaustive]
    TooSoon { url: String, wait: Duration },
    /// No whole response came. `reason` is a word such as `dns-nxdomain`, `timeout`, or `guard`
    /// for an address that is not public.
    #[error("cannot fetch {url}: {detail}")]
    #[non_exhaustive]
    Network {
        url: String,
        reason: &'static str,
        detail: String,
        #[doc(hidden)]
        source: Box<NetworkFailure>,
    },
    /// The response was an error or a bot challenge. `reason` is a word such as `not-found` or `challenge`.
    #[error("{url} answered {status} ({reason}){}{}", retry_after.map(|wait| format!("; try again in {} s", wait.as_secs())).unwrap_or_default(), body.as_ref().map(|body| format!(": {body}")).unwrap_or_default())]
    #[non_exhaustive]
    Status {
        url: String,
        status: u16,
        reason: &'static str,
        retry_after: Option<Duration>,
        /// The start of the body, unless that is a page. An API says there what was wrong.
        body: Option<String>,
        #[doc(hidden)]
        kind: ErrorKind,
    },
    /// The response is past a limit, or is not what was asked for.
    #[error("cannot read {url}: {problem}")]
    #[non_exhaustive]
    Unreadable {
        url: String,
        problem: String,
        #[doc(hidden)]
        kind: ErrorKind,
        #[doc(hidden)]
        source: Option<PageError>,
    },
    /// A URL, a setting, or the choice of a section is invalid.
    #[error("{0}")]
    Invalid(String),
    /// A crawl's file, or the folder for its pages, cannot be used.
    #[error("{} {problem}", path.display())]
    #[non_exhaustive]
    File { path: PathBuf, problem: String },
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// robots.txt forbids the URL, or a usage preference the purpose. [`Refusal::kind`] says which.
    Refused,
    /// The site wants a longer pause than the client will wait.
    TooSoon,
    /// The host's name does not resolve.
    Dns,
    /// The host's address is not public, and [`allow_net`](crate::ClientBuilder::allow_net) does not cover it.
    NonPublicAddress,
    /// No connection could be opened to the host or the proxy.
    Connect,
    /// The certificate is not trusted, or the TLS handshake failed.
    Tls,
    /// The connection or the response took too long.
    Timeout,
    /// The redirects loop, are too many, or lead to no web address.
    Redirect,
    /// The response broke off, or is not valid HTTP.
    BrokenResponse,
    /// The server says that there is no such page.
    NotFound,
    /// The server wants a sign-in, a payment or a solved bot challenge, or forbids the request.
    Blocked,
    /// The server answered 429.
    RateLimited,
    /// The server answered with a 5xx status.
    ServerError,
    /// The server answered with some other status than 2xx.
    OtherStatus,
    /// The content is past a limit of size or nesting.
    TooLarge,
    /// The content is not what was asked for.
    UnexpectedContent,
    /// A URL, a setting, or the choice of a section is invalid.
    Invalid,
    /// A crawl's file, or the folder for its pages, cannot be used.
    File,
}

/// The source of [`Error::Network`]. It displays the failure without the command-line hint.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.detail)]
pub struct NetworkFailure(Failure);

impl Error {
    /// The cause, as a value to match on.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Refused(_) => ErrorKind::Refused,
            Self::TooSoon { .. } => ErrorKind::TooSoon,
            Self::Network { source, .. } => ErrorKind::of_cause(source.0.cause),
            Self::Status { kind, .. } | Self::Unreadable { kind, .. } => *kind,
            Self::Invalid(_) => ErrorKind::Invalid,
            Self::File { .. } => ErrorKind::File,
        }
    }

    /// The message, followed by the flag of the `gatepost` command that applies its remedy.
    #[doc(hidden)]
    pub fn with_flag(&self) -> String {
        match self {
            Self::Network { source, .. } if let Some(flag) = &source.0.flag => {
                format!("{self} ({flag})")
            }
            _ => self.to_string(),
        }
    }

    pub(crate) fn denied(denied: Denied, agent: &str) -> Self {
        let Denied { url, reason } = denied;
        let refusal = match reason {
            DenyReason::TooSoon { wait } => return Self::TooSoon { url: url.into(), wait },
            DenyReason::Failed(failure) => return Self::network(&url, &failure),
            DenyReason::Disallowed { rule, line } => Refusal::disallowed(url, agent, rule, line),
            DenyReason::RobotsUnreachable { problem } => Refusal::robots_unreachable(url, problem),
            DenyReason::Purpose { purpose, statement, robots } => {
                let mut terms = Terms::default();
                terms.add_robots(&robots.for_agent(agent), &url);
                Refusal::by_statement(url, purpose, &statement, terms)
            }
        };
        refusal.into()
    }

    pub(crate) fn network(url: &Url, failure: &Failure) -> Self {
        Self::Network {
            url: url.to_string(),
            reason: failure.cause.name(),
            detail: failure.detail.clone(),
            source: Box::new(NetworkFailure(failure.clone())),
        }
    }

    pub(crate) fn unreadable(url: impl fmt::Display, problem: impl fmt::Display) -> Self {
        let (url, problem) = (url.to_string(), problem.to_string());
        Self::Unreadable { url, problem, kind: ErrorKind::UnexpectedContent, source: None }
    }

    pub(crate) fn too_large(url: impl fmt::Display, problem: impl fmt::Display) -> Self {
        let (url, problem) = (url.to_string(), problem.to_string());
        Self::Unreadable { url, problem, kind: ErrorKind::TooLarge, source: None }
    }

    pub(crate) fn pdf(url: impl fmt::Display, error: &PdfError) -> Self {
        match error {
            PdfError::TooLarge | PdfError::TooSlow(_) => Self::too_large(url, error),
            _ => Self::unreadable(url, error),
        }
    }

    pub(crate) fn html_past_limit(url: impl fmt::Display, error: PageError) -> Self {
        let (url, problem) = (url.to_string(), error.to_string());
        Self::Unreadable { url, problem, kind: ErrorKind::TooLarge, source: Some(error) }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl ErrorKind {
    pub(crate) fn of_status(reason: Reason) -> Self {
        use Reason::*;
        match reason {
            NotFound => Self::NotFound,
            Challenge | Unauthorized | PaymentRequired | Forbidden | Legal => Self::Blocked,
            RateLimited => Self::RateLimited,
            ServerError => Self::ServerError,
            _ => Self::OtherStatus,
        }
    }

    fn of_cause(cause: Cause) -> Self {
        use Cause::*;
        match cause {
            DnsNxdomain | DnsNoAddress | DnsServfail | DnsTimeout => Self::Dns,
            Guard => Self::NonPublicAddress,
            ConnectRefused | NoRoute | Proxy | Local => Self::Connect,
            TlsUnknownIssuer | TlsCertificate | TlsHandshake => Self::Tls,
            ConnectTimeout | Timeout => Self::Timeout,
            RedirectLoop | RedirectLimit | RedirectLocation | RedirectScheme => Self::Redirect,
            Reset | Protocol | Truncated | Encoding => Self::BrokenResponse,
            Disallowed | RobotsUnreachable | External | NotArchived => Self::Refused,
            GaveUp => Self::TooSoon,
        }
    }
}
