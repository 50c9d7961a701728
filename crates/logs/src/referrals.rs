//! Detects the visits that an answer engine referred.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use gatepost_crawlers::Engine;

use crate::address::parse_address;
use crate::entry::{LogEntry, bare_host};

/// Within this time, a request that follows a redirect or asks for a range belongs to the same visit.
const FOLLOW_UP_SECONDS: u64 = 10;
const MAX_VISITORS_KEPT: usize = 100_000;
/// An engine embeds files of these types in its answer, which is not a visit.
const EMBEDDED: [&str; 14] = [
    "avif", "css", "gif", "ico", "jpeg", "jpg", "js", "mjs", "png", "svg", "ttf", "webp", "woff",
    "woff2",
];

pub(crate) struct Referrals {
    pub engines: Vec<Engine>,
    /// Maps a referrer's host to its engine's index and the prefix that the referrer's path must have.
    by_host: HashMap<String, (usize, String)>,
    /// Maps a visitor's hash to the time of its last request, and whether that was redirected.
    recent: HashMap<u64, (i64, bool)>,
    /// The last host that was no engine's. It saves most look-ups, since most referrers are the site itself.
    last_other_host: String,
}

impl Referrals {
    pub(crate) fn new() -> Self {
        let engines = Engine::all();
        let mut by_host = HashMap::default();
        for (index, engine) in engines.iter().enumerate() {
            for (host, path) in engine.referrers.iter().map(|referrer| split_host(referrer)) {
                by_host.insert(host.to_owned(), (index, path.to_owned()));
            }
        }
        Self { engines, by_host, recent: HashMap::default(), last_other_host: String::new() }
    }

    /// Returns an engine's index if this request begins a visit from that engine.
    pub(crate) fn visit(&mut self, entry: &LogEntry<'_>) -> Option<usize> {
        let (path, query) = entry.path_and_query();
        let engine = self.by_referer(&entry.referer).or_else(|| self.by_query(query))?;
        let (_, extension) = path.rsplit_once('.').unwrap_or_default();
        let is_embedded = EMBEDDED.iter().any(|known| extension.eq_ignore_ascii_case(known));
        if is_embedded || !matches!(&*entry.method, "GET" | "") {
            return None;
        }
        // The port is left out, since a client's port differs between http and https.
        let client = parse_address(&entry.client);
        let visitor = FixedState::default().hash_one((client, &entry.agent, engine));
        if self.recent.len() == MAX_VISITORS_KEPT {
            self.recent.clear();
        }
        let earlier = self.recent.insert(visitor, (entry.time, entry.is_redirect()));
        let is_follow_up = earlier.is_some_and(|(time, was_redirected)| {
            let continues = was_redirected || entry.status == 206;
            continues && time.abs_diff(entry.time) <= FOLLOW_UP_SECONDS
        });
        (!is_follow_up).then_some(engine)
    }

    fn by_referer(&mut self, referer: &str) -> Option<usize> {
        let rest = ["https://", "http://"].iter().find_map(|scheme| referer.strip_prefix(scheme));
        let (host, path) = split_host(rest.unwrap_or(referer));
        if host.is_empty() || host == self.last_other_host {
            return None;
        }
        let Some((engine, start)) = self.listed(host) else {
            host.clone_into(&mut self.last_other_host);
            return None;
        };
        path.starts_with(start).then_some(*engine)
    }

    fn listed(&self, host: &str) -> Option<&(usize, String)> {
        let host = bare_host(host);
        std::iter::successors(Some(&*host), |name| Some(name.split_once('.')?.1))
            .take(8)
            .find_map(|name| self.by_host.get(name))
    }

    fn by_query(&self, query: &str) -> Option<usize> {
        if !query.contains("utm_source=") {
            return None;
        }
        let value = |wanted: &str| {
            let mut pairs = url::form_urlencoded::parse(query.as_bytes());
            pairs.find(|(name, _)| name == wanted).map(|(_, value)| value.to_lowercase())
        };
        let source = value("utm_source")?;
        let is_tagged = |engine: &Engine| {
            engine.utm_source.as_ref() == Some(&source)
                && (engine.utm_campaign.is_none() || engine.utm_campaign == value("utm_campaign"))
        };
        let by_host =
            || self.listed(&source).filter(|(_, path)| path.is_empty()).map(|&(engine, _)| engine);
        self.engines.iter().position(is_tagged).or_else(by_host)
    }
}

fn split_host(address: &str) -> (&str, &str) {
    address.split_at(memchr::memchr2(b'/', b'?', address.as_bytes()).unwrap_or(address.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(target: &'static str, referer: &'static str, status: u16) -> LogEntry<'static> {
        LogEntry { target: target.into(), referer: referer.into(), status, ..LogEntry::default() }
    }

    #[test]
    fn an_engine_is_known_by_its_host_or_its_tag() {
        let mut referrals = Referrals::new();
        for (target, referer, expected) in [
            ("/p?utm_source=perplexity", "", Some("Perplexity")),
            ("/p", "https://notperplexity.ai/", None),
            ("/p", "https://perplexity.ai.evil.test/", None),
            ("/p", "https://WWW.Perplexity.ai:443/search?q=a", Some("Perplexity")),
            ("/p?a=1&utm_source=ChatGPT.com", "https://claude.ai/", Some("Claude")),
            ("/p?utm_source=claude.ai", "", Some("Claude")),
            ("/next", "https://site.test/p?utm_source=chatgpt.com", None),
            ("/p?xutm_source=chatgpt.com", "", None),
            ("/favicon.ico", "https://chatgpt.com/", None),
            ("/p", "https://x.com/", None),
            ("/p", "https://x.com/i/grok?a", Some("Grok")),
            ("/p?utm_source=x.com", "", None),
            ("/p?utm_source=qwant", "https://www.qwant.com/", None),
            ("/p?utm_source=qwant&utm_campaign=ai_chat", "", Some("Qwant chat")),
        ] {
            let engine = referrals.visit(&request(target, referer, 200));
            assert_eq!(
                engine.map(|nth| &*referrals.engines[nth].name),
                expected,
                "{target} {referer}"
            );
        }
    }

    #[test]
    fn a_redirect_and_the_page_that_follows_are_one_visit() {
        let mut referrals = Referrals::new();
        let visits = [301, 308, 200, 200].map(|status| {
            referrals.visit(&request("/p", "https://chatgpt.com/", status)).is_some()
        });
        assert_eq!(visits, [true, false, false, true]);
    }
}
