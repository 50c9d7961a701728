//! Whether a request came from the crawler that it names.

mod ranges;
mod update;

use std::net::IpAddr;

use foldhash::HashMap;
use futures_util::{StreamExt, stream};
use gatepost_crawlers::Crawler;
use gatepost_net::Client;

pub use self::ranges::Ranges;
pub use self::update::{RangeUpdate, update_ranges};
use crate::LogSettings;
use crate::proxy::is_internal;

/// Pairs of a crawler and an address that are looked up; with a split by host, for each host.
const MAX_QUESTIONS: usize = 50_000;
const LOOKUPS_AT_ONCE: usize = 64;
/// After this many failures in a row, the resolver is taken to be down.
const MAX_FAILURES: usize = 256;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Identity {
    Verified,
    Spoofed,
    NoMethod,
    NotChecked,
}

/// What is known of a request before any look-up.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Standing {
    Settled(Identity),
    /// DNS decides.
    Open {
        address: IpAddr,
        if_denied: Identity,
    },
}

/// `address` is asked for only if it matters.
pub(crate) fn standing(
    settings: &LogSettings,
    nth: usize,
    crawler: &Crawler,
    is_local_tool: bool,
    address: impl FnOnce() -> Option<IpAddr>,
) -> Standing {
    let listed = settings.ranges.as_ref().and_then(|ranges| ranges.of(nth));
    let has_ranges = listed.is_some() || !crawler.networks.is_empty() && settings.checks_identity();
    let asks_dns = settings.verify_dns && !crawler.hostnames.is_empty();
    let has_method = listed.is_some() || crawler.has_ranges() || !crawler.hostnames.is_empty();
    let Some(address) = (has_ranges || asks_dns).then(address).flatten() else {
        return Standing::Settled(if has_method {
            Identity::NotChecked
        } else {
            Identity::NoMethod
        });
    };
    let miss = if is_local_tool || is_internal(address) {
        Identity::NotChecked
    } else {
        Identity::Spoofed
    };
    if listed.is_some_and(|listed| listed.contains(address))
        || crawler.networks.iter().any(|net| net.contains(&address))
    {
        Standing::Settled(Identity::Verified)
    } else if asks_dns {
        Standing::Open { address, if_denied: miss }
    } else {
        Standing::Settled(miss)
    }
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(crate) struct Question {
    pub crawler: usize,
    pub address: IpAddr,
    pub if_denied: Identity,
    /// The tally that waits for the answer.
    pub tally: usize,
}

/// With the requests and the violations that hang on each.
#[derive(Default)]
pub(crate) struct Questions(HashMap<Question, (usize, usize)>);

impl Questions {
    /// False if there are too many.
    pub(crate) fn add(&mut self, question: Question, is_violation: bool) -> bool {
        let has_room = self.0.len() < MAX_QUESTIONS || self.0.contains_key(&question);
        if has_room {
            let counts = self.0.entry(question).or_default();
            *counts = (counts.0 + 1, counts.1 + usize::from(is_violation));
        }
        has_room
    }

    /// Each with its answer, if DNS gave one.
    pub(crate) async fn ask(
        self,
        crawlers: &[&Crawler],
        client: &Client,
    ) -> Vec<(Question, Option<Identity>, (usize, usize))> {
        let key = |question: &Question| (question.address, &crawlers[question.crawler].hostnames);
        let mut answers: HashMap<_, Option<bool>> =
            self.0.keys().map(|question| (key(question), None)).collect();
        let mut lookups = stream::iter(Vec::from_iter(answers.keys().copied()))
            .map(async |(address, domains)| {
                ((address, domains), client.has_name_under(address, domains).await.ok())
            })
            .buffer_unordered(LOOKUPS_AT_ONCE);
        let mut failures = 0;
        while let Some((key, answer)) = lookups.next().await.filter(|_| failures < MAX_FAILURES) {
            failures = if answer.is_some() { 0 } else { failures + 1 };
            answers.insert(key, answer);
        }
        let settle = |(question, counts): (Question, _)| {
            let answer = answers.get(&key(&question)).copied().flatten();
            (
                question,
                answer.map(
                    |is_theirs| if is_theirs { Identity::Verified } else { question.if_denied },
                ),
                counts,
            )
        };
        self.0.into_iter().map(settle).collect()
    }
}
