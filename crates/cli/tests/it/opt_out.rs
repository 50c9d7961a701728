//! The shared training opt-out and Bing's rules, in each command that reads or writes them.

use gatepost_testweb::Reply;
use serde_json::json;

use crate::harness::*;

const OPTED_OUT: &str = "User-agent: *\nDisallow: /cart\n\nUser-agent: __usage_ai-training\nDisallow: /\nAllow: /press/\n";

fn run_line(folder: &tempfile::TempDir, line: &str) -> Run {
    run_in(folder.path(), &Vec::from_iter(line.split(' ')), b"")
}

#[test]
fn robots_test_show_and_diff_give_it_as_a_source_of_train_ai() {
    let work = folder(&[("old.txt", ROBOTS), ("new.txt", OPTED_OUT)]);
    let answer =
        run_line(&work, "robots test new.txt --agent=GPTBot /a --format=json").succeeded().json();
    assert_eq!(answer["usage"]["train-ai"], "disallow");
    assert_eq!(
        answer["usage_sources"]["train-ai"],
        json!({"source": "robots.txt", "field": "__usage_ai-training", "line": 5, "path": "/", "text": "Disallow: /"})
    );
    run_line(&work, "robots show new.txt")
        .assert_says("train-ai: disallow (__usage_ai-training on line 5)");
    let shown = run_line(&work, "robots show new.txt --format=json").json();
    assert!(
        shown["stances"]["__usage_ai-training"].is_null() && shown["stances"]["GPTBot"].is_object()
    );

    let diff = run_line(&work, "robots diff old.txt new.txt");
    diff.assert_says("loses train-ai at / (unknown to disallow)");
    assert!(!diff.stdout.contains("__usage"), "{}", diff.stdout);

    // Its removal shows even where no crawler's answer changes.
    for rest in
        ["User-agent: *\nDisallow: /", "User-agent: *\nAllow: /\nContent-Signal: ai-train=no"]
    {
        let work = folder(&[("old.txt", &format!("{rest}{GROUP}")), ("new.txt", rest)]);
        run_line(&work, "robots diff old.txt new.txt")
            .assert_says("__usage_ai-training gains train-ai at / (disallow to unknown)");
    }
}

#[test]
fn fetch_refuses_an_opted_out_page_for_training_alone() {
    let site = with_robots(OPTED_OUT).at("/press/a.md", page()).start();
    let fetch = |path: &str, flag: &str| as_agent(&site, &["fetch", &site.url(path), flag]);
    let refused = fetch("/a.md", "--purpose=train-ai");
    assert_eq!(refused.code, 1);
    assert!(
        refused.stderr.contains("`__usage_ai-training: Disallow: /` on line 5"),
        "{}",
        refused.stderr
    );
    assert!(!site.requests().iter().any(|request| request.contains("/a.md")));
    fetch("/press/a.md", "--purpose=train-ai").succeeded();
    fetch("/a.md", "--purpose=ai-use").succeeded();
    // A client cannot escape the rules for `*` by taking the token as its name.
    assert!(fetch("/cart", "--user-agent=__usage_x").stderr.contains("Disallow: /cart"));
}

#[test]
fn fetch_obeys_bings_rules_where_they_are_for_its_agent() {
    let html = "<!doctype html><title>Tea</title><meta name=Bingbot content='ai-training:disallow'><p>Brew it.";
    let site = healthy()
        .at(
            "/tea",
            Reply::typed("text/html", html).header("x-robots-tag", "ai-grounding:disallowextended"),
        )
        .start();
    for (agent, purpose, code) in [
        ("bingbot", "train-ai", 1),
        ("TeaBot", "train-ai", 0),
        ("TeaBot", "ai-use", 1),
        ("bingbot", "search", 0),
    ] {
        let run =
            as_agent(&site, &["fetch", &site.url("/tea"), "--agent", agent, "--purpose", purpose]);
        assert_eq!(run.code, code, "{agent} for {purpose}: {}", run.stderr);
    }
}

/// The robots.txt that `generate` writes from the folder's policy.
fn generated(work: &tempfile::TempDir) -> String {
    run_line(work, "generate site --base-url=https://site.test").succeeded();
    std::fs::read_to_string(work.path().join("site/robots.txt")).unwrap()
}

const PAGE: (&str, &str) = ("site/index.html", "<title>Tea</title><h1>Tea</h1><p>Brew it.");
const GROUP: &str = "\n\nUser-agent: __usage_ai-training\nDisallow: /\n";

#[test]
fn the_presets_that_block_training_write_it_beside_the_operators_tokens() {
    for (preset, opts_out) in [("no-training", true), ("no-ai", true), ("open", false)] {
        let work = folder(&[PAGE]);
        run_line(&work, &format!("init --preset={preset}")).succeeded();
        let robots = generated(&work);
        assert_eq!(
            (robots.ends_with(GROUP), robots.contains("User-agent: GPTBot")),
            (opts_out, true)
        );
        run_line(&work, "check site --deny=warnings").succeeded();
    }
}

#[test]
fn a_policy_that_lists_it_as_an_exception_still_opts_out_and_refuses_nobody() {
    let work = folder(&[
        PAGE,
        ("gatepost.toml", "[policy]\nenforce = true\nexceptions.__usage_ai-training = 'block'"),
    ]);
    assert!(generated(&work).ends_with(GROUP));
    assert!(!run_line(&work, "edge nginx").stdout.contains("403"));
}

#[test]
fn init_reads_it_and_says_when_the_policy_widens_it() {
    let whole = OPTED_OUT.replace("Allow: /press/\n", "");
    let closed = whole.replace("/cart", "/");
    let part = OPTED_OUT.replace("Disallow: /\n", "Disallow: /paid\n");
    for (robots, is_widened) in
        [(&*whole, false), (&closed, false), (OPTED_OUT, true), (&part, true)]
    {
        let work = folder(&[PAGE, ("old.txt", robots)]);
        let init = run_line(&work, "init --from=old.txt").succeeded();
        assert_eq!(
            init.stderr.contains("opts the whole site out"),
            is_widened,
            "{robots}{}",
            init.stderr
        );
        assert!(!init.stderr.contains("differs for"), "{}", init.stderr);
        let policy = std::fs::read_to_string(work.path().join("gatepost.toml")).unwrap();
        assert!(
            policy.contains("\ntrain-ai = \"disallow\"") && !policy.contains("\n__usage"),
            "{policy}"
        );
    }
}

#[test]
fn init_turns_no_partial_preference_into_a_yes_and_names_what_it_gives_away() {
    for (lines, key, warning) in [
        (
            "Content-Signal: ai-train=yes\nContent-Signal: /paid/ ai-train=no",
            "\ntrain-ai = \"disallow\"",
            "whole site out",
        ),
        (
            "Content-Signal: search=yes\nContent-Signal: /paid/ search=no",
            "[policy.usage]\n# train-ai = \"allow\"\n# ai-use = \"allow\"\n# search",
            "more than this file: search at /paid/",
        ),
        ("User-agent: __usage_ai-training\nAllow: /$", "# train-ai", "differs for"),
        ("User-agent: ABot\nDisallow: /paid/", "# closed", "more than this file: access to /paid/"),
        ("License: https://a.test/rsl.xml", "# closed", "no License"),
    ] {
        let work = folder(&[("old.txt", &format!("User-agent: *\nAllow: /\n{lines}"))]);
        let said = run_line(&work, "init --from=old.txt").succeeded().stderr;
        let policy = std::fs::read_to_string(work.path().join("gatepost.toml")).unwrap();
        assert!(policy.contains(key) && said.contains(warning), "{lines}\n{said}{policy}");
    }
}

#[test]
fn logs_charges_no_crawler_for_what_its_fallback_may_fetch() {
    let robots =
        "User-agent: *\nDisallow: /\nUser-agent: Googlebot\nUser-agent: Yandex\nDisallow: /cart\n";
    let line = |path: &str, agent: &str| {
        format!(
            "127.0.0.9 - - [01/Dec/2026:08:00:02 +0000] \"GET {path} HTTP/1.1\" 200 1 \"-\" \"{agent}\"\n"
        )
    };
    let log = ["Googlebot-Image/1.0", "Mozilla/5.0 (compatible; YandexBot/3.0)"]
        .map(|agent| line("/a", agent) + &line("/cart", agent))
        .concat();
    let work = folder(&[("robots.txt", robots), ("access.log", &log)]);
    let report = run_line(&work, "logs access.log --robots=robots.txt --format=json").json();
    let crawlers = report["crawlers"].as_array().unwrap();
    assert_eq!(Vec::from_iter(crawlers.iter().map(|it| &it["violations"])), [1, 1], "{report}");
}

#[test]
fn gemini_notebook_is_verified_by_googles_own_addresses_and_not_its_customers() {
    let line = |address: &str| {
        format!(
            "{address} - - [01/Dec/2026:08:00:02 +0000] \"GET / HTTP/1.1\" 200 1 \"-\" \"Google-GeminiNotebook\"\n"
        )
    };
    let work = folder(&[
        (
            "ranges/google-user-triggered-fetchers.json",
            r#"{"prefixes": [{"ipv4Prefix": "192.0.2.0/24"}]}"#,
        ),
        (
            "ranges/google-user-triggered-fetchers-google.json",
            r#"{"prefixes": [{"ipv4Prefix": "198.51.100.0/24"}]}"#,
        ),
        ("access.log", &["192.0.2.1", "198.51.100.1", "198.51.100.2"].map(line).concat()),
    ]);
    let report = run_line(&work, "logs access.log --ranges=ranges --format=json").json();
    assert_eq!(report["crawlers"][0]["verified"], 2, "{report}");
}
