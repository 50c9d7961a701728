//! Decides whether and when to retry a request.

use std::time::Duration;

use gatepost_evidence::Exchange;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A request is not retried if the site asks for a longer pause.
const MAX_PAUSE: Duration = Duration::from_secs(10);

/// The pause before another attempt, after `retries_made` earlier retries.
pub(crate) fn pause_after(exchange: &Exchange, retries_made: u32) -> Option<Duration> {
    let backoff = FIRST_PAUSE.saturating_mul(1 << retries_made.min(8)).min(MAX_PAUSE);
    let pause = exchange.retry_after().filter(|_| exchange.failure.is_none()).unwrap_or(backoff);
    (exchange.is_retryable() && pause <= MAX_PAUSE).then_some(pause)
}
