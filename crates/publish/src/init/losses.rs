//! Tells the user what an imported policy cannot say of the robots.txt that it came from.

use std::collections::BTreeSet;

use gatepost_crawlers::{Differences, Registry};
use gatepost_robots::{Access, Change, Effect, Key, Preference, Robots, TRAINING_OPT_OUT, Use};
use gatepost_text::{join_some, shorten};
use url::Url;

use super::initial_policy::InitialPolicy;
use crate::policy::SitePolicy;
use crate::robots_txt::robots_txt;

/// Generates a robots.txt from the policy, and describes how it differs from `original`.
pub(super) fn losses(
    policy: &InitialPolicy,
    original: &Robots,
    registry: &Registry,
) -> Vec<String> {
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
    losses.extend(describe_gains(&diff));
    let agents = diff.groups.into_iter().flat_map(|group| group.agents);
    let agents = Vec::from_iter(agents.filter(|agent| agent != TRAINING_OPT_OUT));
    if !agents.is_empty() {
        let agents = join_some(&agents, 5);
        losses.push(format!("a policy has one set of paths for all, so it differs for {agents}"));
    }
    if diff.uncompared > 0 {
        losses.push(
            "it names too many crawlers for all to be kept, so check the policy by hand".to_owned(),
        );
    }
    let kept = [Key::Sitemap, Key::ContentUsage, Key::ContentSignal, Key::Som];
    let dropped = original.records().filter(|record| !kept.contains(&record.key()));
    let dropped = Vec::from_iter(BTreeSet::from_iter(dropped.filter_map(|it| it.key().name())));
    losses.extend(dropped.into_iter().map(|key| format!("a policy has no {key}")));
    losses
}

/// Says what the generated file permits and the original did not.
fn describe_gains(diff: &Differences) -> Option<String> {
    let gain = |change: &Change| {
        let pattern = shorten(&change.pattern, 60);
        match change.effect {
            Effect::Opened => Some(format!("access to {pattern}")),
            Effect::Usage { kind, old, new, .. }
                if old == Preference::Disallow || new == Preference::Allow =>
            {
                Some(format!("{kind} at {pattern}"))
            }
            _ => None,
        }
    };
    let gains = diff.groups.iter().flat_map(|group| &group.diff.changes).filter_map(gain);
    let gains = Vec::from_iter(BTreeSet::from_iter(gains));
    (!gains.is_empty()).then(|| {
        format!("the policy gives some crawlers more than this file: {}", join_some(&gains, 3))
    })
}
