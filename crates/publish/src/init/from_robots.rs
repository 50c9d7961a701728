//! `gatepost init --from`: the policy that comes closest to an existing robots.txt.

use std::collections::BTreeSet;

use gatepost_crawlers::{MAX_NAMED, Registry, Token, agent_name};
use gatepost_robots::{
    Access, AgentRules, Effect, Key, Preference, Robots, TRAINING_OPT_OUT, Use, is_usage_token,
};
use gatepost_text::join_some;
use url::Url;

use super::initial_policy::{InitialPolicy, PURPOSES};
use crate::policy::{PathPattern, Permission, SitePolicy, UrlReference};
use crate::robots_txt::robots_txt;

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
    for token in usage_tokens {
        import_usage_group(token, robots, &mut policy);
    }
    let is_valid_url = |url: &String| UrlReference::try_from(url.clone()).is_ok();
    policy.sitemaps = robots.sitemaps().map(String::from).filter(is_valid_url).collect();
    policy.som = robots.som().filter(|som| is_valid_url(&som.endpoint));
    ImportedPolicy { losses: losses(&policy, robots, registry), policy }
}

/// A policy has one preference for the whole site, so a group that disallows any path disallows all.
fn import_usage_group(token: String, robots: &Robots, policy: &mut InitialPolicy) {
    let disallows = robots.for_agent(&token).stance().access != Access::Allowed;
    if !token.eq_ignore_ascii_case(TRAINING_OPT_OUT) {
        policy.exceptions.extend(disallows.then_some((token, Permission::Block)));
    } else if disallows {
        policy.usage[Use::TrainAi as usize] = Some(Permission::Block);
    }
}

fn permission(rules: &AgentRules<'_>) -> Permission {
    if rules.stance().access == Access::Blocked { Permission::Block } else { Permission::Allow }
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
        ["/", "/any"].into_iter().chain(patterns(true).map(|it| it.trim_end_matches('$')));
    let usage = rules.usage(samples.find(|path| rules.is_allowed(path)).unwrap_or("/"));
    let usage = [Use::TrainAi, Use::AiUse, Use::Search].map(|kind| match usage.preference(kind) {
        Preference::Unknown => None,
        Preference::Allow => Some(Permission::Allow),
        Preference::Disallow => Some(Permission::Block),
    });
    InitialPolicy { closed: paths(false), open: paths(true), usage, ..InitialPolicy::default() }
}

/// Generates a robots.txt from the policy, and describes how it differs from `original`.
fn losses(policy: &InitialPolicy, original: &Robots, registry: &Registry) -> Vec<String> {
    #[derive(serde::Deserialize)]
    struct ConfigFile {
        policy: SitePolicy,
    }
    let (Ok(ConfigFile { policy }), Ok(base)) =
        (toml::from_str(&policy.to_toml()), Url::parse("https://site.invalid"))
    else {
        return vec!["the policy cannot be read back, so check it by hand".to_owned()];
    };
    let generated = Robots::parse(robots_txt(&policy, registry, &base, None));
    let mut diff = registry.diff(original, &generated);
    let mut losses = Vec::new();
    // Where the opt-out has widened, one sentence says so, and the crawlers are not listed for it.
    let [old, new] =
        [original, &generated].map(|it| it.for_agent(TRAINING_OPT_OUT).stance().access);
    if new == Access::Blocked {
        let is_by_opt_out = |effect: Effect| {
            matches!(effect, Effect::Usage { kind: Use::TrainAi, new: Preference::Disallow, .. })
        };
        let is_widened =
            diff.groups.iter().flat_map(|it| &it.diff.changes).any(|it| is_by_opt_out(it.effect));
        diff.groups.retain(|it| {
            !it.diff.is_complete || !it.diff.changes.iter().all(|it| is_by_opt_out(it.effect))
        });
        if is_widened || old == Access::Partial {
            losses.push(format!("the policy opts the whole site out of training with {TRAINING_OPT_OUT}, which this file does not"));
        }
    }
    let agents = Vec::from_iter(diff.groups.into_iter().flat_map(|group| group.agents));
    if !agents.is_empty() {
        let agents = join_some(&agents, 5);
        losses.push(format!("a policy has one set of paths for all, so it differs for {agents}"));
    }
    if diff.uncompared > 0 {
        losses.push(
            "it names too many crawlers for all to be kept, so check the policy by hand".to_owned(),
        );
    }
    if original.records().any(|record| record.key() == Key::CrawlDelay) {
        losses.push("a policy has no Crawl-delay".to_owned());
    }
    losses
}
