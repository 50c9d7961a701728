//! The kinds of trouble that may be ours, and the recheck that takes in each.

use gatepost_evidence::{Cause, Reason, State};
use serde::Serialize;

use crate::history::Found;
use crate::{File, Filter};

/// Why a domain's llms.txt is unknown. A domain has one sign at most.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    /// A redirect that could not be followed.
    LostRedirects,
    /// SERVFAIL, a DNS timeout, or an address that the guard refuses, for the domain itself.
    FailedLookups,
    Unreachable,
    RateLimited,
    Blocked,
    Errors,
}

const LOOKUP_FAILURES: [Cause; 3] = [Cause::DnsServfail, Cause::DnsTimeout, Cause::Guard];

impl Sign {
    pub(super) fn of(llms: Found<'_>) -> Option<Self> {
        let is_for = |found: Found<'_>, cause| found.answer.is_for(Reason::Failed(cause));
        // Where it went unasked for want of robots.txt, the trouble is that file's.
        let robots =
            llms.observation.found(File::Robots).filter(|robots| !robots.state().is_definite());
        let found = robots.filter(|_| is_for(llms, Cause::RobotsUnreachable)).unwrap_or(llms);
        Some(match found.state() {
            State::Present | State::Absent => return None,
            State::Skipped if is_for(found, Cause::Disallowed) => return None,
            State::Error if matches!(found.answer.status, Some(300..400)) => Self::LostRedirects,
            State::Unreachable if LOOKUP_FAILURES.iter().any(|&cause| is_for(found, cause)) => {
                Self::FailedLookups
            }
            State::Unreachable => Self::Unreachable,
            _ if found.answer.is_for(Reason::RateLimited) || is_for(found, Cause::GaveUp) => {
                Self::RateLimited
            }
            State::Blocked => Self::Blocked,
            State::Error | State::Skipped => Self::Errors,
        })
    }

    /// Whether it is about getting any response, and not about what the response was.
    pub(super) fn is_silence(self) -> bool {
        matches!(self, Self::FailedLookups | Self::Unreachable)
    }

    /// It admits every domain with this sign, and some others.
    pub(super) fn filter(self) -> Filter {
        let unasked = [Cause::GaveUp, Cause::RobotsUnreachable].map(Reason::Failed);
        let (states, reasons): (&[State], &[Reason]) = match self {
            Self::LostRedirects | Self::Errors => (&[State::Error, State::Skipped], &[]),
            Self::FailedLookups => (&[State::Unreachable], &LOOKUP_FAILURES.map(Reason::Failed)),
            Self::Unreachable => (&[State::Unreachable], &[]),
            Self::RateLimited => {
                (&[State::Blocked, State::Skipped], &[Reason::RateLimited, unasked[0], unasked[1]])
            }
            Self::Blocked => (&[State::Blocked, State::Skipped], &[]),
        };
        let reasons = reasons.iter().map(|reason| reason.name().to_owned()).collect();
        Filter { states: states.into(), reasons, ..Filter::default() }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::LostRedirects => "lost redirects",
            Self::FailedLookups => "failed look-ups",
            Self::Unreachable => "silent hosts",
            Self::RateLimited => "rate limits",
            Self::Blocked => "refusals",
            Self::Errors => "other errors",
        }
    }
}
