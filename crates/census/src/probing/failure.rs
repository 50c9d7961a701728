//! Which failures may be caused by our own network, and which are worth a retry.

use gatepost_evidence::{Cause, Exchange};

use super::address_limiter::MAX_PAUSE;

/// A kind of failure that our own network could have caused.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum SuspectFailure {
    Dns,
    Connect,
}

pub(super) type PerSuspect<T> = [T; 2];

impl SuspectFailure {
    pub(super) const ALL: PerSuspect<Self> = [Self::Dns, Self::Connect];

    pub(crate) fn of_cause(cause: Cause) -> Option<Self> {
        match cause {
            Cause::DnsServfail | Cause::DnsTimeout => Some(Self::Dns),
            Cause::ConnectTimeout | Cause::NoRoute | Cause::Proxy | Cause::Timeout => {
                Some(Self::Connect)
            }
            _ => None,
        }
    }
}

pub(super) fn is_worth_retrying(exchange: &Exchange) -> bool {
    (exchange.is_retryable() || exchange.cause().and_then(SuspectFailure::of_cause).is_some())
        && exchange.retry_after().is_none_or(|pause| pause <= MAX_PAUSE)
}
