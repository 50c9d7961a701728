//! What is worth asking again, and when.

use std::time::Duration;

use gatepost_evidence::Exchange;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A site that asks for a longer pause is not asked again.
const MAX_PAUSE: Duration = Duration::from_secs(10);

/// The pause before another attempt, after `retries_made` earlier retries.
pub(crate) fn pause_after(exchange: &Exchange, retries_made: u32) -> Option<Duration> {
    let backoff = FIRST_PAUSE.saturating_mul(1 << retries_made.min(8)).min(MAX_PAUSE);
    match (&exchange.failure, &exchange.response) {
        (Some(failure), _) => failure.cause.is_transient().then_some(backoff),
        (None, Some(response)) if matches!(response.status, 408 | 429 | 500 | 502..=504) => {
            Some(response.headers.retry_after(exchange.started_at).unwrap_or(backoff))
                .filter(|&pause| pause <= MAX_PAUSE)
        }
        _ => None,
    }
}
