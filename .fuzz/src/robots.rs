use gatepost_robots::{Access, Dialect, Diff, Options, Robots};

/// The first line is an agent and a URL, and the rest is the file.
pub fn robots(bytes: &[u8]) {
    let (query, file) = bytes.split_at(bytes.iter().take_while(|&&byte| byte != b'\n').count());
    let (query, file) = (String::from_utf8_lossy(query), file.get(1..).unwrap_or_default());
    let (agent, url) = query.split_once(' ').unwrap_or(("ABot", &query));
    for &dialect in Dialect::ALL {
        let options = Options::new().dialect(dialect);
        let robots = Robots::parse_with(file, options);
        let rules = robots.for_agent(agent);
        let decision = rules.decide(url);
        assert_eq!(decision.is_allowed(), robots.is_allowed(agent, url));
        let lines = robots.lines().count();
        assert!(decision.line().is_none_or(|line| (1..=lines).contains(&line)));

        // A large group gets an index once it has been asked often.
        for _ in 0..if rules.rules().count() > 16 { 64 } else { 0 } {
            assert_eq!(rules.decide(url).line(), decision.line());
        }
        if rules.stance().access == Access::Allowed {
            assert!(rules.is_allowed("/"));
        }
        assert_eq!(Diff::between(&rules, &rules).changes, []);

        let half = Robots::parse_with(file, options.max_bytes(file.len() / 2));
        let _ = Diff::between(&half.for_agent(agent), &rules);
        let _ = (rules.usage(url), rules.crawl_delay(), rules.request_rate(), rules.licenses());
        let _ = (robots.som().map(|som| som.request_url(url)), robots.sitemaps().count());
        let _ = format!("{:?}", Vec::from_iter(robots.groups()));
    }
}
