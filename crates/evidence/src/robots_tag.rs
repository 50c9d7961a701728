//! `X-Robots-Tag`, and the robots meta element.

/// Rules that have a value, and so look like the name of an agent.
const VALUED_RULES: [&str; 4] =
    ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];

/// What one value says to one agent.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct RobotsTag {
    pub noai: bool,
    pub noimageai: bool,
    /// Or `none`.
    pub noindex: bool,
}

impl RobotsTag {
    /// `noai, noindex`, or `otherbot: noindex, nofollow`, whose rules are all that agent's.
    pub fn parse(rules: &str, token: &str) -> Self {
        let (mut tag, mut is_ours) = (Self::default(), true);
        for rule in rules.to_lowercase().split(',').map(str::trim) {
            let for_agent = rule
                .split_once(':')
                .filter(|(name, _)| !VALUED_RULES.contains(name) && !name.contains(' '));
            if let Some((agent, _)) = for_agent {
                is_ours = agent.eq_ignore_ascii_case(token);
            }
            if is_ours && (for_agent.is_some() || !rule.contains(':')) {
                let has = |word| {
                    for_agent.map_or(rule, |(_, rule)| rule).split_whitespace().any(|it| it == word)
                };
                tag.noai |= has("noai");
                tag.noimageai |= has("noimageai");
                tag.noindex |= has("noindex") || has("none");
            }
        }
        tag
    }
}
