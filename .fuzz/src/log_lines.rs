use std::sync::LazyLock;

use gatepost_crawlers::Registry;
use gatepost_logs::{LogAnalyser, LogSettings, RobotsPolicy};
use gatepost_robots::Robots;

static SETTINGS: LazyLock<LogSettings> = LazyLock::new(|| {
    let robots = Robots::parse("User-agent: *\nDisallow: /a*b");
    LogSettings {
        by_host: true,
        verify_dns: true,
        real_ip: Some("X-Forwarded-For".to_owned()),
        log_format: Some(
            r#"$remote_addr|$time_local $host$uri $status "$http_user_agent""#.to_owned(),
        ),
        json_fields: vec!["url=a.b".parse().unwrap()],
        policy: Some(RobotsPolicy::new(robots, "robots.txt".to_owned(), None, None).unwrap()),
        ..LogSettings::new(Registry::builtin())
    }
});

/// A `LogAnalyser` only queues its DNS checks, and makes none.
pub fn log_lines(bytes: &[u8]) {
    let mut analyser = LogAnalyser::new(&SETTINGS);
    analyser.add("log".to_owned(), bytes);
    let Ok(report) = analyser.finish() else { return };
    let report = serde_json::to_value(report).unwrap();
    let count = |value: &serde_json::Value| value.as_u64().unwrap();
    let mut requests = 0;
    for crawler in report["crawlers"].as_array().unwrap() {
        assert!(count(&crawler["violations"]) <= count(&crawler["requests"]));
        requests += count(&crawler["requests"]);
    }
    assert!(requests + count(&report["unparsed"]) <= count(&report["lines"]));
}
