//! Asking hosts that should answer, to learn whether our own network works.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr};

use futures_util::future::{join_all, select_ok};
use gatepost_evidence::{Cause, Failure};
use gatepost_net::Client;
use url::Url;

use super::Doubt;
use crate::Notice;

const KEPT: usize = 4;
/// A name that any working resolver says does not exist.
const NO_SUCH_NAME: &str = "gatepost-self-test.test";
/// A shorter list may really have no live host.
const SURELY_SOME_ALIVE: usize = 500;

/// The last sites that answered or, until one has, some from all over the list.
#[derive(Clone)]
pub(super) struct Witnesses {
    answered: VecDeque<Url>,
    from_list: Vec<Url>,
    is_list_long: bool,
}

impl Witnesses {
    pub(super) fn new(names: &[String], domains: usize) -> Self {
        let from_list =
            names.iter().filter_map(|name| format!("https://{name}/").parse().ok()).collect();
        Self { answered: VecDeque::new(), from_list, is_list_long: domains >= SURELY_SOME_ALIVE }
    }

    pub(super) fn add(&mut self, url: Url) {
        self.answered.truncate(KEPT - 1);
        self.answered.push_front(url);
    }

    pub(super) fn has_any_answered(&self) -> bool {
        !self.answered.is_empty()
    }

    /// What the first look-ups show of this machine.
    pub(super) async fn preflight(&self, client: &Client) -> Result<Option<Notice>, Failure> {
        let look_up =
            async |url: &Url| client.resolve_unchecked(url).await.map(|found| (url.clone(), found));
        for outcome in join_all(self.from_list.iter().take(KEPT).map(look_up)).await {
            match outcome {
                Err(failure) if failure.cause == Cause::Local => return Err(failure),
                Ok((url, found))
                    if let Some(&address) = found.iter().find(|&&address| is_fake(address)) =>
                {
                    return Ok(Some(Notice::FakeAddresses {
                        name: url.host_str().unwrap_or_default().to_owned(),
                        address,
                    }));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub(super) async fn vouch_for(self, doubt: Doubt, client: &Client) -> bool {
        let strangers =
            self.from_list.iter().filter(|_| self.answered.is_empty() && self.is_list_long);
        let urls: Vec<&Url> = self.answered.iter().chain(strangers).collect();
        let as_result = |works: bool| works.then_some(()).ok_or(());
        match doubt {
            Doubt::Dns => {
                let hosts: Vec<&str> = urls.iter().filter_map(|url| url.host_str()).collect();
                let names = if hosts.is_empty() { vec![NO_SUCH_NAME] } else { hosts };
                select_ok(names.into_iter().map(|name| {
                    Box::pin(async move { as_result(client.resolver_answers(name).await) })
                }))
                .await
                .is_ok()
            }
            Doubt::Connect if urls.is_empty() => client.proxy_answers().await,
            // One is nearly always enough, and the others are then spared a connection.
            Doubt::Connect => {
                client.host_answers(urls[0]).await
                    || urls.len() > 1
                        && select_ok(urls[1..].iter().map(|url| {
                            Box::pin(async move { as_result(client.host_answers(url).await) })
                        }))
                        .await
                        .is_ok()
            }
        }
    }
}

fn is_fake(address: IpAddr) -> bool {
    let range = Ipv4Addr::new(198, 18, 0, 0)..=Ipv4Addr::new(198, 19, 255, 255);
    matches!(address, IpAddr::V4(address) if range.contains(&address))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fake_addresses_are_the_benchmarking_range() {
        let addresses = ["198.17.255.255", "198.18.0.0", "198.19.255.255", "198.20.0.0"];
        assert_eq!(
            addresses.map(|address| is_fake(address.parse().unwrap())),
            [false, true, true, false]
        );
    }
}
