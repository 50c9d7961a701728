//! What status, headers, redirects and the control request add.

use gatepost_evidence::{Cause, Exchange, Failure, FileKind, Headers, Hop, Probe, Response};
use gatepost_robots::Options;
use url::Url;

const INDEX: &str = "# Acme\n\n> Tools.\n\n## Docs\n- [Start](/start.md)\n";

fn url(path: &str) -> Url {
    Url::parse("https://a.test").unwrap().join(path).unwrap()
}

fn answer(path: &str, status: u16, headers: &[(&str, &str)], body: &str) -> Exchange {
    let response =
        Response::new(url(path), status, Headers::from_iter(headers.iter().copied()), body.into());
    Exchange::answered(Probe::request(url(path)), response)
}

fn redirected(from: &str, hops: usize, end: Exchange) -> Exchange {
    let hop = Hop { url: url(from), status: 301, target: Some(end.final_url().clone()) };
    Exchange { request: Probe::request(url(from)), hops: vec![hop; hops], ..end }
}

fn failing(cause: Cause, exchange: Exchange) -> Exchange {
    Exchange { failure: Some(Failure::new(cause, "")), ..exchange }
}

fn verdict(file: Exchange, control: Option<Exchange>) -> String {
    let verdict = Probe { kind: FileKind::Llms, file, control }.verdict();
    format!("{} {}", verdict.state, verdict.reason)
}

#[test]
fn a_status_outranks_the_body() {
    let table = [
        (200, "present ok"),
        (404, "absent not-found"),
        (410, "absent not-found"),
        (401, "blocked unauthorized"),
        (402, "blocked payment-required"),
        (403, "blocked forbidden"),
        (429, "blocked rate-limited"),
        (451, "blocked legal"),
        (400, "error status"),
        (304, "error status"),
        (503, "error server-error"),
    ];
    for (status, expected) in table {
        assert_eq!(
            verdict(answer("/llms.txt", status, &[("content-type", "text/html")], INDEX), None),
            expected
        );
    }
}

#[test]
fn a_challenge_blocks_at_any_status() {
    for status in [200, 202, 404, 405, 503] {
        assert_eq!(
            verdict(answer("/llms.txt", status, &[("x-amzn-waf-action", "challenge")], ""), None),
            "blocked challenge"
        );
    }
}

#[test]
fn a_failure_is_never_a_definite_answer() {
    let unanswered =
        |cause| Exchange::refused(Probe::request(url("/llms.txt")), Failure::new(cause, ""));
    assert_eq!(verdict(unanswered(Cause::DnsTimeout), None), "unreachable dns-timeout");
    assert_eq!(verdict(unanswered(Cause::Disallowed), None), "skipped disallowed");
    assert_eq!(
        verdict(failing(Cause::Guard, answer("/llms.txt", 301, &[], "")), None),
        "error guard"
    );
    assert_eq!(
        verdict(failing(Cause::Truncated, answer("/llms.txt", 200, &[], INDEX)), None),
        "error truncated"
    );
}

#[test]
fn the_control_request_exposes_a_catch_all() {
    let page = |path: &str, id: u32| {
        answer(path, 200, &[], &format!("# Acme\n\n> You asked for {path}, request a{id}f."))
    };
    assert_eq!(verdict(page("/llms.txt", 1), Some(page("/qzjxw.txt", 2))), "absent catch-all");

    let file = || answer("/llms.txt", 200, &[], INDEX);
    assert_eq!(verdict(file(), Some(page("/qzjxw.txt", 2))), "present ok");
    assert_eq!(verdict(file(), Some(answer("/qzjxw.txt", 404, &[], INDEX))), "present ok");
    assert_eq!(verdict(file(), Some(redirected("/qzjxw.txt", 1, file()))), "present ok");
}

#[test]
fn a_redirect_must_end_at_something_like_the_file() {
    let ending_at = |path| verdict(redirected("/llms.txt", 1, answer(path, 200, &[], INDEX)), None);
    assert_eq!(["/en/home", "//fullmoon.test/"].map(ending_at), ["absent redirected"; 2]);
    assert_eq!(ending_at("//docs-llms.a.test/"), "present ok");
    assert_eq!(["/docs/llms.txt", "/agents.md", "/api/llms"].map(ending_at), ["present ok"; 3]);
}

#[test]
fn a_token_count_marks_a_conversion_only_beside_front_matter() {
    let counted =
        |body: &str| verdict(answer("/llms.txt", 200, &[("x-markdown-tokens", "9")], body), None);
    assert_eq!(counted(INDEX), "present ok");
    assert_eq!(counted(&format!("---\ntitle: Acme\n---\n{INDEX}")), "absent converted");
}

#[test]
fn the_crawl_policy_follows_the_fetch_and_not_the_verdict() {
    let allows = |file| {
        let policy = Probe::new(FileKind::Robots, file).crawl_policy(Options::new());
        [policy.is_allowed("A", "/x"), policy.is_allowed("A", "/y")]
    };
    let file =
        |status| answer("/robots.txt", status, &[], "<html><pre>\nUser-agent: *\nDisallow: /x\n");
    assert_eq!(allows(redirected("/robots.txt", 5, file(200))), [false, true]);
    assert_eq!(allows(redirected("/robots.txt", 6, file(200))), [true, true]);
    assert_eq!(allows(file(403)), [true, true]);
    assert_eq!(allows(failing(Cause::RedirectLoop, file(301))), [true, true]);
    assert_eq!(allows(failing(Cause::DnsTimeout, file(301))), [false, false]);
    assert_eq!(allows(failing(Cause::Truncated, file(200))), [false, false]);
}

#[test]
fn a_trimmed_body_never_becomes_present() {
    let trimmed = |body: &str| {
        let mut file = answer("/llms.txt", 200, &[], body);
        file.response.as_mut().unwrap().trim(30);
        verdict(file, None)
    };
    assert_eq!(trimmed(INDEX), "error trimmed");
    assert_eq!(trimmed("<!doctype html><title>Acme</title><p>Welcome"), "absent html");
}

#[test]
fn llms_full_txt_may_be_made_of_converted_pages() {
    let pages = "# Acme\n\n[Skip to content](#main)\n\nWelcome.\n";
    let verdict = |kind, control| {
        Probe { kind, file: answer("/llms-full.txt", 200, &[], pages), control }
            .verdict()
            .reason
            .name()
    };
    assert_eq!(
        [verdict(FileKind::Llms, None), verdict(FileKind::LlmsFull, None)],
        ["converted", "ok"]
    );
    assert_eq!(verdict(FileKind::LlmsFull, Some(answer("/x.txt", 200, &[], pages))), "catch-all");
}
