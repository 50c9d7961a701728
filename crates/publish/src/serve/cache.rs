//! Replies that are kept for a while, in bounded memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quick_cache::Weighter;

use super::reply::Reply;

const MAX_BYTES: u64 = 256 << 20;
const ENTRY_BYTES: usize = 1024;

/// With when it expires.
type Entry = (Arc<Reply>, Instant);

pub(super) struct Cache(quick_cache::sync::Cache<String, Entry, BySize>);

#[derive(Clone)]
struct BySize;

impl Weighter<String, Entry> for BySize {
    fn weight(&self, key: &String, (reply, _): &Entry) -> u64 {
        (ENTRY_BYTES + key.len() + reply.body.len()) as u64
    }
}

impl Cache {
    pub(super) fn new() -> Self {
        Self(quick_cache::sync::Cache::with_weighter(10_000, MAX_BYTES, BySize))
    }

    /// Of many who ask at once, one calls `make`. A reply with no lifetime goes to its own visitor alone.
    pub(super) async fn get<F: Future<Output = (Reply, Duration)>>(
        &self,
        key: &str,
        make: impl FnOnce() -> F,
    ) -> Arc<Reply> {
        match self.0.get(key) {
            Some((reply, until)) if Instant::now() < until => return reply,
            Some(_) => _ = self.0.remove(key),
            None => {}
        }
        let guard = match self.0.get_value_or_guard_async(key).await {
            Ok((reply, _)) => return reply,
            Err(guard) => guard,
        };
        let (reply, lifetime) = Box::pin(make()).await;
        let reply = Arc::new(reply);
        if !lifetime.is_zero() {
            let _ = guard.insert((Arc::clone(&reply), Instant::now() + lifetime));
        }
        reply
    }
}
