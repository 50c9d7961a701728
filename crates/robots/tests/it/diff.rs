//! Differences by effect.

use gatepost_robots::{Diff, Effect, Fetch, Options, Robots};
use proptest::prelude::*;

use crate::file;
use crate::naive::{render, rules, seeded, short_paths};

fn changes(old: &str, new: &str) -> Vec<String> {
    let [old, new] =
        [old, new].map(|lines| Robots::parse(file(&format!("User-agent: * | {lines}"))));
    let diff = Diff::between(&old.for_agent("A"), &new.for_agent("A"));
    assert!(diff.is_complete);
    let brief = |change: &gatepost_robots::Change| match change.effect {
        Effect::Usage { kind, old, new, .. } => {
            format!("{kind} {old}>{new} {} {}", change.pattern, change.example)
        }
        effect => format!("{effect:?} {} {}", change.pattern, change.example),
    };
    diff.changes.iter().map(brief).collect()
}

#[test]
fn what_decides_nothing_is_no_difference() {
    let same = [
        ("Disallow: /a | Disallow: /b", "# new | disallow:/b # why | User-agent: * | Disallow: /a"),
        ("Disallow: /a", "Disallow: /a* | Disallow: /a/b | Allow: /c | Allow: /"),
        ("Disallow: /ü", "Disallow: /%c3%bc | Crawl-delay: 5"),
        ("Content-Usage: train-ai=n, search=y", "Content-Signal: search=yes, ai-train=no"),
    ];
    for (old, new) in same {
        assert_eq!(changes(old, new), [""; 0], "{new}");
    }
}

#[test]
fn each_change_has_its_pattern_and_an_example() {
    assert_eq!(changes("Disallow: /a", "Disallow: /b"), ["Opened /a /a", "Closed /b /b"]);
    assert_eq!(changes("Disallow: /a", "Disallow: /a$"), ["Opened /a /ax"]);
    assert_eq!(
        changes("Disallow: /*.pdf$", "Disallow: /*.pdf$ | Allow: /public/"),
        ["Opened /public/ /public/.pdf"]
    );
    assert_eq!(
        changes(
            "Content-Usage: train-ai=n",
            "Content-Usage: train-ai=n | Content-Usage: /ok/ train-ai=y"
        ),
        ["train-ai disallow>allow /ok/ /ok/"]
    );
    assert_eq!(
        changes("Disallow: / | Allow: /d", "Disallow: / | Allow: /d | Content-Usage: search=n"),
        ["search unknown>disallow / /d"]
    );
}

#[test]
fn an_outage_closes_everything() {
    let (old, new) = (Robots::parse(""), Robots::from_fetch(Fetch::Failed, Options::new()));
    assert_eq!(
        Diff::between(&old.for_agent("A"), &new.for_agent("A")).changes[0].effect,
        Effect::Closed
    );
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_diff_finds_every_kind_of_change_that_trying_every_path_does(
        shared in rules("[/*][ab*]{0,3}\\$?", 5),
        removed in rules("/[ab*]{0,3}\\$?", 2),
        added in rules("/[ab*]{0,3}\\$?", 2),
    ) {
        let [old, new] = [removed, added].map(|own| Robots::parse(render(&[shared.clone(), own].concat())));
        let effect_at = |path: &str| match (old.is_allowed("A", path), new.is_allowed("A", path)) {
            (false, true) => Some(Effect::Opened),
            (true, false) => Some(Effect::Closed),
            _ => None,
        };
        let changes = Diff::between(&old.for_agent("A"), &new.for_agent("A")).changes;
        for change in &changes {
            prop_assert_eq!(effect_at(&change.example), Some(change.effect));
        }
        for path in short_paths() {
            prop_assert!(effect_at(&path).is_none_or(|effect| changes.iter().any(|change| change.effect == effect)), "{}", path);
        }
    }
}
