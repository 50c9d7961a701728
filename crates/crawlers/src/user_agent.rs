//! Finds the product tokens in a User-Agent string.

use gatepost_robots::{AgentRules, Robots};

use crate::Registry;

/// The tokens that browsers send for compatibility, which identify no client.
const BROWSER_WORDS: [&str; 16] = [
    "Mozilla",
    "AppleWebKit",
    "Chrome",
    "Chromium",
    "CriOS",
    "Safari",
    "Version",
    "Mobile",
    "Gecko",
    "Firefox",
    "FxiOS",
    "Edg",
    "EdgA",
    "OPR",
    "SamsungBrowser",
    "Trident",
];

/// The words of a User-Agent that may be a product token, as `gatepost edge` reads them.
pub fn product_tokens(user_agent: &str) -> impl Iterator<Item = &str> {
    let words = user_agent.split([' ', '(', ';', ',']);
    let tokens = words.filter_map(|word| word.split(['/', ')']).next());
    tokens.filter(|token| !token.is_empty()).take(32)
}

/// Whether the words of `name`, which is often one word, stand in a row among `product_tokens`.
pub fn has_product_name(product_tokens: &[&str], name: &str) -> bool {
    // Servers ask this for each enforced name, and most of those are not the start of any token.
    let initial = name.bytes().next().unwrap_or_default();
    let may_start =
        |token: &str| token.bytes().next().is_some_and(|it| it.eq_ignore_ascii_case(&initial));
    (0..product_tokens.len()).filter(|&start| may_start(product_tokens[start])).any(|start| {
        let mut tokens = product_tokens[start..].iter();
        name.split(' ').all(|word| tokens.next().is_some_and(|it| it.eq_ignore_ascii_case(word)))
    })
}

/// The client's own name, which may follow a browser's tokens. It is `None` for a plain browser.
pub fn own_product(user_agent: &str) -> Option<&str> {
    let first = product_tokens(user_agent).next()?;
    if first != "Mozilla" {
        return Some(first);
    }
    let compatible = product_tokens(user_agent).skip_while(|&token| token != "compatible").nth(1);
    let products =
        user_agent.split([' ', '(', ';']).filter_map(|word| Some(word.split_once('/')?.0));
    let is_own = |name: &&str| {
        name.starts_with(char::is_alphabetic)
            && !name.ends_with(':')
            && !["Build", "MSIE"].contains(name)
            && !BROWSER_WORDS.contains(name)
    };
    compatible.into_iter().chain(products).find(is_own)
}

impl Registry {
    /// The groups that a crawler obeys, given its token or its whole User-Agent.
    pub fn rules_for_user_agent<'r>(&self, user_agent: &str, robots: &'r Robots) -> AgentRules<'r> {
        if !user_agent.bytes().any(|byte| matches!(byte, b' ' | b'/' | b'(')) {
            return self.rules_for(user_agent, robots);
        }
        // Some names have spaces, as in `Sogou web spider/4.0`.
        let name = user_agent.split(['/', '(']).next().unwrap_or_default().trim();
        let by_name =
            name.contains(' ').then(|| robots.for_agent(name)).filter(AgentRules::is_named);
        by_name.unwrap_or_else(|| self.rules_for(own_product(user_agent).unwrap_or(name), robots))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_agent_obeys_the_group_of_its_own_name() {
        let robots = Robots::parse(
            "User-agent: *\nAllow: /\nUser-agent: Mozilla\nAllow: /\nUser-agent: Tea Bot\nAllow: /\nUser-agent: Googlebot\nAllow: /",
        );
        for (user_agent, line) in [
            ("Tea Bot/1.0", 5),
            ("Googlebot 2.1", 7),
            ("Mozilla/5.0 (X11) Firefox/140.0", 3),
            ("Mozilla/5.0 (X11) Safari/605.1 (Applebot/0.1; +https://bot.test)", 7),
            ("Mozilla/5.0 (compatible; Acme/1.0; like Googlebot)", 1),
            (" / ", 1),
        ] {
            let rules = Registry::builtin().rules_for_user_agent(user_agent, &robots);
            assert_eq!(rules.groups().next().unwrap().line(), line, "{user_agent}");
        }
    }
}
