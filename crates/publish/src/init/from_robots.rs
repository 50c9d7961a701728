//! `gatepost init --from`: the policy that comes closest to an existing robots.txt.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use gatepost_crawlers::{MAX_NAMED, Registry, Token, agent_name, group_lines};
use gatepost_robots::{
    Access, AgentRules, Preference, Robots, TRAINING_OPT_OUT, Use, is_usage_token,
};

use super::initial_policy::{InitialPolicy, PURPOSES};
use super::losses::losses;
use crate::policy::{PathPattern, Permission, UrlReference};

pub struct ImportedPolicy {
    pub policy: InitialPolicy,
    /// Tells the user what the robots.txt says that a policy cannot.
    pub losses: Vec<String>,
}

pub fn import_robots_txt(robots: &Robots, registry: &Registry) -> ImportedPolicy {
    let agents = robots.groups().flat_map(|group| group.agents());
    let (usage_tokens, named_tokens): (Vec<_>, Vec<_>) =
        BTreeSet::from_iter(agents.map(|agent| agent_name(&agent)))
            .into_iter()
            .filter(|token| Token::try_from(token.clone()).is_ok())
            .take(MAX_NAMED)
            .partition(|token| is_usage_token(token));
    let named_tokens = named_tokens.iter().map(String::as_str);

    // Most crawlers obey the same groups, whose stance may take long to work out.
    let known = RefCell::new(HashMap::new());
    let permission = |rules: &AgentRules<'_>| {
        *known.borrow_mut().entry(group_lines(rules)).or_insert_with(|| {
            if rules.stance().access == Access::Blocked {
                Permission::Block
            } else {
                Permission::Allow
            }
        })
    };
    // A policy has one set of paths. It is taken from `*`, or else from the first allowed crawler.
    let mut policy = (["*"].into_iter().chain(named_tokens.clone()))
        .map(|token| robots.for_agent(token))
        .find(|rules| permission(rules) == Permission::Allow)
        .map(|rules| paths_and_usage(&rules))
        .unwrap_or_default();
    let default = permission(&robots.for_agent("*"));
    policy.others = (default == Permission::Block).then_some(default);
    // A purpose gets a key only if all its crawlers differ from the default.
    policy.purposes = PURPOSES.map(|purpose| {
        let mut crawlers = registry.iter().filter(|crawler| crawler.serves() == purpose);
        crawlers.all(|crawler| permission(&crawler.rules(robots)) != default).then_some(
            if default == Permission::Allow { Permission::Block } else { Permission::Allow },
        )
    });
    for token in named_tokens.chain(registry.iter().map(|crawler| &*crawler.token)) {
        let (crawler, actual) =
            (registry.get(token), permission(&registry.rules_for(token, robots)));
        let purpose =
            crawler.and_then(|crawler| PURPOSES.iter().position(|&it| it == crawler.serves()));
        let parent = crawler.and_then(|crawler| registry.parent_of(crawler));
        let of_parent = parent.map(|parent| permission(&registry.rules_for(parent, robots)));
        let of_purpose = purpose.and_then(|index| policy.purposes[index]);
        if actual != of_parent.or(of_purpose).unwrap_or(default) {
            policy.exceptions.insert(crawler.map_or(token, |it| &it.token).to_owned(), actual);
        }
    }
    // A policy has one answer for the whole site, so a usage group that disallows any path disallows all.
    let other_uses = usage_tokens.into_iter().filter(|token| {
        !token.eq_ignore_ascii_case(TRAINING_OPT_OUT)
            && robots.for_agent(token).stance().access != Access::Allowed
    });
    policy.exceptions.extend(other_uses.map(|token| (token, Permission::Block)));
    keep_partial_refusals(robots, &mut policy);
    let is_valid_url = |url: &String| UrlReference::try_from(url.clone()).is_ok();
    policy.sitemaps = robots.sitemaps().map(String::from).filter(is_valid_url).collect();
    policy.som = robots.som().filter(|som| is_valid_url(&som.endpoint));
    ImportedPolicy { losses: losses(&policy, robots, registry), policy }
}

/// Where the file refuses a use for only some paths or crawlers, the policy must not allow it for all.
/// Training is then refused everywhere. The other uses are left unstated, since refusing them would take
/// the whole site out of search or AI answers.
fn keep_partial_refusals(robots: &Robots, policy: &mut InitialPolicy) {
    for (&kind, stated) in Use::ALL.iter().zip(&mut policy.usage) {
        if robots.usage_statements().any(|it| it.preference(kind) == Preference::Disallow) {
            *stated = if kind == Use::TrainAi {
                Some(Permission::Block)
            } else {
                stated.filter(|&it| it == Permission::Block)
            };
        }
    }
}

/// A policy with the paths and the usage preferences of one crawler's rules, and nothing else.
fn paths_and_usage(rules: &AgentRules<'_>) -> InitialPolicy {
    let patterns = |allows: bool| {
        rules.rules().filter(move |rule| rule.allows() == allows).map(|rule| rule.pattern())
    };
    let paths = |allows: bool| {
        let paths = patterns(allows)
            .map(|it| if it.starts_with('*') { format!("/{it}") } else { it.to_owned() })
            .filter(|it| PathPattern::try_from(it.clone()).is_ok() && !(allows && it == "/"));
        Vec::from_iter(BTreeSet::from_iter(paths))
    };
    // A disallowed path has no usage preference, so the preferences are read for an allowed path.
    let mut samples =
        ["/any", "/"].into_iter().chain(patterns(true).map(|it| it.trim_end_matches('$')));
    let usage = rules.usage(samples.find(|path| rules.is_allowed(path)).unwrap_or("/"));
    let usage = [Use::TrainAi, Use::AiUse, Use::Search].map(|kind| match usage.preference(kind) {
        Preference::Unknown => None,
        Preference::Allow => Some(Permission::Allow),
        Preference::Disallow => Some(Permission::Block),
    });
    InitialPolicy { closed: paths(false), open: paths(true), usage, ..InitialPolicy::default() }
}
