//! The worked examples of the AI Preferences drafts and of Content Signals.

use gatepost_robots::{Preference, Robots, Usage, UsageProblem, Use};

use crate::file;

/// train-ai, ai-use and search, each as `y`, `n` or `?`.
fn brief(usage: &Usage) -> String {
    let letter = |&kind| match usage.preference(kind) {
        Preference::Allow => 'y',
        Preference::Disallow => 'n',
        Preference::Unknown => '?',
    };
    Use::ALL.iter().map(letter).collect()
}

fn header(name: &str, value: &str) -> Usage {
    let mut usage = Usage::default();
    usage.add_headers([("Content-Type", "text/html"), (name, value)]);
    usage
}

fn at(lines: &str, agent: &str, url: &str) -> Usage {
    Robots::parse(file(lines)).for_agent(agent).usage(url)
}

#[test]
fn content_usage_is_a_structured_dictionary_in_a_header_and_in_robots_txt() {
    use UsageProblem::*;
    let table = [
        ("train-ai=n", "n??", vec![]),
        ("train-ai=y, search=n", "y?n", vec![]),
        ("search=y,train-ai=n , ai-use=y", "nyy", vec![]),
        (
            r#"train-ai=y, train-ai, search=n, search="n""#,
            "???",
            vec![InvalidValue(Use::TrainAi), InvalidValue(Use::Search)],
        ),
        ("train-ai;allow=n, train-ai=y", "y??", vec![]),
        (r#"train-ai;has;parameters="?";"#, "???", vec![Malformed]),
        ("train-ai=no", "???", vec![InvalidValue(Use::TrainAi)]),
        ("train-ai=N", "???", vec![InvalidValue(Use::TrainAi)]),
        ("train-ai=n; search=y", "n??", vec![AfterSemicolon(Use::Search)]),
        ("search=y, Train-AI=n", "???", vec![Malformed]),
        ("train-ai = n", "???", vec![Malformed]),
        ("train-ai=n,", "???", vec![Malformed]),
        ("train-ai=n search=y", "???", vec![Malformed]),
        ("train-ai=n, train-ai=y", "y??", vec![Overridden(Use::TrainAi)]),
        (
            "ai=n, bots=y, ai-output=n",
            "???",
            ["ai", "bots", "ai-output"].map(|label| RetiredLabel(label.into())).into(),
        ),
        (
            "ai-train=n, new=y, search=y",
            "??y",
            vec![ForeignLabel(Use::TrainAi), UnknownLabel("new".into())],
        ),
    ];
    for (text, expected, problems) in table {
        for usage in [
            header("content-usage", text),
            at(&format!("User-agent: * | Content-Usage: {text} # why"), "A", "/"),
        ] {
            assert_eq!(
                (brief(&usage).as_str(), &usage.statements()[0].problems),
                (expected, &problems),
                "{text}"
            );
            assert_eq!(usage.statements()[0].text, text);
        }
    }
    assert_eq!(at("User-agent: * | Content-Usage:", "A", "/").statements()[0].problems, []);
}

#[test]
fn repeated_header_lines_are_one_dictionary() {
    let mut usage = Usage::default();
    usage.add_headers([("Content-Usage", "train-ai=n, search=n"), ("content-usage", "train-ai=y")]);
    assert_eq!(brief(&usage), "y?n");
}

#[test]
fn the_attachment_drafts_example() {
    let lines = "User-Agent: * | Allow: / | Disallow: /never/ | Content-Usage: train-ai=n | Content-Usage: /ai-ok/ train-ai=y \
                 | | User-Agent: ExampleBot | Allow: / | Content-Usage: train-ai=y";
    let answers =
        |agent| ["/test", "/never/test", "/ai-ok/test"].map(|url| brief(&at(lines, agent, url)));
    assert_eq!(answers("OtherBot"), ["n??", "???", "y??"]);
    assert_eq!(answers("ExampleBot"), ["y??"; 3]);
}

#[test]
fn the_longest_path_applies_wholly_in_any_order() {
    let lines = "User-agent: * | Content-Usage: /*.jpeg$\tai-use=n | Content-Usage: /ü search=y | Content-Usage: train-ai=n";
    assert_eq!(
        ["/a", "/%c3%bc", "/ü/a.jpeg"].map(|url| brief(&at(lines, "A", url))),
        ["n??", "??y", "?n?"]
    );
}

#[test]
fn identical_paths_are_parsed_apart_and_then_combined() {
    let usage = at(
        "User-agent: * | Content-Usage: /a train-ai=y, search=y | Content-Usage: /a train-ai=n | Content-Usage: /a ,",
        "A",
        "/a",
    );
    assert_eq!(brief(&usage), "n?y");
    assert_eq!(
        [Use::TrainAi, Use::Search, Use::AiUse]
            .map(|kind| usage.source(kind).and_then(|statement| statement.line)),
        [Some(3), Some(2), None]
    );
}

#[test]
fn any_no_wins_between_robots_txt_and_headers() {
    for (in_file, in_header, source) in
        [("y", "n", "the Content-Usage header"), ("n", "y", "Content-Usage on line 2")]
    {
        let mut usage = at(&format!("User-agent: * | Content-Usage: train-ai={in_file}"), "A", "/");
        usage.add_headers([("Content-Usage", format!("train-ai={in_header}").as_str())]);
        assert_eq!(
            (brief(&usage), usage.source(Use::TrainAi).unwrap().to_string()),
            ("n??".into(), source.into())
        );
    }
}

#[test]
fn content_signal_maps_onto_the_same_labels() {
    let lines = "User-agent: * | content-signal: search=yes, ai-train=no | Content-Signal: /blog/ ai-train=no, search=yes, ai-input=no";
    assert_eq!(["/", "/blog/a"].map(|url| brief(&at(lines, "A", url))), ["n?y", "nny"]);
    assert_eq!(brief(&header("Content-Signal", "ai-train=yes, search=yes, ai-input=yes")), "yyy");
    assert_eq!(brief(&header("Content-Signal", "Search = Yes; ai-train=yes ai-train=no")), "n?y");
    assert_eq!(
        header("Content-Signal", "ai-train=n").statements()[0].problems,
        [UsageProblem::InvalidValue(Use::TrainAi)]
    );
}

#[test]
fn cloudflares_managed_block_joins_the_owners_own_group() {
    let lines = "# BEGIN Cloudflare Managed content | User-agent: * | Content-Signal: search=yes, ai-train=no, use=reference | Allow: / \
                 | # END Cloudflare Managed Content | User-agent: * | Content-Usage: /open/ train-ai=y, ai-use=y";
    let usage = at(lines, "A", "/open/a");
    assert_eq!(brief(&usage), "nyy");
    assert!(usage.statements().iter().all(|statement| statement.problems.is_empty()));
}
