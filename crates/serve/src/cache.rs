//! A cache of replies, with a lifetime for each and a limit on their total size.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::reply::Reply;

const MAX_BYTES: u64 = 256 << 20;
/// An estimate of what an entry takes besides its key and its body.
const ENTRY_OVERHEAD_BYTES: usize = 1024;

pub(crate) struct ReplyCache(Cache<String, CachedReply, BySize>);

#[derive(Clone)]
struct CachedReply {
    reply: Arc<Reply>,
    expires: Instant,
}

#[derive(Clone)]
struct BySize;

impl Weighter<String, CachedReply> for BySize {
    fn weight(&self, key: &String, cached: &CachedReply) -> u64 {
        (ENTRY_OVERHEAD_BYTES + key.len() + cached.reply.body.len()) as u64
    }
}

impl ReplyCache {
    pub(crate) fn new() -> Self {
        Self(Cache::with_weighter(10_000, MAX_BYTES, BySize))
    }

    /// `make` gives a reply and its lifetime. Concurrent misses are coalesced: one request calls
    /// `make` and the others wait for its reply. A reply whose lifetime is zero is neither stored
    /// nor shared.
    pub(crate) async fn get_or_make<F: Future<Output = (Reply, Duration)>>(
        &self,
        key: &str,
        make: impl FnOnce() -> F,
    ) -> Arc<Reply> {
        match self.0.get(key) {
            Some(cached) if Instant::now() < cached.expires => return cached.reply,
            Some(_) => _ = self.0.remove(key),
            None => {}
        }
        let guard = match self.0.get_value_or_guard_async(key).await {
            Ok(cached) => return cached.reply,
            Err(guard) => guard,
        };
        let (reply, lifetime) = Box::pin(make()).await;
        let cached = CachedReply { reply: Arc::new(reply), expires: Instant::now() + lifetime };
        if !lifetime.is_zero() {
            let _ = guard.insert(cached.clone());
        }
        cached.reply
    }
}
