//! Parses `X-Robots-Tag` and the robots meta element.

/// Rules that have a value, and so look like the name of an agent.
const VALUED_RULES: [&str; 6] = [
    "ai-grounding",
    "ai-training",
    "max-image-preview",
    "max-snippet",
    "max-video-preview",
    "unavailable_after",
];

/// What one value says to one agent.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct RobotsTag {
    pub noai: bool,
    pub noimageai: bool,
    /// This is also set by `none`.
    pub noindex: bool,
    /// This is also set by `none`.
    pub nofollow: bool,
    /// Bing's `ai-training:disallow`.
    pub no_ai_training: bool,
    /// Bing's `ai-grounding:disallow` or `ai-grounding:disallowextended`.
    pub no_ai_grounding: bool,
}

impl RobotsTag {
    /// Parses `noai, noindex`, or `otherbot: noindex, nofollow`, in which both rules are for `otherbot`.
    pub fn parse(rules: &str, token: &str) -> Self {
        let (mut tag, mut is_ours) = (Self::default(), true);
        for mut part in rules.to_lowercase().split(',') {
            let is_agent = |name: &str| !VALUED_RULES.contains(&name) && !name.contains(' ');
            if let Some((name, rest)) = part.split_once(':')
                && is_agent(name.trim())
            {
                (is_ours, part) = (name.trim().eq_ignore_ascii_case(token), rest);
            }
            // Without spaces around its colon, a rule and its value are one word.
            let joined = Vec::from_iter(part.split(':').map(str::trim)).join(":");
            for rule in joined.split([' ', '\t', ';']).filter(|_| is_ours) {
                match rule {
                    "noai" => tag.noai = true,
                    "noimageai" => tag.noimageai = true,
                    "noindex" => tag.noindex = true,
                    "nofollow" => tag.nofollow = true,
                    "none" => (tag.noindex, tag.nofollow) = (true, true),
                    "ai-training:disallow" => tag.no_ai_training = true,
                    "ai-grounding:disallow" | "ai-grounding:disallowextended" => {
                        tag.no_ai_grounding = true;
                    }
                    _ => {}
                }
            }
        }
        tag
    }

    /// The `X-Robots-Tag` value that says what a meta element does, if its name is `robots` or a crawler's.
    pub fn header_of_meta(name: &str, rules: &str) -> Option<String> {
        let is_crawler = name.split('-').next().is_some_and(|word| word.ends_with("bot"));
        if name == "robots" {
            Some(rules.to_owned())
        } else {
            is_crawler.then(|| format!("{name}: {rules}"))
        }
    }

    /// Every rule that either tag has.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            noai: self.noai || other.noai,
            noimageai: self.noimageai || other.noimageai,
            noindex: self.noindex || other.noindex,
            nofollow: self.nofollow || other.nofollow,
            no_ai_training: self.no_ai_training || other.no_ai_training,
            no_ai_grounding: self.no_ai_grounding || other.no_ai_grounding,
        }
    }
}
