//! Who signed a request. Key sets are fetched through the guard, since a stranger names them.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use gatepost_evidence::{Cause, Failure, Request};
use gatepost_net::{Claim, Gate, KeySet, Session, SignedRequest};
use quick_cache::sync::Cache;
use tokio::sync::{Mutex, Semaphore};
use url::Url;

use super::visit::Visit;

const MAX_KEY_SETS: usize = 1000;
const MAX_KEY_SET_BYTES: usize = 64 << 10;
/// So that strangers cannot make us flood a third party.
const MAX_FETCHES: usize = 4;
const KEPT_FOR: Duration = Duration::from_secs(3600);
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// RFC 9421's, whose private half is published.
const TEST_KEY: &str = "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U";

/// Of several signatures, the greatest counts.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Signature {
    Unsigned,
    /// Its key cannot be had.
    Unverified,
    Invalid,
    /// By the holder of the keys at this URL.
    Verified(String),
}

pub(super) struct Verifier {
    session: Session,
    key_sets: Cache<Url, Arc<Mutex<Known>>>,
    fetches: Semaphore,
}

#[derive(Default)]
struct Known {
    keys: KeySet,
    until: Option<Instant>,
}

impl Verifier {
    pub(super) fn new(session: Session) -> Self {
        Self { session, key_sets: Cache::new(MAX_KEY_SETS), fetches: Semaphore::new(MAX_FETCHES) }
    }

    pub(super) async fn verify(&self, visit: &Visit<'_>) -> Signature {
        let request = SignedRequest {
            method: visit.head.method.as_str(),
            url: &visit.url,
            target: visit.head.uri.path_and_query().map_or("/", |target| target.as_str()),
            headers: &visit.head.headers,
        };
        let mut best = Signature::Unsigned;
        for claim in request.claims(SystemTime::now()) {
            best = best.max(match claim {
                Ok(claim) => Box::pin(self.check(&claim)).await,
                Err(_) => Signature::Invalid,
            });
        }
        best
    }

    async fn check(&self, claim: &Claim) -> Signature {
        let url = &claim.keys_url;
        if claim.key_id == TEST_KEY && !url.host_str().is_some_and(|host| host.ends_with(".test")) {
            return Signature::Invalid;
        }
        let Ok(slot) = self
            .key_sets
            .get_or_insert_with(url, || Ok::<_, std::convert::Infallible>(Arc::default()));
        let mut known = slot.lock().await;
        if known.until.is_none_or(|until| until < Instant::now())
            && let Ok(_seat) = self.fetches.try_acquire()
        {
            let exchange = self
                .session
                .attempt(Request::get(url.clone(), MAX_KEY_SET_BYTES), &NoRedirect(url))
                .await;
            let fetched = exchange
                .success()
                .filter(|it| it.status == 200)
                .and_then(|it| KeySet::parse(&it.body));
            known.until =
                Some(Instant::now() + if fetched.is_some() { KEPT_FOR } else { RETRY_AFTER });
            // A failure takes no key away.
            fetched.into_iter().for_each(|keys| known.keys = keys);
        }
        match known.keys.verifies(claim, SystemTime::now()) {
            Some(true) => Signature::Verified(url[..url::Position::AfterPath].to_owned()),
            Some(false) => Signature::Invalid,
            None => Signature::Unverified,
        }
    }
}

struct NoRedirect<'a>(&'a Url);

impl Gate for NoRedirect<'_> {
    type Pass = ();

    async fn admit(&self, url: &Url) -> Result<(), Failure> {
        (url == self.0)
            .then_some(())
            .ok_or_else(|| Failure::new(Cause::External, "a key set may not redirect"))
    }
}
