//! Parses `X-Robots-Tag` and the robots meta element.

/// Rules that have a value, and so look like the name of an agent.
const VALUED_RULES: [&str; 4] =
    ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];

/// What one value says to one agent.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct RobotsTag {
    pub noai: bool,
    pub noimageai: bool,
    /// This is also set by `none`.
    pub noindex: bool,
}

impl RobotsTag {
    /// Parses `noai, noindex`, or `otherbot: noindex, nofollow`, in which both rules are for `otherbot`.
    pub fn parse(rules: &str, token: &str) -> Self {
        let (mut tag, mut is_ours) = (Self::default(), true);
        for rule in rules.to_lowercase().split(',').map(str::trim) {
            let is_agent = |name: &str| !VALUED_RULES.contains(&name) && !name.contains(' ');
            let for_agent = rule.split_once(':').filter(|(name, _)| is_agent(name));
            if let Some((agent, _)) = for_agent {
                is_ours = agent.eq_ignore_ascii_case(token);
            }
            if is_ours && (for_agent.is_some() || !rule.contains(':')) {
                let rule = for_agent.map_or(rule, |(_, rule)| rule);
                let has = |word| rule.split_whitespace().any(|it| it == word);
                tag.noai |= has("noai");
                tag.noimageai |= has("noimageai");
                tag.noindex |= has("noindex") || has("none");
            }
        }
        tag
    }
}
