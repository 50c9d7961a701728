//! Where the dialects differ, and what a parsed file shows of itself.

use std::time::Duration;

use gatepost_robots::{Basis, Dialect, Fetch, Key, Options, Robots};

use crate::file;

/// The answers of RFC 9309, Google and 1994.
fn answers(bytes: impl AsRef<[u8]>, agent: &str, url: &str) -> [bool; 3] {
    [Dialect::Rfc9309, Dialect::Google, Dialect::Original1994].map(|dialect| {
        Robots::parse_with(&bytes, Options::new().dialect(dialect)).is_allowed(agent, url)
    })
}

#[test]
fn each_difference_shows_in_its_dialect() {
    const YES: bool = true;
    const NO: bool = false;
    let table = [
        ("User-agent: * | Disalow: /a", "FooBot", "/a", [NO, NO, YES]),
        ("User_agent: * | Disallow: /a", "FooBot", "/a", [NO, YES, YES]),
        ("User-agent: * | DisallowAITraining: /", "FooBot", "/a", [YES, NO, YES]),
        ("User-agent: * | Disallow /a", "FooBot", "/a", [NO, NO, YES]),
        ("User-agent: * | Disallow /a:/b", "FooBot", "/b", [YES, NO, YES]),
        ("User-agent: * | Disallow /a:/b", "FooBot", "/a:/b", [NO, YES, YES]),
        ("User-agent: * | Disallow:\u{a0}/a", "FooBot", "/a", [NO, YES, NO]),
        ("User-agent: * | | Disallow: /a", "FooBot", "/a", [NO, NO, YES]),
        ("User-agent: * | # note | Disallow: /a", "FooBot", "/a", [NO, NO, NO]),
        ("User-agent: * | | User-agent: BadBot | Disallow: /", "FooBot", "/a", [NO, NO, YES]),
        ("User-agent: * | Disallow: / | | User-agent: FooBot", "FooBot", "/a", [YES, YES, NO]),
        (
            "User-agent: * | Disallow: / | | User-agent: FooBot | Disallow:",
            "FooBot",
            "/a",
            [YES, YES, YES],
        ),
        (
            "User-agent: * | Content-Usage: search=y | User-agent: B | Disallow: /",
            "A",
            "/a",
            [YES, NO, NO],
        ),
        ("User-agent: bot | Disallow: /", "FooBot", "/a", [YES, YES, NO]),
        ("User-agent: FooBot/2.1 | Disallow: /", "foobot", "/a", [NO, NO, NO]),
        ("User-agent: FooBot | Disallow: /", "FooBot/2.1", "/a", [NO, YES, NO]),
        ("User-agent: AI2Bot | Disallow: /", "AI2Bot", "/a", [NO, YES, NO]),
        ("User-agent: AI2Bot | Disallow: /", "AI", "/a", [YES, NO, YES]),
        ("User-agent: ChatGPT Agent | Disallow: /", "ChatGPT Agent", "/a", [NO, YES, NO]),
        ("User-agent: Sogou inst spider | Disallow: /", "Sogou web spider", "/a", [YES, YES, YES]),
        ("User-agent: archive.org_bot | Disallow: /", "archive.org_bot", "/a", [NO, YES, NO]),
        ("User-agent: ABot, BBot | Disallow: /", "BBot", "/a", [NO, YES, YES]),
        ("User-agent: * x | Disallow: /", "FooBot", "/a", [NO, NO, YES]),
        ("User-agent: * | Disallow: / | Allow: /a", "FooBot", "/a", [YES, YES, NO]),
        ("User-agent: * | Disallow: /*.gif$", "FooBot", "/x.gif", [NO, NO, YES]),
        ("User-agent: * | Disallow: /*.gif$", "FooBot", "/*.gif$", [YES, YES, NO]),
        ("User-agent: * | Disallow: /", "FooBot", "/robots.txt", [YES, NO, NO]),
        ("User-agent: * | Disallow: / | Allow: /d/index.html", "FooBot", "/d/", [NO, YES, NO]),
        ("User-agent: * | Disallow: /ü", "FooBot", "/ü", [NO, YES, NO]),
        ("User-agent: * | Disallow: /%7Eu", "FooBot", "/~u", [NO, YES, NO]),
        ("User-agent: * | Disallow: /a b", "FooBot", "/a%20b", [NO, YES, NO]),
        ("User-agent: * | Disallow: /{a}", "FooBot", "/%7ba%7d", [NO, YES, NO]),
        ("User-agent: * | Allow: /ab | Disallow: /*%7C", "FooBot", "/ab%7C", [NO, NO, YES]),
        ("User-agent: * | Disallow: /r?u=/x", "FooBot", "/r?u=%2Fx", [NO, YES, NO]),
        ("User-agent: * | Disallow: /*%2F", "FooBot", "/r?u=%2Fx", [NO, NO, YES]),
        ("User-agent: * | Disallow: /*//", "FooBot", "/r?u=a%3A%2F%2Fx", [YES, YES, YES]),
        ("User-agent: * | Disallow: /?q", "FooBot", "https://a.test?q#/x", [NO, NO, NO]),
    ];
    for (lines, agent, url, expected) in table {
        assert_eq!(answers(file(lines), agent, url), expected, "{lines}: {agent} at {url}");
    }
}

#[test]
fn utf16_is_read_with_or_without_its_mark_but_not_by_google() {
    for text in ["\u{feff}User-agent: *\r\nDisallow: /ü\r\n", "User-agent: *\nDisallow: /ü"] {
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
            assert_eq!(answers(bytes, "FooBot", "/%C3%BC"), [false, true, false]);
        }
    }
}

#[test]
fn a_decision_names_its_group_rule_and_line_whatever_the_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let text = file("# hello | User-agent: A | Disallow: /a | | User-agent: B | User-agent: A | Disallow: /a/b").replace('\n', end);
        let robots = Robots::parse(text);
        let decision = robots.decide("a", "/a/b/c");
        assert_eq!((decision.basis(), decision.line()), (Basis::Rule, Some(7)));
        assert_eq!(decision.group().unwrap().line(), 5);
        assert_eq!(decision.rule().unwrap().to_string(), "Disallow: /a/b");
        assert_eq!(robots.decide("A", "/z").basis(), Basis::NoRule);
        assert_eq!(robots.decide("C", "/a").basis(), Basis::NoGroup);
    }
}

#[test]
fn a_fallback_applies_only_without_a_group_of_ones_own() {
    let robots =
        Robots::parse(file("User-agent: Googlebot | Disallow: /g | User-agent: * | Disallow: /"));
    let rules = robots.for_agent_or_fallback(["Applebot", "Googlebot"]);
    assert_eq!(
        (rules.is_allowed("/g"), rules.is_allowed("/a"), rules.is_named()),
        (false, true, false)
    );

    let robots = Robots::parse(file(
        "User-agent: Googlebot | Disallow: /g | User-agent: Applebot | Disallow: /a",
    ));
    let rules = robots.for_agent_or_fallback(["Applebot", "Googlebot"]);
    assert_eq!(
        (rules.is_allowed("/g"), rules.is_allowed("/a"), rules.is_named()),
        (true, false, true)
    );
}

#[test]
fn other_records_are_kept_and_decide_nothing() {
    let robots = Robots::parse(file(
        "Sitemap: https://a.test/s.xml | User-agent: * | Crawl-delay: 0.5 | Request-rate: 1/5 | Host: a.test \
         | Clean-param: sid /f | License: https://a.test/l.xml | X-New: 1 # new | <p style=\"a:b\"> | Disallow: /a",
    ));
    let keys: Vec<Key> = robots.records().map(|record| record.key()).collect();
    assert_eq!(
        keys,
        [
            Key::Sitemap,
            Key::CrawlDelay,
            Key::RequestRate,
            Key::Host,
            Key::CleanParam,
            Key::License,
            Key::Unknown
        ]
    );
    assert_eq!(format!("{:?}", robots.records().last().unwrap()), "8: X-New: 1");
    assert_eq!(robots.sitemaps().collect::<Vec<_>>(), ["https://a.test/s.xml"]);
    assert_eq!(robots.for_agent("A").crawl_delay(), Some(Duration::from_millis(500)));
    assert_eq!((robots.is_allowed("A", "/a"), robots.is_allowed("A", "/f")), (false, true));
}

#[test]
fn crawlers_merged_by_accident_keep_their_own_delays() {
    let robots = Robots::parse(file(
        "User-agent: A | Crawl-delay: 10 | User-agent: B | Crawl-delay: 1 | Disallow: /x",
    ));
    let delay = |agent| robots.for_agent(agent).crawl_delay().map(|delay| delay.as_secs());
    assert_eq!([delay("A"), delay("B"), delay("C")], [Some(10), Some(1), None]);
}

#[test]
fn the_status_sets_the_policy() {
    let allows = |status| {
        let fetch = Fetch::Response { status, body: b"User-agent: *\nDisallow: /a" };
        let robots = Robots::from_fetch(fetch, Options::new());
        [robots.is_allowed("A", "/a"), robots.is_allowed("A", "/b")]
    };
    assert_eq!([200, 206].map(allows), [[false, true]; 2]);
    assert_eq!([301, 401, 403, 404, 410].map(allows), [[true, true]; 5]);
    assert_eq!([429, 500, 503, 999].map(allows), [[false, false]; 4]);

    let failed = Robots::from_fetch(Fetch::Failed, Options::new());
    assert_eq!(failed.decide("A", "/").basis(), Basis::Unreachable);
    assert!(failed.is_allowed("A", "/robots.txt"));
}

#[test]
fn a_parsed_file_is_shared_between_threads() {
    let rules: String = (0..100).map(|nth| format!("Disallow: /{nth}/\n")).collect();
    let robots = Robots::parse(format!("User-agent: *\n{rules}"));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                (0..100).for_each(|nth| {
                    assert_eq!(robots.decide("A", &format!("/{nth}/x")).line(), Some(nth + 2))
                })
            });
        }
    });
}
