//! Classifies the failures that may be our fault, and gives the recheck filter for each class.

use gatepost_evidence::{Cause, Reason, State};
use serde::Serialize;
use strum::IntoEnumIterator;

use crate::model::{File, Filter, ObservedFile};

/// Why a domain's llms.txt or robots.txt is unknown. A domain is in at most one class.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::EnumIter)]
#[serde(rename_all = "kebab-case")]
pub enum FailureClass {
    /// A redirect could not be followed.
    LostRedirects,
    /// The domain's own look-up gave SERVFAIL, a timeout, or an address that the SSRF guard
    /// refuses.
    FailedLookups,
    Unreachable,
    RateLimited,
    Blocked,
    Errors,
    /// llms.txt looks present, but its control request failed.
    Uncontrolled,
    /// llms.txt has a definite state, but robots.txt has not.
    RobotsUnknown,
}

/// A domain's results for both files, either the first or the current ones.
#[derive(Clone, Copy)]
pub(super) struct DomainResults<'h> {
    pub llms: ObservedFile<'h>,
    pub robots: ObservedFile<'h>,
}

const LOOKUP_FAILURES: [Cause; 3] = [Cause::DnsServfail, Cause::DnsTimeout, Cause::Guard];

impl FailureClass {
    pub(super) fn of(results: DomainResults<'_>) -> Option<Self> {
        let fallbacks = [Self::Uncontrolled, Self::RobotsUnknown];
        Self::of_llms(results.llms)
            .or(fallbacks.into_iter().find(|class| class.is_file_unknown(results)))
    }

    /// Whether this class's file (see `file_result`) has no certain result, whatever the cause.
    pub(super) fn is_file_unknown(self, DomainResults { llms, robots }: DomainResults<'_>) -> bool {
        match self {
            Self::Uncontrolled => llms.result.lacks_control(),
            Self::RobotsUnknown => !robots.state().is_definite(),
            _ => Self::of_llms(llms).is_some(),
        }
    }

    /// Returns the result for robots.txt if the class is `RobotsUnknown`, or else for llms.txt.
    pub(super) fn file_result(self, results: DomainResults<'_>) -> ObservedFile<'_> {
        if self == Self::RobotsUnknown { results.robots } else { results.llms }
    }

    fn of_llms(llms: ObservedFile<'_>) -> Option<Self> {
        let failed = |file: ObservedFile<'_>, cause| file.result.has_reason(Reason::Failed(cause));
        // If llms.txt was skipped because robots.txt failed, that failure decides the class.
        let robots =
            llms.observation.file(File::Robots).filter(|robots| !robots.state().is_definite());
        let deciding = robots.filter(|_| failed(llms, Cause::RobotsUnreachable)).unwrap_or(llms);
        Some(match deciding.state() {
            State::Present | State::Absent => return None,
            State::Skipped if failed(deciding, Cause::Disallowed) => return None,
            State::Error if matches!(deciding.result.status, Some(300..400)) => Self::LostRedirects,
            State::Unreachable if LOOKUP_FAILURES.iter().any(|&cause| failed(deciding, cause)) => {
                Self::FailedLookups
            }
            State::Unreachable => Self::Unreachable,
            _ if deciding.result.has_reason(Reason::RateLimited)
                || failed(deciding, Cause::GaveUp) =>
            {
                Self::RateLimited
            }
            State::Blocked => Self::Blocked,
            State::Error | State::Skipped => Self::Errors,
        })
    }

    /// Whether domains in this class gave no HTTP response at all.
    pub(super) fn is_no_response(self) -> bool {
        matches!(self, Self::FailedLookups | Self::Unreachable)
    }

    /// Returns a filter that matches every domain in this class, and possibly some others.
    pub(super) fn filter(self) -> Filter {
        let skip_reasons = [Cause::GaveUp, Cause::RobotsUnreachable].map(Reason::Failed);
        let (states, reasons): (&[State], &[Reason]) = match self {
            Self::LostRedirects | Self::Errors => (&[State::Error, State::Skipped], &[]),
            Self::FailedLookups => (&[State::Unreachable], &LOOKUP_FAILURES.map(Reason::Failed)),
            Self::Unreachable => (&[State::Unreachable], &[]),
            Self::RateLimited => (
                &[State::Blocked, State::Skipped],
                &[Reason::RateLimited, skip_reasons[0], skip_reasons[1]],
            ),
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

    /// Widens the filter to every state that is not definite.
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
