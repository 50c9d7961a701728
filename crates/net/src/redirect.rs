//! Follows redirects one hop at a time, so that each is recorded and passes the guard.

use std::time::Duration;

use gatepost_evidence::{Cause, Failure};
use hyper::header::{HeaderMap, HeaderValue, LOCATION};
use percent_encoding::{CONTROLS, percent_encode};
use url::Url;

use crate::cookies::Cookies;

/// This is twice what a crawler must follow for robots.txt, so that an audit can see past that limit.
const MAX_HOPS: usize = 10;
pub(crate) const BODY_WAIT: Duration = Duration::from_millis(500);

pub fn is_redirect(status: u16) -> bool {
    matches!(status, 301 | 302 | 303 | 307 | 308)
}

/// Resolves the `Location` of a response from `url`. Bytes that are not UTF-8 are percent-encoded.
pub(crate) fn target(url: &Url, headers: &HeaderMap) -> Option<Url> {
    let location = headers.get(LOCATION)?.as_bytes();
    let escaped = |_| url.join(&percent_encode(location, CONTROLS).to_string());
    let mut target = str::from_utf8(location).map_or_else(escaped, |text| url.join(text)).ok()?;
    target.set_fragment(None);
    Some(target)
}

/// The state of one request's redirects.
#[derive(Default)]
pub(crate) struct RedirectChain {
    cookies: Cookies,
    visited: Vec<(Url, Option<HeaderValue>)>,
}

impl RedirectChain {
    pub(crate) fn cookie_for(&self, url: &Url) -> Option<HeaderValue> {
        self.cookies.header_for(url)
    }

    /// Returns the next URL after a redirect from `url`, or the reason why the chain stops.
    pub(crate) fn follow(
        &mut self,
        url: &Url,
        headers: &HeaderMap,
        target: Option<Url>,
    ) -> Result<Url, Failure> {
        self.visited.push((url.clone(), self.cookie_for(url)));
        self.cookies.store(url, headers);
        let is_visited =
            |target: &Url| self.visited.contains(&(target.clone(), self.cookie_for(target)));
        check_redirect(url, target, self.visited.len(), is_visited)
    }
}

/// Returns the target of a chain's `nth` redirect, counted from 1, or the reason why the chain stops.
pub fn check_redirect(
    url: &Url,
    target: Option<Url>,
    nth: usize,
    is_visited: impl FnOnce(&Url) -> bool,
) -> Result<Url, Failure> {
    let fail = |cause, detail: String| Err(Failure::new(cause, detail));
    let Some(target) = target else {
        let detail = format!("the redirect from {url} has no usable Location");
        return fail(Cause::RedirectLocation, detail);
    };
    if !matches!(target.scheme(), "http" | "https") {
        let detail = format!("{url} redirects to {target}, which is not http or https");
        fail(Cause::RedirectScheme, detail)
    } else if is_visited(&target) {
        fail(Cause::RedirectLoop, format!("the redirects loop back to {target}"))
    } else if nth > MAX_HOPS {
        fail(Cause::RedirectLimit, format!("there are more than {MAX_HOPS} redirects"))
    } else {
        Ok(target)
    }
}
