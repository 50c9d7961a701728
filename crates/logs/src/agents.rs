//! Finds which crawler a User-Agent string claims to be.

use foldhash::HashMap;
use gatepost_crawlers::{Registry, has_product_name, own_product, product_tokens};

const MAX_CACHED: usize = 8192;
const MAX_CACHED_BYTES: usize = 512;
/// Marks of the programs and link previews whose user agent starts as a browser's does.
const ROBOT_MARKS: [&str; 14] = [
    "http://",
    "https://",
    "bot/",
    "bot-",
    "spider",
    "crawler",
    "preview",
    "headless",
    "phantomjs",
    "lighthouse",
    "powershell",
    "externalhit",
    "scraper",
    "monitor",
];
const BROWSER_STARTS: [&str; 6] = ["mozilla/", "opera/", "lynx/", "links (", "elinks", "w3m/"];
/// `check` and `watch` add this to their user agent, to see how a site treats a crawler's token.
const OWN_PROBE_MARK: &str = "(checking for ";

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum AgentClaim {
    /// `index` is the crawler's position in the registry.
    Crawler {
        index: usize,
        is_local_tool: bool,
    },
    /// The client is no browser, and is not in the registry.
    OtherRobot,
    Nothing,
}

pub(crate) struct AgentMatcher<'r> {
    registry: &'r Registry,
    /// Maps each token and alias, in lower case, to its crawler's index.
    by_token: HashMap<String, usize>,
    /// The entries of `by_token` whose name is several words.
    with_spaces: Vec<(String, usize)>,
    /// A log has few distinct agents, and classifying an agent costs more than parsing the rest of
    /// its line.
    cache: HashMap<Box<str>, AgentClaim>,
}

impl<'r> AgentMatcher<'r> {
    pub(crate) fn new(registry: &'r Registry) -> Self {
        let mut by_token: HashMap<String, usize> = HashMap::default();
        for (index, crawler) in registry.iter().enumerate() {
            by_token.extend(crawler.aliases.iter().map(|alias| (alias.to_lowercase(), index)));
        }
        by_token.extend(registry.iter().map(|crawler| crawler.token.to_lowercase()).zip(0..));
        let mut with_spaces =
            Vec::from_iter(by_token.clone().into_iter().filter(|(name, _)| name.contains(' ')));
        with_spaces.sort();
        Self { registry, by_token, with_spaces, cache: HashMap::default() }
    }

    pub(crate) fn claim(&mut self, agent: &str) -> AgentClaim {
        if let Some(&claim) = self.cache.get(agent) {
            return claim;
        }
        let claim = self.classify(&agent.to_ascii_lowercase());
        if self.cache.len() == MAX_CACHED {
            self.cache.clear();
        }
        if agent.len() <= MAX_CACHED_BYTES {
            self.cache.insert(agent.into(), claim);
        }
        claim
    }

    fn classify(&self, agent: &str) -> AgentClaim {
        if agent.contains(OWN_PROBE_MARK) {
            return AgentClaim::OtherRobot;
        }
        let tokens = || product_tokens(agent).map(|token| token.trim_end_matches('+'));
        let previous = [""].into_iter().chain(tokens());
        // A client that says "like Googlebot" is not Googlebot.
        let mut own = tokens().zip(previous).filter(|&(_, previous)| previous != "like");
        let by_several_words = || {
            let words = Vec::from_iter(tokens());
            let mut names = self.with_spaces.iter();
            names.find(|(name, _)| has_product_name(&words, name)).map(|(_, index)| index)
        };
        let by_one_word = own.find_map(|(token, _)| self.by_token.get(token));
        if let Some(&index) = by_one_word.or_else(by_several_words) {
            let crawler = self.registry.iter().nth(index);
            let mut tools = crawler.iter().flat_map(|crawler| &crawler.local_tools);
            let is_local_tool = tools.any(|tool| tokens().any(|it| it.eq_ignore_ascii_case(tool)));
            return AgentClaim::Crawler { index, is_local_tool };
        }
        let is_browser = BROWSER_STARTS.iter().any(|start| agent.starts_with(start));
        let is_robot = !is_browser && !agent.is_empty()
            || agent.ends_with("bot")
            // Of browsers, only Internet Explorer and Konqueror have called themselves compatible.
            || agent.contains("compatible") && !agent.contains("msie") && !agent.contains("konqueror")
            || ROBOT_MARKS.iter().any(|it| agent.contains(it));
        if is_robot { AgentClaim::OtherRobot } else { AgentClaim::Nothing }
    }
}

/// Names a client that the registry does not know.
pub(crate) fn tool_name(agent: &str) -> &str {
    let is_browser = product_tokens(agent).next().is_some();
    own_product(agent).unwrap_or(if is_browser { "(a browser)" } else { "(none)" })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAFARI: &str = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.4 Safari/605.1.15";

    #[test]
    fn a_crawler_is_known_by_a_whole_token_anywhere_in_the_string() {
        let registry = Registry::builtin();
        let mut agents = AgentMatcher::new(&registry);
        for (agent, expected) in [
            (&*format!("{SAFARI} (Applebot/0.1)"), Some("Applebot")),
            (
                &format!("{SAFARI}; compatible; OAI-SearchBot/1.3; +https://a.test/gptbot"),
                Some("OAI-SearchBot"),
            ),
            ("Googlebot-Image/1.0", Some("Googlebot-Image")),
            ("Mozilla/5.0 (compatible;PetalBot;+https://a.test)", Some("PetalBot")),
            ("Baiduspider+(+http://a.test)", Some("Baiduspider")),
            ("gptbot", Some("GPTBot")),
            ("omgilibot/0.4", Some("omgili")),
            ("Mozilla/5.0 (compatible; Kangaroo Bot/1.0)", Some("Kangaroo Bot")),
            ("Mozilla/5.0 (Linux; Android 9; Kangaroo Build/1)", None),
            ("NotGPTBot/1", None),
            ("Acme/1 (like Googlebot)", None),
            ("gatepost/0.1.0 (checking for GPTBot)", None),
            ("MyAudit/2 (checking for ClaudeBot)", None),
            (SAFARI, None),
        ] {
            let found = match agents.claim(agent) {
                AgentClaim::Crawler { index, .. } => {
                    registry.iter().nth(index).map(|crawler| &*crawler.token)
                }
                _ => None,
            };
            assert_eq!(found, expected, "{agent}");
        }
    }

    #[test]
    fn only_a_browser_can_be_a_visitor() {
        let registry = Registry::builtin();
        let mut agents = AgentMatcher::new(&registry);
        let mut is_visitor = |agent: &str| agents.claim(agent) == AgentClaim::Nothing;
        let in_an_app = format!("{SAFARI} [FBAN/FBIOS;FBAV/450.0]");
        for agent in [
            SAFARI,
            &in_an_app,
            "Mozilla/5.0 (Linux; Android 9; CUBOT X19) Chrome/120.0",
            "Lynx/2.9",
        ] {
            assert!(is_visitor(agent), "{agent}");
        }
        for agent in [
            "curl/8.5.0",
            "node",
            "Go-http-client/2.0",
            "WhatsApp/2.23",
            "Slackbot-LinkExpanding 1.0",
            "Mozilla/5.0 (compatible)",
            "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
            "Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/120.0 Safari/537.36",
        ] {
            assert!(!is_visitor(agent), "{agent}");
        }
    }

    #[test]
    fn an_unknown_tool_is_named_by_its_own_product() {
        let agents = [
            "curl/8.1",
            SAFARI,
            &format!("{SAFARI} Cursor/2.1"),
            "Mozilla/5.0 (compatible; AcmeBot; +https://a.test/)",
            "",
        ];
        assert_eq!(agents.map(tool_name), ["curl", "(a browser)", "Cursor", "AcmeBot", "(none)"]);
    }
}
