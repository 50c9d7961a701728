//! The requests that `gatepost generate URL` makes.

use gatepost_evidence::{Cause, Exchange, Failure, FileKind, Probe, Request};
use gatepost_net::{Client, Gate, Session, Settings};
use gatepost_robots::{Options, Robots};
use url::Url;

use crate::error::PublishError;

/// Makes requests to the host of one site, and to no other.
pub(super) struct SiteFetcher {
    session: Session,
    site: Url,
}

impl SiteFetcher {
    /// The user named `site`, so it may be at a private address.
    pub(super) fn new(site: &Url, network: Settings) -> Result<Self, PublishError> {
        let client = Client::new(Settings { exempt: Some(site.origin()), ..network })?;
        Ok(Self { session: client.session(), site: site.clone() })
    }

    pub(super) async fn robots(&self) -> Result<Robots, PublishError> {
        let request = Probe::request(FileKind::Robots.at_root_of(&self.site));
        Probe::new(FileKind::Robots, self.session.fetch(request, &SameHost(&self.site)).await)
            .policy_of_another_host(Options::new())
            .map_err(|failure| PublishError::Unreachable { url: self.site.clone().into(), failure })
    }

    pub(super) async fn get(&self, url: &Url, max_bytes: usize) -> Exchange {
        self.session.fetch(Request::get(url.clone(), max_bytes), &SameHost(&self.site)).await
    }
}

/// Refuses other hosts. They have their own robots.txt, and their pages are not this site's.
struct SameHost<'a>(&'a Url);

impl Gate for SameHost<'_> {
    type Pass = ();

    async fn admit(&self, url: &Url) -> Result<(), Failure> {
        (url.host() == self.0.host()).then_some(()).ok_or_else(|| {
            Failure::new(Cause::External, format!("{url} is on another host; name that one"))
        })
    }
}
