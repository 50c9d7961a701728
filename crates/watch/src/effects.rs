//! How two versions of a robots.txt differ for crawlers, in words.

use gatepost_crawlers::{GroupDiff, Registry, record_changes};
use gatepost_robots::{Access, Change, Effect, Robots};
use gatepost_text::{group_under, join_some, shorten};

const MAX_EFFECTS: usize = 12;
const MAX_PATTERNS: usize = 3;

/// Describes the differences, as in `ClaudeBot: allowed to blocked at /`. Returns `None` if no crawler is affected.
pub(crate) fn between(old: &str, new: &str, registry: &Registry) -> Option<String> {
    if old == new {
        return None;
    }
    let [old, new] = [old, new].map(Robots::parse);
    let differences = registry.diff(&old, &new);
    let mut effects = Vec::from_iter(differences.groups.iter().flat_map(of_group));
    effects.extend(record_changes(&old, &new));
    if differences.uncompared > 0 {
        effects.push("the files are too large to compare for every crawler".to_owned());
    }
    if let more @ 1.. = effects.len().saturating_sub(MAX_EFFECTS) {
        effects.truncate(MAX_EFFECTS);
        effects.push(format!("and {more} more"));
    }
    (!effects.is_empty()).then(|| effects.join("; "))
}

fn of_group(group: &GroupDiff) -> Vec<String> {
    let mut by_effect: Vec<(String, Vec<_>)> = Vec::new();
    for change in &group.diff.changes {
        group_under(&mut by_effect, describe(change), shorten(&change.pattern, 80));
    }
    let each = by_effect
        .iter()
        .map(|(effect, patterns)| format!("{effect} at {}", join_some(patterns, MAX_PATTERNS)));
    let what = match group.new {
        Access::Blocked if group.old != Access::Blocked => "allowed to blocked at /".to_owned(),
        _ if by_effect.is_empty() => "too many wildcard rules to compare".to_owned(),
        _ => Vec::from_iter(each).join(", "),
    };
    if group.agents.iter().any(|agent| agent == "*") {
        let followers = Vec::from_iter(group.agents.iter().filter(|&agent| agent != "*"));
        return vec![match followers[..] {
            [] => format!("any crawler not named: {what}"),
            _ => format!("any crawler not named ({}): {what}", join_some(&followers, 3)),
        }];
    }
    group.agents.iter().map(|agent| format!("{}: {what}", shorten(agent, 60))).collect()
}

fn describe(change: &Change) -> String {
    match change.effect {
        Effect::Usage { kind, old, new, .. } => {
            format!("{} {} to {}", kind.label(), old.name(), new.name())
        }
        Effect::Opened => "blocked to allowed".to_owned(),
        _ => "allowed to blocked".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_crawler_would_notice_is_an_effect() {
        let old = "User-agent: *\nDisallow: /tmp/\n";
        let effect = |new: &str| between(old, new, &Registry::builtin());
        assert_eq!(effect("# Built today\nuser-agent: *\ndisallow: /tmp/a\nDisallow: /tmp/"), None);
        assert_eq!(
            effect(&format!("User-agent: ClaudeBot\nDisallow: /\n{old}")).unwrap(),
            "ClaudeBot: allowed to blocked at /"
        );
        let opted_out =
            effect(&format!("{old}User-agent: __usage_ai-training\nDisallow: /")).unwrap();
        assert!(
            opted_out.ends_with("more): train-ai unknown to disallow at /")
                && !opted_out.contains(';')
        );
        assert!(effect("").unwrap().ends_with("more): blocked to allowed at /tmp/"));
        assert!(
            effect(&format!("{old}Content-Signal: ai-train=no"))
                .unwrap()
                .ends_with(": train-ai unknown to disallow at /")
        );
    }
}
