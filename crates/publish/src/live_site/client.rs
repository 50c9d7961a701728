//! The polite client of `gatepost generate URL`, which stays on the site's host.

use gatepost_evidence::{Cause, Failure};
use gatepost_net::{Client, Settings};
use gatepost_polite::{Limits, PoliteClient, Scope};
use url::Url;

use crate::error::PublishError;

/// The user named `site`, so it is exempt from the SSRF guard.
pub(super) fn polite_client(site: &Url, network: Settings) -> Result<PoliteClient, PublishError> {
    let network = Client::new(Settings { exempt: Some(site.origin()), ..network })?;
    Ok(PoliteClient::new(&network, None, Limits::ONE_RUN).with_scope(SameHost(site.clone())))
}

/// Refuses other hosts, whose pages do not belong in this site's llms.txt.
struct SameHost(Url);

impl Scope for SameHost {
    fn check(&self, url: &Url) -> Result<(), Failure> {
        (url.host() == self.0.host()).then_some(()).ok_or_else(|| {
            Failure::new(Cause::External, format!("{url} is on another host; name that one"))
        })
    }
}
