//! Verifies that a request came from the crawler that its User-Agent names.

use std::net::IpAddr;

use foldhash::HashMap;
use futures_util::{StreamExt, stream};
use gatepost_crawlers::Crawler;
use gatepost_net::Client;

use crate::LogSettings;
use crate::address::is_internal;

/// The most pairs of crawler and address to look up. With `--by-host`, each host's pair counts too.
const MAX_DNS_CHECKS: usize = 50_000;
const LOOKUPS_AT_ONCE: usize = 64;
/// After this many failures in a row, the resolver is taken to be down.
const MAX_FAILURES: usize = 256;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Identity {
    Verified,
    Spoofed,
    /// The operator publishes no IP ranges or DNS names to verify against.
    NoMethod,
    NotChecked,
}

/// The result of checking a request's address against the published ranges.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum RangeCheck {
    Decided(Identity),
    NeedsDns { address: IpAddr, if_unconfirmed: Identity },
}

/// Calls `address` only if there is a way to check it, since parsing it is slow.
pub(crate) fn check_ranges(
    settings: &LogSettings,
    index: usize,
    crawler: &Crawler,
    is_local_tool: bool,
    address: impl FnOnce() -> Option<IpAddr>,
) -> RangeCheck {
    let listed = settings.ranges.as_ref().and_then(|ranges| ranges.of(index));
    let has_ranges = listed.is_some() || !crawler.networks.is_empty() && settings.checks_identity();
    let asks_dns = settings.verify_dns && !crawler.hostnames.is_empty();
    let is_verifiable = listed.is_some() || crawler.has_ranges() || !crawler.hostnames.is_empty();
    let Some(address) = (has_ranges || asks_dns).then(address).flatten() else {
        let identity = if is_verifiable { Identity::NotChecked } else { Identity::NoMethod };
        return RangeCheck::Decided(identity);
    };
    let may_be_genuine = is_local_tool || is_internal(address);
    let if_unconfirmed = if may_be_genuine { Identity::NotChecked } else { Identity::Spoofed };
    if listed.is_some_and(|listed| listed.contains(address))
        || crawler.networks.iter().any(|net| net.contains(&address))
    {
        RangeCheck::Decided(Identity::Verified)
    } else if asks_dns {
        RangeCheck::NeedsDns { address, if_unconfirmed }
    } else {
        RangeCheck::Decided(if_unconfirmed)
    }
}

/// A reverse DNS check, which is put off until all logs have been read.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(crate) struct DnsCheck {
    pub crawler: usize,
    pub address: IpAddr,
    pub if_unconfirmed: Identity,
    /// The index of the counts that the result is added to.
    pub counts: usize,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RequestCounts {
    pub requests: usize,
    pub violations: usize,
}

impl std::ops::AddAssign for RequestCounts {
    fn add_assign(&mut self, more: Self) {
        self.requests += more.requests;
        self.violations += more.violations;
    }
}

/// The pending DNS checks, each with the counts of the requests that await its result.
#[derive(Default)]
pub(crate) struct DnsQueue(HashMap<DnsCheck, RequestCounts>);

impl DnsQueue {
    /// Returns false if the queue is full.
    pub(crate) fn add(&mut self, check: DnsCheck, requests: RequestCounts) -> bool {
        let has_room = self.0.len() < MAX_DNS_CHECKS || self.0.contains_key(&check);
        if has_room {
            *self.0.entry(check).or_default() += requests;
        }
        has_room
    }

    /// Makes the look-ups. A check has no identity if DNS gave no answer.
    pub(crate) async fn run(
        self,
        crawlers: &[&Crawler],
        client: &Client,
    ) -> Vec<(DnsCheck, RequestCounts, Option<Identity>)> {
        let key = |check: &DnsCheck| (check.address, &crawlers[check.crawler].hostnames);
        let mut answers: HashMap<_, Option<bool>> =
            self.0.keys().map(|check| (key(check), None)).collect();
        let mut lookups = stream::iter(Vec::from_iter(answers.keys().copied()))
            .map(async |key| (key, client.has_name_under(key.0, key.1).await.ok()))
            .buffer_unordered(LOOKUPS_AT_ONCE);
        let mut failures = 0;
        while let Some((key, answer)) = lookups.next().await.filter(|_| failures < MAX_FAILURES) {
            failures = if answer.is_some() { 0 } else { failures + 1 };
            answers.insert(key, answer);
        }
        let settle = |(check, requests): (DnsCheck, _)| {
            let identity =
                |is_confirmed| if is_confirmed { Identity::Verified } else { check.if_unconfirmed };
            (check, requests, answers[&key(&check)].map(identity))
        };
        self.0.into_iter().map(settle).collect()
    }
}
