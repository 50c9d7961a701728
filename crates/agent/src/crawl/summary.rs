//! What a crawl did, and why it left URLs out.

use gatepost_site::page_or_twin_key;
use url::Url;

use crate::error::Error;

/// The outcome of a crawl, over all the runs that it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrawlSummary {
    /// The directory that was crawled.
    pub root: Url,
    /// How many pages the file did not have before.
    pub new: usize,
    /// How many have other content now.
    pub changed: usize,
    /// How many have the same content as before, the `stale` ones included.
    pub same: usize,
    /// How many were removed from the file.
    pub gone: usize,
    /// How many could not be read this time, and are kept as they were.
    pub stale: usize,
    /// The URLs that gave no page, by reason.
    pub skipped: Vec<Skipped>,
    /// Notes on the site's indexes and sitemaps, and other caveats.
    pub notes: Vec<String>,
    /// Why no page at all could be read, if none could.
    pub failure: Option<Error>,
}

impl CrawlSummary {
    /// How many pages the file holds.
    pub fn pages(&self) -> usize {
        self.new + self.changed + self.same
    }
}

/// The URLs that were left out for one reason.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Skipped {
    /// Why they were left out.
    pub reason: SkipReason,
    /// How many there are. The file's table `queue` has them all.
    pub count: usize,
    /// The first few, each with the rule or the error, if there is one.
    pub examples: Vec<(Url, Option<String>)>,
}

/// Why a URL gave no page. It displays as its name in JSON, such as `not-found`.
#[derive(
    Clone, Copy, Debug, Eq, PartialEq, strum::Display, strum::EnumIter, strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum SkipReason {
    /// robots.txt disallows it.
    Disallowed,
    /// The site disallows the stated purpose for it.
    Purpose,
    /// The server wants a sign-in or a solved bot challenge, or forbids the request.
    Blocked,
    /// The server failed, or could not be reached.
    Failed,
    /// The server says that there is no such page.
    NotFound,
    /// It is past a limit, or is a PDF that gives no text.
    Unreadable,
    /// It has no text, or needs a script to show it.
    Empty,
    /// Only links that are marked `nofollow` lead to it.
    Nofollow,
    /// It seems to be one of an endless series, such as a calendar's pages.
    Endless,
    /// It was still waiting when the limit on pages was reached.
    MaxPages,
    /// The patterns to include and exclude rule it out.
    Excluded,
    /// It is on the site but not under the crawl's path, or redirects to such a URL or another site.
    Outside,
    /// It is an image, an archive, a feed or the like.
    NotText,
    /// It is another URL of a page that was read: a redirect, a twin or another spelling.
    Duplicate,
}

impl SkipReason {
    /// Words for a summary, which follow a number of URLs.
    #[doc(hidden)]
    pub fn description(self) -> &'static str {
        match self {
            Self::Disallowed => "disallowed by robots.txt",
            Self::Purpose => "closed to the stated purpose",
            Self::Blocked => "refused by the server",
            Self::Failed => "failed",
            Self::NotFound => "not found",
            Self::Unreadable => "unreadable",
            Self::Empty => "with no text",
            Self::Nofollow => "linked only as nofollow",
            Self::Endless => "in a series that looks endless; --allow-endless follows it",
            Self::MaxPages => "past --max-pages",
            Self::Excluded => "ruled out by --include or --exclude",
            Self::Outside => "outside the path",
            Self::NotText => "not text",
            Self::Duplicate => "leading to a page that was read at another URL",
        }
    }
}

/// Why one URL gave no page.
#[derive(Clone, Debug)]
pub(super) struct Skip {
    pub reason: SkipReason,
    pub detail: Option<String>,
    /// Whether the reason is about a URL that this one redirects to.
    pub is_of_redirect: bool,
}

impl Skip {
    pub(super) fn new(reason: SkipReason, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..reason.into() }
    }

    /// Like [`Self::of_error`], for the error of a request for `url`.
    pub(super) fn of_visit(url: &Url, error: &Error) -> Self {
        let skip = Self::of_error(error);
        match error {
            Error::Refused(refusal) if page_or_twin_key(&refusal.url) != page_or_twin_key(url) => {
                Self {
                    is_of_redirect: true,
                    ..Self::new(skip.reason, format!("it leads to {refusal}"))
                }
            }
            _ => skip,
        }
    }

    /// The detail never has a response's body, which could repeat a secret header.
    pub(super) fn of_error(error: &Error) -> Self {
        use crate::{ErrorKind, RefusalKind};
        let reason = match (error, error.kind()) {
            (Error::Refused(it), _) if it.kind == RefusalKind::Disallowed => SkipReason::Disallowed,
            (Error::Refused(it), _) if it.kind == RefusalKind::Purpose => SkipReason::Purpose,
            (_, ErrorKind::Blocked) => SkipReason::Blocked,
            (_, ErrorKind::NotFound) => SkipReason::NotFound,
            (_, ErrorKind::TooLarge | ErrorKind::UnexpectedContent) => SkipReason::Unreadable,
            _ => SkipReason::Failed,
        };
        Self::new(
            reason,
            match error {
                Error::Refused(refusal) => refusal.message.clone(),
                Error::Status { status, reason, .. } => format!("it answers {status} ({reason})"),
                Error::Network { detail, .. } => detail.clone(),
                Error::Unreadable { problem, .. } => problem.clone(),
                other => other.to_string(),
            },
        )
    }
}

impl From<SkipReason> for Skip {
    fn from(reason: SkipReason) -> Self {
        Self { reason, detail: None, is_of_redirect: false }
    }
}
