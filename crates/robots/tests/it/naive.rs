//! The tuned matcher against one that is too simple to be wrong.

use gatepost_robots::{Access, Dialect, Options, Robots};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn matches(pattern: &[u8], path: &[u8]) -> bool {
    match pattern {
        [] => true,
        [b'$'] => path.is_empty(),
        [b'*', rest @ ..] => (0..=path.len()).any(|skipped| matches(rest, &path[skipped..])),
        [byte, rest @ ..] => path.first() == Some(byte) && matches(rest, &path[1..]),
    }
}

/// The verdict and the deciding line, for rules that start on line 2.
fn naive(rules: &[(bool, String)], path: &str) -> (bool, Option<usize>) {
    let matching = rules
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, rule)| matches(rule.1.as_bytes(), path.as_bytes()));
    let best = matching.max_by_key(|(_, (allows, pattern))| (pattern.len(), *allows));
    best.map_or((true, None), |(nth, rule)| (rule.0, Some(nth + 2)))
}

pub(crate) fn render(rules: &[(bool, String)]) -> String {
    let lines = rules.iter().map(|(allows, pattern)| {
        format!("{}: {pattern}\n", if *allows { "Allow" } else { "Disallow" })
    });
    "User-agent: *\n".to_owned() + &lines.collect::<String>()
}

pub(crate) fn rules(
    pattern: &'static str,
    most: usize,
) -> impl Strategy<Value = Vec<(bool, String)>> {
    prop::collection::vec((any::<bool>(), pattern), 0..most)
}

/// Every path of up to four bytes after the slash, over the rules' letters and one more.
pub(crate) fn short_paths() -> Vec<String> {
    let mut paths = vec!["/".to_owned()];
    for nth in 0..1 + 3 + 9 + 27 {
        paths.extend(['a', 'b', 'c'].map(|letter| format!("{}{letter}", paths[nth])));
    }
    paths
}

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(9309),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Groups of up to 120 rules asked 90 times take the scan, the pair filter and the trie.
    #[test]
    fn the_tuned_matcher_equals_the_naive_one(
        rules in rules("[/*][ab/?*]{0,7}\\$?", 120),
        paths in prop::collection::vec("/[ab/?]{0,24}", 90),
    ) {
        for dialect in [Dialect::Rfc9309, Dialect::Google] {
            let robots = Robots::parse_with(render(&rules), Options::new().dialect(dialect));
            for path in &paths {
                let decision = robots.decide("FooBot", &format!("https://a.test{path}"));
                prop_assert_eq!((decision.is_allowed(), decision.line()), naive(&rules, path), "{}", path);
            }
        }
    }

    #[test]
    fn long_paths_match_as_short_ones_do(rules in rules("/\\*[ab]{1,12}(\\*[ab]{0,12})?\\$?", 6), path in "/[ab]{250,400}") {
        let robots = Robots::parse(render(&rules));
        let decision = robots.decide("FooBot", &path);
        prop_assert_eq!((decision.is_allowed(), decision.line()), naive(&rules, &path));
    }

    #[test]
    fn the_way_a_line_is_typed_changes_nothing(rules in rules("[/*]([a/?*%2F:$&ü|~]|%C3|%c3|%20){0,20}", 8)) {
        let usual = render(&rules);
        let unusual = usual.replace("Disallow: ", " disallow\t:").replace("Allow: ", "ALLOW:  ").replace('\n', " # note\r\n");
        for &dialect in Dialect::ALL {
            let read = |text: &str| format!("{:?}", Robots::parse_with(text, Options::new().dialect(dialect)).groups().collect::<Vec<_>>());
            prop_assert_eq!(read(&usual), read(&unusual));
        }
    }

    #[test]
    fn a_stance_is_what_trying_every_path_shows(rules in rules("/[ab*]{0,2}\\$?", 5)) {
        let answers: Vec<bool> = short_paths().iter().map(|path| naive(&rules, path).0).collect();
        let expected = match (answers.contains(&true), answers.contains(&false)) {
            (true, true) => Access::Partial,
            (true, false) => Access::Allowed,
            (false, _) => Access::Blocked,
        };
        prop_assert_eq!(Robots::parse(render(&rules)).for_agent("FooBot").stance().access, expected);
    }

    #[test]
    fn any_bytes_give_ordered_lines_and_an_answer(
        pieces in prop::collection::vec(prop_oneof![
            prop::collection::vec(any::<u8>(), 0..6),
            "(User-agent|Disallow|Allow|Content-Usage|SOM-Scope|Crawl-delay)[: ]{0,2}|[*/$%#,?\r\n]{1,3}".prop_map(String::into_bytes),
        ], 0..40),
        limit in 0..300_usize,
        url in "[/:?#%;a*é]{0,9}",
    ) {
        for &dialect in Dialect::ALL {
            let robots = Robots::parse_with(pieces.concat(), Options::new().dialect(dialect).max_bytes(limit));
            let rules = robots.for_agent("a");
            prop_assert!(rules.decide(&url).line().unwrap_or(0) <= robots.lines().count());
            prop_assert!(rules.stance().access != Access::Allowed || rules.is_allowed("/"));
        }
    }
}
