//! Verifies Web Bot Auth signatures. Any client can name the URL of a key set, so key sets are
//! fetched with `net`'s client, which refuses private addresses (SSRF).

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use gatepost_evidence::{Cause, Exchange, Failure, Request};
use gatepost_net::{
    Client, Gate, KeySet, Session, Settings, SetupError, SignatureClaim, SignedRequest,
};
use hyper::http::request::Parts;
use quick_cache::sync::Cache;
use tokio::sync::{Mutex, Semaphore};
use url::Url;

const MAX_KEY_SETS: usize = 1000;
const MAX_KEY_SET_BYTES: usize = 64 << 10;
/// This limit keeps clients from making the server flood a third party with requests.
const MAX_CONCURRENT_FETCHES: usize = 4;
const KEY_SET_LIFETIME: Duration = Duration::from_secs(3600);
const RETRY_INTERVAL: Duration = Duration::from_secs(60);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
/// The example key of RFC 9421. Its private half is published, so it proves nothing, and
/// is accepted only from `.test` hosts, for trying things out.
const TEST_KEY_ID: &str = "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U";

/// The variants go from worst to best. A request with several signatures has the best status.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum SignatureStatus {
    Unsigned,
    /// The signer's key set could not be fetched, or lacks the key.
    Unverified,
    Invalid,
    /// The request was signed with one of the keys that are published at `keys_url`.
    Verified {
        keys_url: String,
    },
}

pub(crate) struct SignatureVerifier {
    session: Session,
    key_sets: Cache<Url, Arc<Mutex<CachedKeySet>>>,
    fetch_permits: Semaphore,
}

#[derive(Default)]
struct CachedKeySet {
    keys: KeySet,
    expires: Option<Instant>,
}

impl CachedKeySet {
    /// A key set that was deleted revokes its keys. After any other failure they stay in use.
    fn update(&mut self, exchange: &Exchange) {
        let response = exchange.success().filter(|response| response.status == 200);
        let fetched = response.and_then(|response| KeySet::parse(&response.body));
        let lifetime = if fetched.is_some() { KEY_SET_LIFETIME } else { RETRY_INTERVAL };
        self.expires = Some(Instant::now() + lifetime);
        if fetched.is_some() || matches!(exchange.status(), Some(404 | 410)) {
            self.keys = fetched.unwrap_or_default();
        }
    }
}

impl SignatureVerifier {
    pub(crate) fn new(network: Settings) -> Result<Self, SetupError> {
        Ok(Self {
            session: Client::new(Settings { timeout: FETCH_TIMEOUT, ..network })?.session(),
            key_sets: Cache::new(MAX_KEY_SETS),
            fetch_permits: Semaphore::new(MAX_CONCURRENT_FETCHES),
        })
    }

    /// `url` is the public URL of the request, which is what the client signed.
    pub(crate) async fn verify(&self, head: &Parts, url: &Url) -> SignatureStatus {
        let request = SignedRequest {
            method: head.method.as_str(),
            url,
            target: head.uri.path_and_query().map_or("/", |target| target.as_str()),
            headers: &head.headers,
        };
        let mut best = SignatureStatus::Unsigned;
        for claim in request.claims(SystemTime::now()) {
            best = best.max(match claim {
                Ok(claim) => Box::pin(self.verify_claim(&claim)).await,
                Err(_) => SignatureStatus::Invalid,
            });
        }
        best
    }

    async fn verify_claim(&self, claim: &SignatureClaim) -> SignatureStatus {
        let url = &claim.keys_url;
        if claim.key_id == TEST_KEY_ID
            && !url.host_str().is_some_and(|host| host.ends_with(".test"))
        {
            return SignatureStatus::Invalid;
        }
        let Ok(slot) =
            self.key_sets.get_or_insert_with(url, || Ok::<_, Infallible>(Arc::default()));
        let mut cached = slot.lock().await;
        if cached.expires.is_none_or(|expires| expires < Instant::now())
            && let Ok(_permit) = self.fetch_permits.try_acquire()
        {
            let request = Request::get(url.clone(), MAX_KEY_SET_BYTES);
            let exchange = self.session.attempt(request, &NoRedirect(url)).await;
            cached.update(&exchange);
        }
        match cached.keys.verifies(claim, SystemTime::now()) {
            Some(true) => {
                SignatureStatus::Verified { keys_url: url[..url::Position::AfterPath].to_owned() }
            }
            Some(false) => SignatureStatus::Invalid,
            None => SignatureStatus::Unverified,
        }
    }
}

/// Admits only the URL that the signature names, since that URL is the signer's identity.
struct NoRedirect<'a>(&'a Url);

impl Gate for NoRedirect<'_> {
    type Permit = ();

    async fn admit(&self, url: &Url) -> Result<(), Failure> {
        (url == self.0)
            .then_some(())
            .ok_or_else(|| Failure::new(Cause::External, "a key set may not redirect"))
    }
}

#[cfg(test)]
mod tests {
    use gatepost_evidence::{Headers, Response};

    use super::*;

    #[test]
    fn keys_outlive_an_outage_but_not_their_deletion() {
        let url: Url = "https://bot.test/keys".parse().unwrap();
        let keys =
            format!(r#"{{"keys":[{{"kty":"OKP","crv":"Ed25519","x":"{}"}}]}}"#, "A".repeat(43));
        let mut cached = CachedKeySet::default();
        let has_keys = [(200, &*keys), (503, ""), (404, "")].map(|(status, body)| {
            let response = Response::new(url.clone(), status, Headers::default(), body.into());
            cached.update(&Exchange::answered(Request::get(url.clone(), 1000), response));
            cached.keys != KeySet::default()
        });
        assert_eq!(has_keys, [true, true, false]);
    }
}
