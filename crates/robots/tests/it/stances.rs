//! Stances come from matching, not from looking for `Disallow: /`.

use gatepost_robots::{Access, Fetch, Options, Robots};

use crate::file;

#[test]
fn access_follows_from_what_the_rules_do() {
    let table = [
        ("Disallow:", Access::Allowed),
        ("Disallow: /", Access::Blocked),
        ("Disallow: /*", Access::Blocked),
        ("Disallow: *", Access::Blocked),
        ("Disallow: /*$", Access::Blocked),
        ("Disallow: /$", Access::Partial),
        ("Disallow: / | Allow: /", Access::Allowed),
        ("Disallow: /* | Allow: /", Access::Blocked),
        ("Disallow: / | Allow: /$", Access::Partial),
        ("Disallow: / | Allow: /robots.txt", Access::Blocked),
        ("Disallow: / | Allow: /a | Disallow: /a*", Access::Blocked),
        ("Disallow: /a | Allow: /a$ | Allow: /ax", Access::Partial),
        ("Disallow: /a | Allow: /a", Access::Allowed),
        ("Disallow: admin | Disallow: https://a.test/", Access::Allowed),
    ];
    for (rules, expected) in table {
        let robots = Robots::parse(file(&format!("User-agent: * | {rules}")));
        assert_eq!(robots.for_agent("FooBot").stance().access, expected, "{rules}");
    }
}

#[test]
fn a_stance_is_named_or_inherited() {
    let robots =
        Robots::parse(file("User-agent: GPTBot | Disallow: / | User-agent: * | Disallow: /"));
    assert!(robots.for_agent("gptbot").stance().is_named);
    assert!(!robots.for_agent("CCBot").stance().is_named);
}

#[test]
fn an_outage_blocks_and_a_missing_file_allows() {
    let access =
        |fetch| Robots::from_fetch(fetch, Options::new()).for_agent("FooBot").stance().access;
    assert_eq!(access(Fetch::Failed), Access::Blocked);
    assert_eq!(access(Fetch::Response { status: 404, body: b"" }), Access::Allowed);
}
