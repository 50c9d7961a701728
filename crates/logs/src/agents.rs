//! Who a User-Agent claims to be.

use foldhash::HashMap;
use gatepost_crawlers::{Registry, own_product, product_tokens};

const MAX_REMEMBERED: usize = 8192;
const MAX_REMEMBERED_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Claim {
    /// By its place in the registry.
    Crawler {
        nth: usize,
        is_local_tool: bool,
    },
    /// It calls itself a robot, but not one of the registry.
    OtherRobot,
    Nothing,
}

pub(crate) struct Agents<'r> {
    registry: &'r Registry,
    /// In lower case.
    by_token: HashMap<String, usize>,
    /// A log has few distinct agents, and splitting one costs more than the rest of its line.
    remembered: HashMap<Box<str>, Claim>,
}

impl<'r> Agents<'r> {
    pub(crate) fn new(registry: &'r Registry) -> Self {
        let aliases = registry
            .iter()
            .enumerate()
            .flat_map(|(nth, crawler)| crawler.aliases.iter().map(move |alias| (alias, nth)));
        let tokens = registry.iter().map(|crawler| &crawler.token).zip(0..);
        let by_token =
            aliases.chain(tokens).map(|(token, nth)| (token.to_lowercase(), nth)).collect();
        Self { registry, by_token, remembered: HashMap::default() }
    }

    pub(crate) fn claim(&mut self, agent: &str) -> Claim {
        if let Some(&claim) = self.remembered.get(agent) {
            return claim;
        }
        let claim = self.read(&agent.to_ascii_lowercase());
        if self.remembered.len() == MAX_REMEMBERED {
            self.remembered.clear();
        }
        if agent.len() <= MAX_REMEMBERED_BYTES {
            self.remembered.insert(agent.into(), claim);
        }
        claim
    }

    fn read(&self, agent: &str) -> Claim {
        let tokens = || product_tokens(agent).map(|token| token.trim_end_matches('+'));
        // "like Googlebot" is somebody else.
        let mut own =
            tokens().zip([""].into_iter().chain(tokens())).filter(|&(_, before)| before != "like");
        match own.find_map(|(token, _)| self.by_token.get(token)) {
            Some(&nth) => {
                let mut tools = self
                    .registry
                    .iter()
                    .nth(nth)
                    .into_iter()
                    .flat_map(|crawler| &crawler.local_tools);
                Claim::Crawler {
                    nth,
                    is_local_tool: tools
                        .any(|tool| tokens().any(|token| token.eq_ignore_ascii_case(tool))),
                }
            }
            None if agent.ends_with("bot")
                || ["http://", "https://", "bot/", "bot-", "spider", "crawler"]
                    .iter()
                    .any(|mark| agent.contains(mark)) =>
            {
                Claim::OtherRobot
            }
            None => Claim::Nothing,
        }
    }
}

/// What to call a client that the registry does not know.
pub(crate) fn tool_name(agent: &str) -> &str {
    own_product(agent).unwrap_or(if product_tokens(agent).next().is_some() {
        "(a browser)"
    } else {
        "(none)"
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAFARI: &str = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.4 Safari/605.1.15";

    #[test]
    fn a_crawler_is_known_by_a_whole_token_anywhere_in_the_string() {
        let registry = Registry::builtin();
        let mut agents = Agents::new(&registry);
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
            ("NotGPTBot/1", None),
            ("Acme/1 (like Googlebot)", None),
            (SAFARI, None),
        ] {
            let found = match agents.claim(agent) {
                Claim::Crawler { nth, .. } => {
                    registry.iter().nth(nth).map(|crawler| &*crawler.token)
                }
                _ => None,
            };
            assert_eq!(found, expected, "{agent}");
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
