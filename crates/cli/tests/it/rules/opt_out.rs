//! The rules about the shared training opt-out, and `check`'s answers about each use.

use super::*;

const GOOGLE: &str = "User-agent: Google-Extended | Disallow: /";
const OPT_OUT: &str = "User-agent: __usage_ai-training";

#[test]
fn training_opt_out_syntax() {
    for token in
        ["__usage_ai_training", "usage_ai-training", "__usage-ai-training", "__usage_train-ai"]
    {
        let lines =
            format!("User-agent: {token} | Disallow: /paid | User-agent: * | Disallow: /cart");
        expect(with_robots(&lines), &["warning training-opt-out-syntax:1"]);
    }
    for between in ["", "Content-Signal: search=yes", "# and"] {
        let lines = format!("User-agent: * | {between} | {OPT_OUT} | Disallow: /");
        let run = expect(
            with_robots(&lines),
            &["warning training-opt-out-syntax:3", "note link-disallowed:4"],
        );
        assert!(run.text(0, "message").contains("closes the site to every crawler"));
    }
    expect(
        with_robots(&format!(
            "{OPT_OUT} | Disallow: / | Crawl-delay: 5 | Content-Signal: ai-train=no | {GOOGLE}"
        )),
        &["warning training-opt-out-syntax:3", "warning training-opt-out-syntax:4"],
    );
    expect(
        with_robots(&format!("{GOOGLE} | {OPT_OUT} |  | User-agent: ABot | Disallow: /")),
        &["warning training-opt-out-syntax:3"],
    );
    expect(with_robots(&format!("{OPT_OUT} | Disallow:")), &["warning training-opt-out-syntax:1"]);
    expect(
        with_robots("User-agent: __usage_search | Disallow: /"),
        &["note training-opt-out-syntax:1"],
    );
}

#[test]
fn the_opt_out_is_exempt_from_the_rules_about_crawlers() {
    let maps = "Agentmap: https://site.test/agents.json | Schemamap: https://site.test/schema.xml";
    for group in ["Disallow: /paid", " | Disallow: /a b", "User-agent: ABot | Disallow: /"] {
        expect(
            with_robots(&format!(
                "User-agent: * | Disallow: /cart | {GOOGLE} | {OPT_OUT} | {group} | {maps}"
            )),
            &[],
        );
    }
}

#[test]
fn training_opt_out_missing() {
    expect(with_robots(GOOGLE), &["note training-opt-out-missing:1"]);
    expect(with_robots("User-agent: GPTBot | Disallow: /paid"), &[]);
}

#[test]
fn training_opt_out_grounding() {
    expect(
        with_robots(&format!("{OPT_OUT} | Disallow: /")),
        &["note training-opt-out-grounding:1"],
    );
    expect(
        with_robots(&format!("{OPT_OUT} | Disallow: / | User-agent: Google-Extended | Allow: /")),
        &[],
    );
}

#[test]
fn a_conflict_with_another_signal_is_reported() {
    let lines = format!(
        "User-agent: * | Allow: / | Content-Signal: ai-train=yes | {GOOGLE} | {OPT_OUT} | Disallow: /"
    );
    expect(with_robots(&lines), &["warning usage-conflict:7"]);
}

/// Each use's answer, with a `!` where its signals disagree.
fn answers(site: SiteBuilder) -> String {
    let report = check(&[&site.start()], &[]).json();
    let answers = report["uses"].as_array().unwrap().iter().map(|it| {
        format!("{}{}", it["answer"].as_str().unwrap(), if it["agree"] == true { "" } else { "!" })
    });
    Vec::from_iter(answers).join(" ")
}

#[test]
fn the_summary_answers_for_training_ai_answers_and_search() {
    let open = "User-agent: * | Allow: /";
    for (lines, expected) in [
        (open.to_owned(), "unstated unstated unstated"),
        ("User-agent: * | Disallow: /".to_owned(), "no no no"),
        ("User-agent: * | Disallow: / | Allow: /blog/".to_owned(), "partly partly partly"),
        (GOOGLE.to_owned(), "partly unstated unstated"),
        ("User-agent: * | Disallow: /a".to_owned(), "unstated unstated unstated"),
        ("User-agent: GPTBot | Disallow: /articles/".to_owned(), "partly unstated unstated"),
        (format!("{OPT_OUT} | Disallow: / | Allow: /$"), "partly unstated unstated"),
        (format!("{OPT_OUT} | Disallow: /$"), "partly unstated unstated"),
        (
            format!(
                "User-agent: * | Disallow: /p | Content-Usage: train-ai=y | {OPT_OUT} | Disallow: /p"
            ),
            "partly! unstated unstated",
        ),
        (
            format!(
                "{open} | Content-Usage: train-ai=y | Content-Usage: /a train-ai=n | {OPT_OUT} | Allow: /a | Disallow: /"
            ),
            "no! unstated unstated",
        ),
        (format!("{OPT_OUT} | Disallow: /"), "no unstated unstated"),
        (format!("{OPT_OUT} | Disallow: /paid"), "partly unstated unstated"),
        (format!("{OPT_OUT} | Disallow: / | Allow: /press"), "partly unstated unstated"),
        (
            format!("{open} | Content-Signal: ai-train=no, search=yes | {OPT_OUT} | Disallow: /"),
            "no unstated yes",
        ),
        (
            format!("{open} | Content-Usage: train-ai=y, ai-use=n | {OPT_OUT} | Disallow: /"),
            "no! no unstated",
        ),
        (
            format!("{open} | Content-Signal: search=yes | {open} | Content-Signal: search=no"),
            "unstated unstated no!",
        ),
        (format!("{open} | Content-Usage: train-ai=y | {GOOGLE}"), "partly! unstated unstated"),
    ] {
        assert_eq!(answers(with_robots(&lines)), expected, "{lines}");
    }
    let home = |head: &str| {
        Reply::typed("text/html", format!("<!doctype html><title>Acme</title>{head}<p>Tea"))
    };
    for (reply, expected) in [
        (home("").header("content-usage", "ai-use=n"), "unstated no unstated"),
        (home("<meta name=robots content='noai, noindex'>"), "no unstated no"),
        (home("<meta name=tdm-reservation content=1>"), "no unstated unstated"),
        (home("<meta name=Bingbot content=ai-training:disallow>"), "partly unstated unstated"),
        (
            home("").header("x-robots-tag", "Bingbot: ai-grounding:disallow"),
            "unstated partly unstated",
        ),
    ] {
        assert_eq!(answers(healthy().at("/", reply)), expected);
    }
    assert_eq!(answers(healthy().at("/robots.txt", Reply::empty(503))), "");

    let site =
        with_robots(&format!("{open} | Content-Signal: ai-train=yes | {OPT_OUT} | Disallow: /"))
            .start();
    let run = run_against(&[&site], &["check", &site.url("/")]);
    run.assert_says(
        "for training? no Content-Signal on line 3 says yes __usage_ai-training on line 5 says no",
    );
    run.assert_says("these disagree");
    assert!(run.stdout.find("in search?").unwrap() < run.stdout.find("By the group of").unwrap());
}
