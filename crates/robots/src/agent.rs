//! Selects the groups that apply to one crawler, and decides URLs by them.

use smallvec::SmallVec;

use crate::decision::RuleSearch;
use crate::dialect::AgentMatch;
use crate::path::Path;
use crate::robots::Provenance;
use crate::table::AgentSlot;
use crate::usage_token::{TRAINING_OPT_OUT, is_usage_token};
use crate::{AgentLine, Basis, Decision, Group, Record, Robots, Rule};
use crate::{scan, syntax};

/// The groups that one crawler must obey. Keep this value to check many URLs without selecting them again.
#[derive(Clone, Debug)]
pub struct AgentRules<'r> {
    pub(crate) robots: &'r Robots,
    /// For each of the crawler's groups, the agent line that selects it.
    selectors: SmallVec<[u32; 4]>,
    is_named: bool,
    /// Whether these are the rules of the training opt-out, which say nothing about access.
    pub(crate) is_opt_out: bool,
}

impl Robots {
    /// Whether the crawler with the product token `agent` may fetch `url`. See [`Self::decide`].
    #[inline]
    pub fn is_allowed(&self, agent: &str, url: &str) -> bool {
        self.decide(agent, url).is_allowed()
    }

    /// Whether the crawler with the product token `agent`, such as `GPTBot`, may fetch `url`, and why.
    ///
    /// `url` is a whole URL or a path that starts with `/`, as it will be requested. Only its path
    /// and query are read, and it is not validated: text with no path is taken as `/`.
    pub fn decide(&self, agent: &str, url: &str) -> Decision<'_> {
        AgentRules::without_groups(self).select([agent]).decide(url)
    }

    /// Selects the groups that name `agent`, or else those for `*`. A token that names a use, such as
    /// [`TRAINING_OPT_OUT`], never gets the groups for `*`.
    #[inline]
    pub fn for_agent(&self, agent: &str) -> AgentRules<'_> {
        self.for_agent_or_fallback([agent])
    }

    /// Selects the groups of the first of `tokens` that the file names, or else those for `*`. This is for
    /// crawlers with a fallback: Applebot obeys Googlebot's group when it has none of its own.
    pub fn for_agent_or_fallback<'t>(
        &self,
        tokens: impl IntoIterator<Item = &'t str>,
    ) -> AgentRules<'_> {
        let mut rules = AgentRules::without_groups(self);
        rules.select(tokens);
        rules
    }
}

impl<'r> AgentRules<'r> {
    #[inline(always)]
    fn without_groups(robots: &'r Robots) -> Self {
        Self { robots, selectors: SmallVec::new(), is_named: false, is_opt_out: false }
    }

    /// Selects in place, since moving the result would add a tenth to the time of a check.
    #[inline(always)]
    fn select<'t>(&mut self, tokens: impl IntoIterator<Item = &'t str>) -> &mut Self {
        let (text, matching) = (&self.robots.tables.text, self.robots.dialect().traits().agents);
        for (nth, token) in tokens.into_iter().enumerate() {
            if nth == 0 && is_usage_token(token) {
                return self.select_usage_token(token);
            }
            let initial = token.bytes().next().map_or(0, |byte| byte.to_ascii_lowercase());
            self.take_groups(|slot| {
                (slot.initial == initial || matching == AgentMatch::Substring)
                    && !slot.is_default
                    && names_crawler(slot.value.of(text), token.as_bytes(), matching)
            });
            if !self.selectors.is_empty() {
                self.is_named = nth == 0;
                return self;
            }
        }
        self.take_groups(|slot| slot.is_default);
        self
    }

    /// The whole token must match, even in a dialect that matches crawlers by a part of their name.
    #[inline(never)]
    fn select_usage_token(&mut self, token: &str) -> &mut Self {
        let (text, matching) = (&self.robots.tables.text, self.robots.dialect().traits().agents);
        self.take_groups(|slot| {
            slot.initial == b'_'
                && matching.token(slot.value.of(text)).eq_ignore_ascii_case(token.as_bytes())
        });
        self.is_named = !self.selectors.is_empty();
        self.is_opt_out = token.eq_ignore_ascii_case(TRAINING_OPT_OUT);
        self
    }

    #[inline(always)]
    fn take_groups(&mut self, selects: impl Fn(&AgentSlot) -> bool) {
        let mut taken = None;
        for (agent, slot) in self.robots.tables.agents.iter().enumerate() {
            if selects(slot) && taken != Some(slot.group) {
                taken = Some(slot.group);
                self.selectors.push(agent as u32);
            }
        }
    }

    /// Whether the file names the crawler itself, and not only its fallback or `*`.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// Whether the crawler may fetch `url`. See [`Robots::decide`].
    #[inline]
    pub fn is_allowed(&self, url: &str) -> bool {
        self.decide(url).is_allowed()
    }

    /// Whether the crawler may fetch `url`, and why. See [`Robots::decide`].
    pub fn decide(&self, url: &str) -> Decision<'r> {
        let robots = self.robots;
        let traits = robots.dialect().traits();
        let path = Path::of(url.as_bytes(), traits);
        let group_of = |agent: &u32| robots.tables.agents[*agent as usize].group;
        let (mut search, selectors) = (RuleSearch::new(robots, &path), self.selectors.as_slice());
        for agent in selectors {
            search.look_in(group_of(agent));
        }
        let is_robots_txt = || path.bytes() == b"/robots.txt";
        let basis = match (robots.provenance, search.best()) {
            (Provenance::Unavailable, _) => Basis::Unavailable,
            (Provenance::Unreachable, _) if is_robots_txt() => Basis::RobotsTxt,
            (Provenance::Unreachable, _) => Basis::Unreachable,
            _ if traits.robots_txt_always_allowed && is_robots_txt() => Basis::RobotsTxt,
            (_, Some((group, rule))) => {
                let (group, rule) = (Some(group), Some(rule));
                return Decision { robots, basis: Basis::Rule, group, rule };
            }
            _ if selectors.is_empty() => Basis::NoGroup,
            _ => Basis::NoRule,
        };
        Decision { robots, basis, group: selectors.first().map(group_of), rule: None }
    }

    /// The `User-agent` line that selects each of the crawler's groups.
    pub fn agent_lines(&self) -> impl Iterator<Item = AgentLine<'r>> + Clone {
        self.selectors.iter().map(|&agent| AgentLine::new(self.robots, agent as usize))
    }

    /// The crawler's groups, in file order.
    pub fn groups(&self) -> impl Iterator<Item = Group<'r>> + Clone {
        self.agent_lines().map(|agent| agent.group())
    }

    /// The rules of all the crawler's groups, in file order.
    pub fn rules(&self) -> impl Iterator<Item = Rule<'r>> + Clone {
        self.groups().flat_map(|group| group.rules())
    }

    /// The records in the crawler's groups that are not rules, in file order.
    pub fn records(&self) -> impl Iterator<Item = Record<'r>> + Clone {
        self.groups().flat_map(|group| group.records())
    }
}

fn names_crawler(value: &[u8], crawler: &[u8], matching: AgentMatch) -> bool {
    let versionless = || crawler[..scan::byte(crawler, 0, b'/')].trim_ascii_end();
    match matching {
        AgentMatch::CutToken => matching.token(value).eq_ignore_ascii_case(crawler),
        AgentMatch::Word => {
            let name = versionless();
            !name.is_empty()
                && value.get(name.len()).is_none_or(|&byte| !syntax::is_word_byte(byte))
                && syntax::starts_with(value, name)
        }
        AgentMatch::Substring => {
            let token = matching.token(value);
            !token.is_empty()
                && versionless().windows(token.len()).any(|part| part.eq_ignore_ascii_case(token))
        }
    }
}

impl AgentMatch {
    /// The product token at the start of a `User-agent` value.
    pub(crate) fn token(self, value: &[u8]) -> &[u8] {
        let in_token = |&&byte: &&u8| match self {
            Self::Word => syntax::is_word_byte(byte),
            Self::CutToken => syntax::is_word_byte(byte) && !byte.is_ascii_digit(),
            Self::Substring => byte != b'/',
        };
        &value[..value.iter().take_while(in_token).count()]
    }
}
