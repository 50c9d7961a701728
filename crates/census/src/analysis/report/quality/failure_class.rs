//! The kinds of trouble that may be ours, and the recheck that takes in each.

use gatepost_evidence::{Cause, Reason, State};
use serde::Serialize;
use strum::IntoEnumIterator;

use crate::model::{File, Filter, ObservedFile};

/// Why a domain's llms.txt is unknown, or else what is unknown beside it. It has one sign at most.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::EnumIter)]
#[serde(rename_all = "kebab-case")]
pub enum FailureClass {
    /// A redirect that could not be followed.
    LostRedirects,
    /// SERVFAIL, a DNS timeout, or an address that the guard refuses, for the domain itself.
    FailedLookups,
    Unreachable,
    RateLimited,
    Blocked,
    Errors,
    /// llms.txt passes for a file, but the made-up name beside it could not be asked.
    Uncontrolled,
    /// llms.txt is settled, and robots.txt is not.
    RobotsUnknown,
}

/// A domain's two answers, at first or now.
#[derive(Clone, Copy)]
pub(super) struct DomainResults<'h> {
    pub llms: ObservedFile<'h>,
    pub robots: ObservedFile<'h>,
}

const LOOKUP_FAILURES: [Cause; 3] = [Cause::DnsServfail, Cause::DnsTimeout, Cause::Guard];

impl FailureClass {
    pub(super) fn of(results: DomainResults<'_>) -> Option<Self> {
        let lesser = [Self::Uncontrolled, Self::RobotsUnknown];
        Self::of_llms(results.llms).or(lesser.into_iter().find(|class| class.is_unknown(results)))
    }

    /// Whether what this sign leaves unknown is unknown, for whatever reason.
    pub(super) fn is_unknown(self, DomainResults { llms, robots }: DomainResults<'_>) -> bool {
        match self {
            Self::Uncontrolled => llms.result.lacks_control(),
            Self::RobotsUnknown => !robots.state().is_definite(),
            _ => Self::of_llms(llms).is_some(),
        }
    }

    /// The answer that it is about.
    pub(super) fn subject(self, results: DomainResults<'_>) -> ObservedFile<'_> {
        if self == Self::RobotsUnknown { results.robots } else { results.llms }
    }

    fn of_llms(llms: ObservedFile<'_>) -> Option<Self> {
        let has_reason =
            |found: ObservedFile<'_>, cause| found.result.has_reason(Reason::Failed(cause));
        // Where it went unasked for want of robots.txt, the trouble is that file's.
        let robots =
            llms.observation.file(File::Robots).filter(|robots| !robots.state().is_definite());
        let found = robots.filter(|_| has_reason(llms, Cause::RobotsUnreachable)).unwrap_or(llms);
        Some(match found.state() {
            State::Present | State::Absent => return None,
            State::Skipped if has_reason(found, Cause::Disallowed) => return None,
            State::Error if matches!(found.result.status, Some(300..400)) => Self::LostRedirects,
            State::Unreachable if LOOKUP_FAILURES.iter().any(|&cause| has_reason(found, cause)) => {
                Self::FailedLookups
            }
            State::Unreachable => Self::Unreachable,
            _ if found.result.has_reason(Reason::RateLimited)
                || has_reason(found, Cause::GaveUp) =>
            {
                Self::RateLimited
            }
            State::Blocked => Self::Blocked,
            State::Error | State::Skipped => Self::Errors,
        })
    }

    /// Whether it is about getting any response, and not about what the response was.
    pub(super) fn is_no_response(self) -> bool {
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
            Self::Uncontrolled => return Filter { uncontrolled: true, ..Filter::default() },
            Self::RobotsUnknown => {
                let states = vec![State::Blocked, State::Error];
                return Filter { file: File::Robots, states, ..Filter::default() };
            }
        };
        let reasons = reasons.iter().map(|reason| reason.name().to_owned()).collect();
        Filter { states: states.into(), reasons, ..Filter::default() }
    }

    /// To all that is still unsettled.
    pub(super) fn widen(self, filter: Filter) -> Filter {
        if self == Self::Uncontrolled {
            return filter;
        }
        let states = State::iter().filter(|state| !state.is_definite()).collect();
        Filter { states, reasons: Vec::new(), ..filter }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::LostRedirects => "lost redirects",
            Self::FailedLookups => "failed look-ups",
            Self::Unreachable => "silent hosts",
            Self::RateLimited => "rate limits",
            Self::Blocked => "refusals",
            Self::Errors => "other errors",
            Self::Uncontrolled => "failed controls",
            Self::RobotsUnknown => "robots.txt failures",
        }
    }
}
