//! Following redirects ourselves, so that every hop is kept and guarded.

use std::collections::BTreeMap;
use std::time::Duration;

use gatepost_evidence::{Cause, Failure};
use hyper::header::{HeaderMap, HeaderValue, LOCATION, SET_COOKIE};
use url::Url;

/// Twice what a crawler must follow for robots.txt, so that an audit can see past that limit.
const MAX_HOPS: usize = 10;
pub(crate) const BODY_WAIT: Duration = Duration::from_millis(500);

pub(crate) fn is_redirect(status: u16) -> bool {
    matches!(status, 301 | 302 | 303 | 307 | 308)
}

/// Where the `Location` of an answer from `url` points. Raw bytes in it are percent-encoded.
pub(crate) fn target(url: &Url, headers: &HeaderMap) -> Option<Url> {
    let location = headers.get(LOCATION)?.as_bytes();
    let mut target = match str::from_utf8(location) {
        Ok(location) => url.join(location),
        Err(_) => url.join(
            &percent_encoding::percent_encode(location, percent_encoding::CONTROLS).to_string(),
        ),
    }
    .ok()?;
    target.set_fragment(None);
    Some(target)
}

/// One request's way through redirects. Some chains end only if their cookies come back, so those
/// are kept, for their own host and for this chain alone.
#[derive(Default)]
pub(crate) struct Chain {
    cookies: BTreeMap<(String, Vec<u8>), Vec<u8>>,
    visited: Vec<(Url, Option<HeaderValue>)>,
}

impl Chain {
    pub(crate) fn cookie_for(&self, url: &Url) -> Option<HeaderValue> {
        let own =
            self.cookies.iter().filter(|((host, _), _)| Some(host.as_str()) == url.host_str());
        let pairs: Vec<&[u8]> = own.map(|(_, pair)| pair.as_slice()).collect();
        HeaderValue::from_bytes(&pairs.join(&b"; "[..])).ok().filter(|value| !value.is_empty())
    }

    /// The next URL after a redirect from `url`, or why the chain stops here.
    pub(crate) fn follow(
        &mut self,
        url: &Url,
        headers: &HeaderMap,
        target: Option<Url>,
    ) -> Result<Url, Failure> {
        self.visited.push((url.clone(), self.cookie_for(url)));
        for cookie in headers.get_all(SET_COOKIE) {
            let before = |bytes: &[u8], end: u8| {
                bytes.iter().copied().take_while(|&byte| byte != end).collect::<Vec<u8>>()
            };
            let pair = before(cookie.as_bytes(), b';');
            self.cookies
                .insert((url.host_str().unwrap_or_default().to_owned(), before(&pair, b'=')), pair);
        }
        let Some(target) = target else {
            return Err(Failure::new(
                Cause::RedirectLocation,
                format!("the redirect from {url} has no usable Location"),
            ));
        };
        if !matches!(target.scheme(), "http" | "https") {
            Err(Failure::new(
                Cause::RedirectScheme,
                format!("{url} redirects to {target}, which is not http or https"),
            ))
        } else if self.visited.contains(&(target.clone(), self.cookie_for(&target))) {
            Err(Failure::new(Cause::RedirectLoop, format!("the redirects loop back to {target}")))
        } else if self.visited.len() > MAX_HOPS {
            Err(Failure::new(
                Cause::RedirectLimit,
                format!("there are more than {MAX_HOPS} redirects"),
            ))
        } else {
            Ok(target)
        }
    }
}
