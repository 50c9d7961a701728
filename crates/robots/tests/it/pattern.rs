use gatepost_robots::{Pattern, Robots};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PIECES: &str = "(/|a|b|é|%C3%a9|%61|%2F|%2A|%|[*$?:&=#]| b){0,6}";

#[test]
fn an_empty_pattern_matches_nothing_and_robots_txt_is_no_exception() {
    assert!(!Pattern::new("").matches("/") && !Pattern::new(" # all").matches("/"));
    assert!(Pattern::new("/").matches("/robots.txt"));
    assert!(!Pattern::new("/a\nDisallow: /").matches("/b"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), cases: 3000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_pattern_matches_what_a_rule_matches(start in "[/*]?", rest in PIECES, path in PIECES) {
        let (pattern, url) = (start + &rest, format!("https://a.test/{path}"));
        let robots = Robots::parse(format!("User-agent: *\nDisallow: {pattern}"));
        prop_assert_eq!(Pattern::new(&pattern).matches(&url), !robots.is_allowed("any", &url));
    }
}
