//! Ranges, reverse DNS, and `gatepost crawlers`.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use gatepost_testweb::{Dns, Name};

use super::*;

const OUTCOMES: &str = "token verified spoofed no_method not_checked";

fn from(requests: &[(&str, &str)]) -> String {
    requests.iter().map(|(client, agent)| line(client, 1, "/cart", 200, "-", agent)).collect()
}

#[test]
fn ranges_give_four_outcomes_and_accuse_no_proxy() {
    let ranges = folder(&[
        (
            "gptbot.json",
            r#"{"prefixes": [{"ipv4Prefix": "192.0.2.0/25"}, {"ipv6Prefix": "2001:db8::/48"}]}"#,
        ),
        ("anthropic-bots.txt", "192.0.2.0/25"),
    ]);
    let flag = format!("--ranges={}", ranges.path().display());
    let log = from(&[
        ("192.0.2.1", "GPTBot"),
        ("2001:db8::1", "GPTBot"),
        ("192.0.2.200", "GPTBot"),
        ("10.0.0.1", "GPTBot"),
        ("192.0.2.200", "Claude-User"),
        ("192.0.2.200", "Claude-User (claude-code/2.1)"),
        ("192.0.2.1", "PerplexityBot"),
        ("192.0.2.1", "Bytespider"),
    ]);
    let checked = report(&log, &[&flag, "--robots=robots.txt"]);
    assert_eq!(
        rows(&checked["crawlers"], OUTCOMES),
        ["GPTBot 2 1 0 1", "Claude-User 0 1 0 1", "PerplexityBot 0 0 0 1", "Bytespider 0 0 1 0"]
    );
    assert_eq!(rows(&checked["crawlers"], "violations spoofed_violations")[0], "4 1");
    assert!(checked["warnings"][0].as_str().unwrap().contains("--real-ip"));
    assert_eq!(rows(&report(&log, &[])["crawlers"], OUTCOMES)[0], "GPTBot 0 0 0 4");

    let relayed = from(&[("10.0.0.1", "GPTBot")]).replace('\n', " \"192.0.2.1, 192.0.2.200\"\n");
    assert_eq!(
        rows(&report(&relayed, &[&flag, "--real-ip=X-Forwarded-For"])["crawlers"], OUTCOMES),
        ["GPTBot 0 1 0 0"]
    );
    assert_eq!(
        rows(&report(&relayed, &[&flag, "--trusted-proxy=192.0.2.200"])["crawlers"], OUTCOMES),
        ["GPTBot 1 0 0 0"]
    );
}

#[test]
fn a_name_counts_only_under_the_operators_domain_and_if_it_leads_back() {
    let (asked, at) = (Arc::new(AtomicUsize::new(0)), |last| {
        Some(Name::Addresses(vec![Ipv4Addr::new(192, 0, 2, last)]))
    });
    let counter = Arc::clone(&asked);
    let dns = Dns::answering(move |name| {
        counter.fetch_add(1, SeqCst);
        match name.trim_end_matches(".2.0.192.in-addr.arpa") {
            "1" | "2" => Some(Name::Pointer("A.Crawl.Acme.test.")),
            "3" => Some(Name::Pointer("notcrawl.acme.test.")),
            "5" => Some(Name::Servfail),
            "a.crawl.acme.test" => at(1),
            "notcrawl.acme.test" => at(3),
            _ => None,
        }
    });
    let registry = folder(&[(
        "more.toml",
        "[[crawler]]\ntoken = 'AcmeBot'\noperator = 'Acme'\npurpose = 'search'\nhostnames = ['crawl.acme.test']",
    )]);
    let flags = [
        &*format!("--dns={}", dns.address),
        &format!("--crawlers={}", registry.path().join("more.toml").display()),
    ]
    .map(str::to_owned);
    let log = from(
        &["192.0.2.1", "192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4", "192.0.2.5"]
            .map(|client| (client, "AcmeBot/1")),
    );
    assert_eq!(
        rows(&report(&log, &[&flags[0], &flags[1]])["crawlers"], OUTCOMES),
        ["AcmeBot 0 0 0 6"]
    );
    assert_eq!(asked.load(SeqCst), 0);
    let checked = report(&log, &[&flags[0], &flags[1], "--verify-dns", "--by-host"]);
    for crawlers in [&checked["crawlers"], &checked["hosts"][0]["crawlers"]] {
        assert_eq!(rows(crawlers, OUTCOMES), ["AcmeBot 2 3 0 1"]);
    }
}

#[test]
fn update_fills_the_folder_and_keeps_a_good_copy_over_junk() {
    // Every built-in source is replaced, so that only names under .test are looked up.
    let known = run(&["crawlers", "--format=json"]).json();
    let entry = |token: &str| {
        format!("[[crawler]]\ntoken = '{token}'\noperator = 'Acme'\npurpose = 'search'\n")
    };
    let others =
        String::from_iter(rows(&known["crawlers"], "token").iter().map(|token| entry(token)));
    let update = |site: &Site, work: &std::path::Path| {
        std::fs::write(
            work.join("more.toml"),
            format!("{others}{}ranges = '{}'", entry("AcmeBot"), site.url("/ips.json")),
        )
        .unwrap();
        let flags = ["ranges", "more.toml"].map(|name| work.join(name).display().to_string());
        run_against(
            &[site],
            &[
                "crawlers",
                "update",
                "--ranges",
                &flags[0],
                "--crawlers",
                &flags[1],
                "--allow-net=127.0.0.1",
            ],
        )
    };
    let (work, list) = (
        folder(&[("log", &from(&[("192.0.2.1", "AcmeBot")]))]),
        Reply::text(r#"{"prefixes": [{"ipv4Prefix": "192.0.2.0/24"}]}"#),
    );
    update(&healthy().at("/ips.json", list.clone()).start(), work.path())
        .succeeded()
        .assert_says("1 ranges in acme-ips.json");
    for site in [
        healthy().at("/ips.json", Reply::html("Blocked", "198.51.100.1")),
        with_robots("User-agent: * | Disallow: /").at("/ips.json", list),
    ] {
        let failed = update(&site.start(), work.path());
        assert!(
            failed.code == 2 && failed.stderr.contains("any earlier copy is kept"),
            "{}",
            failed.stderr
        );
    }
    let read = run_in(
        work.path(),
        &["logs", "log", "--ranges=ranges", "--crawlers=more.toml", "--format=json"],
        b"",
    );
    assert_eq!(rows(&read.json()["crawlers"], OUTCOMES), ["AcmeBot 1 0 0 0"]);
    run(&["crawlers"]).assert_says("Googlebot Google classic-search yes ranges, DNS");
}

#[test]
#[ignore = "needs ../shared"]
fn operators_real_files_are_read_under_their_own_names() {
    let log = from(&[
        ("66.249.66.1", "Googlebot"),
        ("66.249.66.1", "GoogleOther"),
        ("157.55.39.1", "bingbot"),
        ("132.196.86.1", "GPTBot"),
        ("66.249.66.1", "GPTBot"),
    ]);
    let checked = report(&log, &[&format!("--ranges={}", shared("crawlers/ranges").display())]);
    assert_eq!(
        rows(&checked["crawlers"], "token verified spoofed"),
        ["GPTBot 1 1", "Googlebot 1 0", "GoogleOther 1 0", "bingbot 1 0"]
    );
}
