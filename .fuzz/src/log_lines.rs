use std::sync::LazyLock;

use gatepost_crawlers::Registry;
use gatepost_logs::{LogSettings, Policy, Reading};
use gatepost_robots::Robots;

static SETTINGS: LazyLock<LogSettings> = LazyLock::new(|| {
    let robots = Robots::parse("User-agent: *\nDisallow: /a*b");
    LogSettings {
        by_host: true,
        verify_dns: true,
        real_ip: Some("X-Forwarded-For".to_owned()),
        policy: Some(Policy::new(robots, "robots.txt".to_owned(), None, None).unwrap()),
        ..LogSettings::new(Registry::builtin())
    }
});

/// A `Reading` only gathers its questions for DNS, and asks none.
pub fn log_lines(bytes: &[u8]) {
    let mut reading = Reading::new(&SETTINGS);
    reading.add("log".to_owned(), bytes);
    let Ok(report) = reading.finish() else { return };
    let report = serde_json::to_value(report).unwrap();
    let count = |value: &serde_json::Value| value.as_u64().unwrap();
    let mut requests = 0;
    for crawler in report["crawlers"].as_array().unwrap() {
        assert!(count(&crawler["violations"]) <= count(&crawler["requests"]));
        requests += count(&crawler["requests"]);
    }
    assert!(requests + count(&report["unparsed"]) <= count(&report["lines"]));
}
