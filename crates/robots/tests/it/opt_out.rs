//! The shared training opt-out.

use gatepost_robots::Preference::{Allow, Disallow, Unknown};
use gatepost_robots::{Dialect, Diff, Effect, Key, Options, Robots, TRAINING_OPT_OUT, Use};

use crate::file;

const GROUP: &str = "User-agent: __usage_ai-training | Disallow: / | Allow: /press/";

fn parse(lines: &str) -> Robots {
    Robots::parse(file(lines))
}

#[test]
fn it_speaks_of_training_alone_by_its_longest_rule() {
    for (lines, url, preference, line) in [
        (GROUP.to_owned(), "/a", Disallow, Some(2)),
        (GROUP.to_owned(), "/press/a", Allow, Some(3)),
        (GROUP.to_uppercase(), "/a", Disallow, Some(2)),
        ("User-agent: __usage_ai-training | Disallow: /paid".to_owned(), "/a", Unknown, None),
        ("User-agent: __usage_ai-training | Disallow:".to_owned(), "/a", Unknown, None),
        (
            "User-agent: CCBot, __usage_ai-training | Disallow: /".to_owned(),
            "/a",
            Disallow,
            Some(2),
        ),
        (format!("{GROUP} | User-agent: FooBot | Allow: /"), "/a", Disallow, Some(2)),
        (format!("{GROUP} | User-agent: FooBot | Disallow: /"), "/a", Disallow, Some(2)),
        (format!("{GROUP} | User-agent: * | Content-Usage: train-ai=y"), "/a", Disallow, Some(2)),
        (
            format!("{GROUP} | User-agent: * | Content-Usage: train-ai=n"),
            "/press/",
            Disallow,
            Some(5),
        ),
        (format!("{GROUP} | Content-Signal: search=no, ai-train=no"), "/press/", Allow, Some(3)),
    ] {
        let robots = parse(&lines);
        let usage = robots.for_agent("FooBot").usage(url);
        let source = usage.source(Use::TrainAi).and_then(|statement| statement.line);
        assert_eq!((usage.preference(Use::TrainAi), source), (preference, line), "{lines}");
        assert_eq!([Use::AiUse, Use::Search].map(|kind| usage.preference(kind)), [Unknown; 2]);
    }
    assert!(parse(GROUP).is_allowed("FooBot", "/a"));
}

#[test]
fn nothing_stands_in_for_its_token_in_any_dialect() {
    for &dialect in Dialect::ALL {
        let read = |agent: &str| {
            let text = format!("User-agent: {agent}\nDisallow: /\n");
            Robots::parse_with(text, Options::new().dialect(dialect))
        };
        let preference =
            |robots: &Robots| robots.for_agent("FooBot").usage("/").preference(Use::TrainAi);
        for agent in
            ["*", "ai", "__usage_ai_training", "usage_ai-training", "__usage_ai-training-x"]
        {
            let robots = read(agent);
            assert_eq!(preference(&robots), Unknown, "{agent} in {dialect}");
            assert!(robots.is_allowed(TRAINING_OPT_OUT, "/"), "{agent} in {dialect}");
        }
        assert_eq!(preference(&read(TRAINING_OPT_OUT)), Disallow, "{dialect}");
    }
}

#[test]
fn a_diff_shows_it_as_a_change_of_usage() {
    let (old, new) = (parse(GROUP), parse(&format!("{GROUP} | Allow: /*.pdf$")));
    let changes = Diff::between(&old.for_agent("FooBot"), &new.for_agent("FooBot")).changes;
    let [change] = &changes[..] else { panic!("{changes:?}") };
    assert!(matches!(
        change.effect,
        Effect::Usage { kind: Use::TrainAi, old: Disallow, new: Allow, .. }
    ));
    assert_eq!((&*change.pattern, change.old_line, change.new_line), ("/*.pdf$", Some(2), Some(4)));
}

#[test]
fn a_diff_of_the_group_itself_is_of_usage_and_not_of_access() {
    let (old, new) = (parse(GROUP), parse("User-agent: * | Disallow: /"));
    let changes =
        Diff::between(&old.for_agent(TRAINING_OPT_OUT), &new.for_agent(TRAINING_OPT_OUT)).changes;
    assert_eq!(Vec::from_iter(changes.iter().map(|change| &change.pattern)), ["/", "/press/"]);
    assert!(changes.iter().all(|it| matches!(it.effect, Effect::Usage { new: Unknown, .. })));
}

#[test]
fn agentmap_and_schemamap_are_known_keys_of_the_whole_file() {
    let robots = parse("User-agent: * | agentmap: https://a.test/a | Schemamap: https://a.test/s");
    let records = Vec::from_iter(robots.records().map(|record| (record.key(), record.is_global())));
    assert_eq!(records, [(Key::Agentmap, true), (Key::Schemamap, true)]);
}
