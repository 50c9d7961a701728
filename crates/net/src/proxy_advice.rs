//! Adds the remedy to a failure that the user's proxy settings may explain.

use gatepost_evidence::{Cause, Failure};
use url::{Host, Url};

use crate::settings::is_localhost;
use crate::{Proxies, Settings};

/// `failure` is that of connecting to the host of `url`.
pub(crate) fn add(failure: Failure, settings: &Settings, url: &Url) -> Failure {
    use Cause::*;
    let is_lookup = matches!(failure.cause, DnsNxdomain | DnsNoAddress | DnsServfail | DnsTimeout);
    let is_remote = matches!(url.host(), Some(Host::Domain(name)) if !is_localhost(name));
    if !is_remote
        || !is_lookup && !matches!(failure.cause, ConnectRefused | ConnectTimeout | NoRoute)
    {
        return failure;
    }
    let host = url.host_str().unwrap_or_default();
    let advised = |detail: String, flag: &str| Failure::new(failure.cause, detail).with_flag(flag);
    if is_lookup && settings.proxy_for(url).is_some() {
        let detail = format!("this machine cannot resolve {host}; if only the proxy can, let it");
        return advised(detail, "--proxy-dns");
    }
    if let Some(why) = settings.proxy.as_ref().and_then(|proxies| proxies.why_direct(url)) {
        let what = if is_lookup {
            &format!("this machine cannot resolve {host}")
        } else {
            &failure.detail
        };
        return Failure::new(failure.cause, format!("{what}; no proxy was used, since {why}"));
    }
    let unused = Proxies::of_environment().ok().filter(|_| settings.proxy.is_none());
    match unused.as_ref().and_then(|proxies| proxies.route_for(url)?.variable) {
        Some(variable) if is_lookup => advised(
            format!(
                "this machine cannot resolve {host}, and {variable} is set but not used; if the name is right, use that proxy"
            ),
            "--proxy env --proxy-dns",
        ),
        Some(variable) => advised(
            format!(
                "{}; or use the proxy in {variable}, which is set but not used",
                failure.detail
            ),
            "--proxy env",
        ),
        None => failure,
    }
}

/// A proxy that allows a list of names refuses every address.
pub(crate) fn after_refused_address(failure: Failure) -> Failure {
    if failure.detail.contains("user:password") {
        return failure;
    }
    let detail =
        format!("{}; it was given the site's address, and may need its name", failure.detail);
    Failure::new(failure.cause, detail).with_flag("--proxy-dns")
}
