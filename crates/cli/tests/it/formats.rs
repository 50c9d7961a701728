//! The four forms of a check's output.

use serde_json::{Value, json};

use crate::harness::*;

fn render(files: &[(&str, &str)], flags: &[&str]) -> Run {
    run_in(folder(files).path(), &[&["check", files[0].0], flags].concat(), b"")
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn json_has_the_keys_of_the_contract() {
    let report = check(&[&with_links(&["/gone.md"]).start()], &[]).json();
    assert_eq!(
        keys(&report),
        [
            "findings",
            "robots",
            "llms",
            "more_llms",
            "links",
            "stances",
            "uses",
            "twins_compared",
            "sampled",
            "in_baseline"
        ]
    );
    assert_eq!(
        keys(&report["findings"][0]),
        ["rule", "severity", "url", "path", "line", "message", "help", "link"]
    );
    assert_eq!(
        keys(&report["llms"]),
        ["state", "reason", "status", "error", "final_url", "kind", "url", "path"]
    );
    assert_eq!(report["stances"]["GPTBot"], json!({ "access": "partial", "named": false }));
}

#[test]
fn text_annotates_the_source_and_folds_repeats() {
    let robots = format!("User-agent: *\n{}", "Disalow: /a\n".repeat(20));
    let expected = "\
warning[robots-syntax]: `Disalow` is a misspelling that only some crawlers forgive
 --> robots.txt:2:1
  |
2 | Disalow: /a
  | ^^^^^^^^^^^
  |
  = help: write `Disallow`
  = also: on lines 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 and 7 more

robots.txt  present  robots.txt  1 group, 20 rules, 0 sitemaps
";
    let text = render(&[("robots.txt", &robots)], &[]).stdout;
    assert!(
        text.starts_with(expected) && text.contains("0 errors, 20 warnings, 0 notes"),
        "{text}"
    );
    assert!(render(&[("robots.txt", &robots)], &["--verbose"]).stdout.contains("20 and 21\n"));
}

#[test]
fn sarif_places_each_result_and_describes_its_rule() {
    let log =
        render(&[("my robots.txt", "User-agent: *\nDisalow: /a")], &["--format=sarif"]).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!((&log["version"], &result["level"]), (&json!("2.1.0"), &json!("warning")));
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "robots-syntax"
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "my%20robots.txt" }, "region": { "startLine": 2 } })
    );
}

#[test]
fn sarif_of_a_live_site_is_relative_and_its_fingerprints_survive_new_lines() {
    let results = |above: &str| {
        let llms = format!(
            "# Acme\n\n{above}## Docs\n- [🍵](/old.md)\n- [Dead](/dead.md)\n- [Dead](/dead.md)\n"
        );
        let site =
            with_llms(&llms).at("/old.md", gatepost_testweb::Reply::redirect(301, "/a.md")).start();
        run_against(&[&site], &["check", &site.url("/"), "--format=sarif"]).json()["runs"][0]["results"]
            .as_array()
            .unwrap()
            .clone()
    };
    let (before, after) = (results(""), results("More words.\n\n"));
    let fingerprints = |results: &[serde_json::Value]| {
        let each = results.iter().map(|it| {
            it["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned()
        });
        std::collections::BTreeSet::from_iter(each)
    };
    assert_eq!(
        (fingerprints(&before), before.len()),
        (fingerprints(&after), fingerprints(&before).len())
    );
    for result in &before {
        let uri =
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap();
        assert!(
            uri.starts_with("site.test/")
                && result["message"]["text"].as_str().unwrap().starts_with("http://site.test/")
        );
    }
    let fixed = before.iter().find(|it| it["fixes"].is_array()).unwrap();
    assert_eq!(
        fixed["fixes"][0]["artifactChanges"][0]["replacements"][0],
        json!({"deletedRegion": {"startLine": 4, "startColumn": 8, "endColumn": 15}, "insertedContent": {"text": "/a.md"}})
    );
}

#[test]
fn a_sites_text_stays_text() {
    let hostile = "User-agent: *\nDisallow: x\u{1b}[2J%0A::error::\u{202e}\u{85}\nDisallow: /a\nDisallow: /b\nDisallow: /c\n";
    for format in ["--format=text", "--format=github"] {
        let output = render(&[("a,b.txt", hostile)], &[format]).stdout;
        assert!(
            output.contains("[2J") && !output.contains(['\u{1b}', '\u{202e}', '\u{85}']),
            "{output}"
        );
    }
    let command = render(&[("a,b.txt", hostile)], &["--format=github"]).stdout;
    assert!(
        command.starts_with("::warning file=a%2Cb.txt,line=2,") && command.contains("%250A::error"),
        "{command}"
    );
}

#[test]
fn the_rule_reference_is_up_to_date() {
    let stored = std::fs::read_to_string(project().join("docs/rules.md")).unwrap();
    assert!(
        stored == run(&["explain", "--markdown"]).stdout,
        "run: cargo run -- explain --markdown > docs/rules.md"
    );
}

#[test]
fn columns_line_up_when_a_cell_has_wide_characters() {
    let llms =
        "# A\n\n## B\n- [日本語](/a.md)\n- [abcdef](/b.md)\n- [e\u{301}](/c.md)\n".as_bytes();
    let table = run_in(&project(), &["llms", "parse", "-"], llms).succeeded().stdout;
    assert!(
        table.ends_with("日本語  /a.md\n    5  abcdef  /b.md\n    6  e\u{301}       /c.md\n"),
        "{table}"
    );
}

#[test]
fn html_and_markdown_reports_keep_a_sites_text_as_text() {
    let site = folder(&[("robots.txt", "User-agent: *\nDisallow: `<script>|[a](b)`\n")]);
    let report =
        |format| run_in(site.path(), &["check", ".", "--format", format], b"").succeeded().stdout;
    let (html, markdown) = (report("html"), report("markdown"));
    assert!(
        html.contains("robots-syntax: 1 warning")
            && html.contains("&lt;script&gt;")
            && !html.contains("<script")
    );
    let events =
        Vec::from_iter(gatepost_page::markdown_parser(&markdown).map(|event| format!("{event:?}")));
    assert!(markdown.contains(r"\<script>\|\[a\]"), "{markdown}");
    assert!(
        !events.iter().any(|it| it.contains("Html(") || it.starts_with("Start(Link")),
        "{markdown}"
    );
}
