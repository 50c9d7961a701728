//! SOM directives, RSL licences and the older extensions.

use gatepost_robots::{Robots, SomFormat, SomScope};

use crate::file;

#[test]
fn som_directives_are_global_and_the_first_value_wins() {
    let robots = Robots::parse(file(
        "User-agent: A | som-endpoint: https://cache.test/v1/som | User-agent: B | Disallow: / | SOM-Format: Markdown \
         | SOM-Scope: main-content | SOM-Freshness: 3600 | SOM-Token-Budget: 3000 | SOM-Freshness: 1",
    ));
    let som = robots.som().unwrap();
    assert_eq!(
        (som.endpoint.as_str(), som.format, som.scope),
        ("https://cache.test/v1/som", Some(SomFormat::Markdown), SomScope::MainContent)
    );
    assert_eq!((som.freshness.as_secs(), som.token_budget), (3600, Some(3000)));
    assert!(!robots.is_allowed("A", "/"), "a directive ends no group");
}

#[test]
fn som_directives_that_are_missing_or_unreadable_take_their_defaults() {
    let som = Robots::parse(file(
        "SOM-Endpoint: https://a.test/ | SOM-Scope: all | SOM-Freshness: -1 | SOM-Token-Budget: 3k",
    ))
    .som()
    .unwrap();
    assert_eq!(
        (som.format, som.scope, som.freshness.as_secs(), som.token_budget),
        (None, SomScope::FullPage, 86_400, None)
    );
    assert_eq!(Robots::parse("SOM-Format: SOM/1.0").som(), None);
}

#[test]
fn a_som_request_joins_any_query_of_the_endpoint() {
    let request = |endpoint: &str| {
        Robots::parse(format!("SOM-Endpoint: {endpoint}"))
            .som()
            .unwrap()
            .request_url("/a?b=%20&c#d")
    };
    let urls = ["/s", "/s?", "/s?url=", "/s?k=1", "/s?curl="]
        .map(|endpoint| request(endpoint).replace("%2Fa%3Fb%3D%2520%26c", "PAGE"));
    assert_eq!(
        urls,
        ["/s?url=PAGE", "/s?url=PAGE", "/s?url=PAGE", "/s?k=1&url=PAGE", "/s?curl=&url=PAGE"]
    );
}

#[test]
fn a_groups_licences_displace_the_global_ones() {
    let robots = Robots::parse(file(
        "License: https://a.test/all.xml | User-agent: A | Allow: / | License: https://a.test/a.xml | User-agent: * | Allow: /",
    ));
    assert_eq!(robots.for_agent("A").licenses(), ["https://a.test/a.xml"]);
    assert_eq!(robots.for_agent("B").licenses(), ["https://a.test/all.xml"]);
}

#[test]
fn a_request_rate_has_a_unit_or_means_seconds() {
    let rate = |value| {
        let rate = Robots::parse(format!("User-agent: *\nRequest-rate: {value}"))
            .for_agent("A")
            .request_rate();
        rate.map(|rate| (rate.requests, rate.per.as_secs()))
    };
    assert_eq!(
        ["1/5", "10 / 1m", "3/2H 0600-0845"].map(rate),
        [Some((1, 5)), Some((10, 60)), Some((3, 7200))]
    );
    assert_eq!(["0/5", "5", "1/é", "1/5x"].map(rate), [None; 4]);
}

#[test]
fn yandexs_records_speak_for_the_whole_file() {
    let robots = Robots::parse(file(
        "User-agent: A | Host: www.a.test | Clean-param: sid&sort /forum/*.php",
    ));
    assert_eq!(robots.host().unwrap(), "www.a.test");
    assert_eq!(robots.clean_params().collect::<Vec<_>>(), ["sid&sort /forum/*.php"]);
}
