//! Faults reported against other parsers.

use gatepost_robots::{DEFAULT_MAX_BYTES, Fetch, Options, Robots};

use crate::file;

fn allows(lines: &str, url: &str) -> bool {
    Robots::parse(file(lines)).is_allowed("FooBot", url)
}

/// google/robotstxt#51
#[test]
fn a_crawl_delay_does_not_end_a_run_of_agents() {
    assert!(!allows("User-agent: * | Crawl-delay: 4 | | User-agent: BadBot | Disallow: /", "/a"));
}

/// google/robotstxt#57
#[test]
fn an_escaped_star_or_dollar_matches_the_literal_one() {
    assert!(!allows("User-agent: * | Disallow: /a%2Ab", "/a*b"));
    assert!(allows("User-agent: * | Disallow: /a%2Ab", "/axb"));
    assert!(!allows("User-agent: * | Disallow: /a%24", "/a$"));
}

/// google/robotstxt#64
#[test]
fn a_url_in_a_query_matches_its_escaped_form() {
    assert!(!allows("User-agent: * | Disallow: /r?u=https%3A%2F%2Fx", "/r?u=https://x"));
}

/// google/robotstxt#46
#[test]
fn a_token_may_hold_digits() {
    assert!(!Robots::parse(file("User-agent: AI2Bot | Disallow: /")).is_allowed("AI2Bot", "/"));
}

/// scrapy/protego#29
#[test]
fn a_wildcard_reaches_into_the_query() {
    assert!(!allows("User-agent: * | Disallow: /*id=", "/?id=3"));
}

/// scrapy/protego#51
#[test]
fn an_anchored_allow_beats_a_blanket_ban() {
    assert!(allows("User-agent: * | Disallow: / | Allow: /*/n=*/$", "/k/n=2/"));
}

/// scrapy/protego#4
#[test]
fn a_whole_url_is_no_path() {
    assert!(allows("User-agent: * | Disallow: https://example.test/", "https://example.test/"));
}

/// scrapy/protego#65
#[test]
fn part_of_a_token_names_nobody() {
    assert!(allows("User-agent: bot | Disallow: /", "/a"));
    assert!(
        Robots::parse(file("User-agent: Applebot | Disallow: /"))
            .is_allowed("Applebot-Extended", "/a")
    );
}

/// scrapy/scrapy#6195
#[test]
fn a_byte_order_mark_hides_no_group() {
    assert!(!allows("\u{feff}User-agent: * | Disallow: /a", "/a"));
}

/// crawler-commons/crawler-commons#195
#[test]
fn an_escaped_slash_is_not_a_slash() {
    assert!(allows("User-agent: * | Disallow: /*%2F", "/a/b"));
}

/// crawler-commons/crawler-commons#389
#[test]
fn raw_unicode_in_a_rule_matches_the_escaped_url() {
    assert!(!allows("User-agent: * | Disallow: /ü", "/%C3%BC"));
}

/// crawler-commons/crawler-commons#351
#[test]
fn repeated_groups_are_combined() {
    assert!(!allows("User-agent: * | Disallow: /a | | User-agent: * | Disallow: /b", "/b"));
}

/// python/cpython#116740
#[test]
fn the_longest_rule_wins_and_not_the_first() {
    assert!(allows("User-agent: * | Disallow: / | Allow: /p", "/p"));
}

/// python/cpython#88375
#[test]
fn a_bare_question_mark_is_compared() {
    assert!(allows("User-agent: * | Disallow: /p?", "/p"));
    assert!(!allows("User-agent: * | Disallow: /p?", "/p?"));
}

/// python/cpython#153795
#[test]
fn a_broken_url_or_delay_still_gets_an_answer() {
    assert!(!allows("User-agent: * | Disallow: /$", "http://[::1"));
    let robots = Robots::parse(file("User-agent: * | Crawl-delay: ² | Disallow: /a"));
    assert!(!robots.is_allowed("FooBot", "/a"));
    assert_eq!(robots.for_agent("FooBot").crawl_delay(), None);
}

/// Smerity/texting_robots#4
#[test]
fn an_anchored_rule_matches_from_the_first_byte() {
    assert!(allows("User-agent: * | Disallow: /k*m$", "/x/kam"));
}

/// t1gor/Robots.txt-Parser-Class#75
#[test]
fn the_line_that_the_limit_cuts_is_dropped() {
    let start = "User-agent: *\n#".to_owned();
    let padding = "x".repeat(DEFAULT_MAX_BYTES - start.len() - "\nDisallow: /p".len());
    let text = start + &padding + "\nDisallow: /private/x\n";

    let cut = Robots::parse(&text);
    assert!(
        cut.is_truncated()
            && cut.is_allowed("FooBot", "/public")
            && cut.is_allowed("FooBot", "/private/x")
    );
    for limit in [text.len() - 1, usize::MAX] {
        assert!(
            !Robots::parse_with(&text, Options::new().max_bytes(limit))
                .is_allowed("FooBot", "/private/x")
        );
    }
}

/// D4Vinci/Scrapling#437
#[test]
fn a_failed_fetch_is_no_permission() {
    assert!(
        !Robots::from_fetch(Fetch::Response { status: 503, body: b"" }, Options::new())
            .is_allowed("FooBot", "/")
    );
}
