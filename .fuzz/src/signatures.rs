use std::time::{Duration, SystemTime};

use gatepost_net::{KeySet, SignedRequest};
use hyper::header::{HeaderMap, HeaderName, HeaderValue};

/// A request's headers, and then a key directory.
pub fn signatures(bytes: &[u8]) {
    let (lines, directory) = crate::headers_and_body(bytes);
    let headers = HeaderMap::from_iter(lines.into_iter().filter_map(|(name, value)| {
        HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok())
    }));
    let request = SignedRequest {
        method: "GET",
        url: &crate::page_url(),
        target: "/docs/page?q=1",
        headers: &headers,
    };
    let (now, keys) =
        (SystemTime::UNIX_EPOCH + Duration::from_secs(1000), KeySet::parse(directory));
    for claim in request.claims(now).into_iter().flatten() {
        assert_eq!(claim.keys_url.scheme(), "https");
        // No seed has a true signature.
        assert_ne!(keys.as_ref().and_then(|keys| keys.verifies(&claim, now)), Some(true));
    }
}
