//! Tests our own network by contacting canaries: hosts that are expected to answer.

use std::collections::VecDeque;
use std::net::IpAddr;

use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};
use gatepost_evidence::{Cause, Failure};
use gatepost_net::Client;
use url::Url;

use crate::model::Notice;
use crate::probing::failure::SuspectFailure;

const MAX_ANSWERED: usize = 8;
const PREFLIGHT_NAMES: usize = 4;
/// A shorter list may really have no live host, so its domains are not used as canaries.
const LONG_LIST: usize = 100;

/// Sites that have answered recently, and some from all over the list.
#[derive(Clone)]
pub(crate) struct Canaries {
    /// At most one site for each address, so that one dead host does not look like an outage.
    answered: VecDeque<(Url, IpAddr)>,
    from_list: Vec<Url>,
    is_list_long: bool,
}

impl Canaries {
    pub(crate) fn new(from_list: Vec<Url>, domains: usize) -> Self {
        Self { answered: VecDeque::new(), from_list, is_list_long: domains >= LONG_LIST }
    }

    pub(super) fn add(&mut self, url: Url, address: IpAddr) {
        self.answered.retain(|(_, known)| *known != address);
        self.answered.truncate(MAX_ANSWERED - 1);
        self.answered.push_front((url, address));
    }

    pub(super) fn has_any_answered(&self) -> bool {
        !self.answered.is_empty()
    }

    /// Resolves a few names before the run, to detect a local error or a resolver that lies.
    pub(super) async fn preflight(&self, client: &Client) -> Result<Option<Notice>, Failure> {
        let look_up =
            async |url: &Url| client.resolve_unchecked(url).await.map(|found| (url.clone(), found));
        for outcome in join_all(self.from_list.iter().take(PREFLIGHT_NAMES).map(look_up)).await {
            match outcome {
                Err(failure) if failure.cause == Cause::Local => return Err(failure),
                Ok((url, found))
                    if let Some(&address) =
                        found.iter().find(|&&address| gatepost_net::is_fake_ip(address)) =>
                {
                    let name = url.host_str().unwrap_or_default().to_owned();
                    return Ok(Some(Notice::FakeAddresses { name, address }));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub(super) async fn self_test(self, suspect: SuspectFailure, client: &Client) -> bool {
        let answered = self.answered.iter().map(|(url, _)| url);
        let untried = self.from_list.iter().filter(|_| self.is_list_long);
        let hosts: Vec<&Url> = answered.chain(untried).collect();
        match suspect {
            SuspectFailure::Dns if hosts.is_empty() => {
                let top_levels =
                    self.from_list.iter().filter_map(|url| url.host_str()?.rsplit('.').next());
                any(&Vec::from_iter(top_levels), async |zone| client.resolver_reaches(zone).await)
                    .await
            }
            SuspectFailure::Dns => {
                any(&hosts, async |url| {
                    client.resolver_reaches(url.host_str().unwrap_or_default()).await
                })
                .await
            }
            SuspectFailure::Connect if hosts.is_empty() => client.proxy_answers().await,
            SuspectFailure::Connect => {
                // A refused connection proves that there is a route. But if sites answered earlier,
                // the refusal may come from our own firewall.
                let is_reached = async |url: &&Url| match client.test_connection(url).await {
                    Ok(()) => true,
                    Err(failure) => {
                        failure.cause == Cause::ConnectRefused && self.answered.is_empty()
                    }
                };
                any(&hosts, is_reached).await
            }
        }
    }
}

/// Whether any canary passes. The first is tried alone, since it is nearly always enough.
async fn any<T>(canaries: &[T], test: impl AsyncFn(&T) -> bool) -> bool {
    let Some((first, others)) = canaries.split_first() else { return true };
    let others: FuturesUnordered<_> = others.iter().map(|other| test(other)).collect();
    test(first).await || others.any(std::future::ready).await
}
