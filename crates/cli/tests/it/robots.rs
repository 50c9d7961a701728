//! Dialects, usage preferences, `robots show` and `robots diff`.

use gatepost_testweb::Reply;
use serde_json::json;

use crate::harness::*;

fn robots(file: &str, args: &[&str]) -> Run {
    run_in(
        &project(),
        &[&["robots", args[0], "-"], &args[1..]].concat(),
        file.replace(" | ", "\n").as_bytes(),
    )
}

#[test]
fn the_dialect_and_the_size_limit_can_be_chosen() {
    let file = "User-agent: AI2Bot | Disallow: /*.gif";
    let code = |flag| robots(file, &["test", "--agent=AI2Bot", "/a.gif", flag]).code;
    assert_eq!(["--dialect=rfc9309", "--dialect=google", "--dialect=1994"].map(code), [1, 0, 0]);

    let long = format!("User-agent: * | #{} | Disallow: /a", "x".repeat(512_000));
    let cut = robots(&long, &["test", "--agent=A", "/a"]);
    assert!(cut.code == 0 && cut.stderr.contains("--max-bytes"));
    assert_eq!(robots(&long, &["test", "--agent=A", "/a", "--max-bytes=600000"]).code, 1);
}

#[test]
fn each_usage_answer_names_its_source() {
    let file = "User-agent: * | Disallow: /x | Content-Signal: search=yes, ai-train=yes";
    let args = ["test", "--agent=A", "--header=Content-Usage: train-ai=n", "/a", "/x"];
    let answers = robots(file, &[&args[..], &["--format=json"]].concat()).json_lines();
    assert_eq!(
        answers[0]["usage"],
        json!({ "train-ai": "disallow", "ai-use": "unknown", "search": "allow" })
    );
    let sources = &answers[0]["usage_sources"];
    assert_eq!(
        json!([sources["train-ai"]["source"], sources["search"]["line"], sources["ai-use"]]),
        json!(["header", 3, null])
    );
    assert_eq!(
        answers[1]["usage"],
        json!({ "train-ai": "unknown", "ai-use": "unknown", "search": "unknown" })
    );
    assert!(robots(file, &args).stdout.contains(
        "train-ai: disallow (the Content-Usage header), search: allow (Content-Signal on line 3)"
    ));
}

#[test]
fn show_gives_groups_records_and_stances() {
    let file = "User-agent: GPTBot/1.2 | Crawl-delay: 2 | Disallow: /* | X-New: 1 | SOM-Endpoint: https://a.test/som";
    let shown = robots(file, &["show", "--format=json"]).json();
    assert_eq!(
        shown["groups"],
        json!([{ "line": 1, "agents": ["GPTBot/1.2"], "rules": [{ "allow": false, "pattern": "/*", "line": 3 }] }])
    );
    assert_eq!(
        shown["records"][1],
        json!({ "name": "X-New", "value": "1", "line": 4, "group": 1 })
    );
    assert_eq!(
        (&shown["som"]["freshness"], &shown["stances"]["GPTBot"]),
        (&json!(86_400), &json!({ "access": "blocked", "named": true }))
    );
    assert!(robots(file, &["show"]).stdout.starts_with(
        "Group\n    1  User-agent: GPTBot/1.2  (token \"GPTBot\")\n    2    Crawl-delay: 2\n"
    ));
}

/// sunilabrahamindia/sunilabraham#27
#[test]
fn diff_shows_what_a_cdn_put_in_front() {
    let source = "User-agent: *\nDisallow: /tmp/\n";
    let files = folder(&[("robots.txt", source)]);
    let site = healthy()
        .at("/robots.txt", Reply::text(format!("User-agent: ClaudeBot\nDisallow: /\n{source}")))
        .start();
    let run =
        run_against(&[&site], &["robots", "diff", files.path().to_str().unwrap(), &site.url("/")]);
    assert_eq!(
        (run.stdout.as_str(), run.code),
        ("ClaudeBot: partial to blocked\n  loses  /  e.g. http://site.test/  new line 2\n", 1)
    );
}

#[test]
fn diff_follows_fallbacks_and_uses_and_ignores_order() {
    let old = "User-agent: Googlebot\nDisallow: /a\nDisallow: /b\nUser-agent: *\nAllow: /\n";
    let files = folder(&[
        ("old", old),
        (
            "same",
            "# tidied\nuser-agent: *\ndisallow:\n\nUser-agent: googlebot\nDisallow: /b\nDisallow: /a # why\n",
        ),
        ("new", &(old.replace("Disallow: /b\n", "") + "Content-Usage: train-ai=n")),
    ]);
    assert_eq!(run_in(files.path(), &["robots", "diff", "old", "same"], b"").code, 0);

    let differences = run_in(files.path(), &["robots", "diff", "old", "new", "--format=json"], b"")
        .json()["differences"]
        .clone();
    let brief = |nth: usize| {
        json!(["change", "use", "url"].map(|key| &differences[nth]["changes"][0][key]))
    };
    assert_eq!(
        [brief(0), brief(1)],
        [json!(["lost", "train-ai", "/"]), json!(["gained", null, "/b"])]
    );
    assert!(differences[0]["agents"].as_array().unwrap().contains(&json!("GPTBot")));
    let followers = "Googlebot-Image Googlebot-News Google-CloudVertexBot Applebot ImagesiftBot Kagibot Googlebot-Video";
    assert_eq!(
        differences[1]["agents"],
        json!(Vec::from_iter(["Googlebot"].into_iter().chain(followers.split(' '))))
    );
}

#[test]
fn a_diff_too_large_for_every_crawler_counts_those_left_out() {
    let lines = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let new = lines(300, |nth| format!("User-agent: bot{nth}\nDisallow: /own{nth}\n"))
        + &lines(300, |nth| format!("User-agent: bot{nth}\n"))
        + &lines(200, |nth| format!("Disallow: /{nth}/{}\n", "*a".repeat(500)));
    let files = folder(&[("old", ""), ("new", &new)]);
    let run = run_in(files.path(), &["robots", "diff", "old", "new", "--format=json"], b"");
    let compared = run.json()["differences"].as_array().unwrap().len();
    assert_eq!((run.code, compared > 0), (1, true));
    assert_eq!(run.json()["uncompared"], 300 - compared);
}

#[test]
fn a_diff_covers_the_first_word_of_a_name() {
    let old = "User-agent: Foo Bar\nDisallow: /\n";
    let files = folder(&[("old", old), ("new", &format!("{old}User-agent: Foo Baz\nAllow: /x"))]);
    let run = run_in(files.path(), &["robots", "diff", "old", "new", "--format=json"], b"");
    assert_eq!(run.json()["differences"][0]["agents"], json!(["Foo"]));
}

#[test]
fn a_rule_is_shown_as_written_and_a_header_that_says_nothing_is_named() {
    let args = ["robots", "test", "-", "--agent=A", "/~u", "--header=Content-Usage: search=n,"];
    let run = run_in(&project(), &args, b"User-agent: *\nDisallow: /%7Eu");
    assert_eq!(run.stdout, "disallowed  /~u  (line 2: Disallow: /%7Eu, compared as /~u)\n");
    assert!(run.stderr.contains("search=n,"), "{}", run.stderr);
}
