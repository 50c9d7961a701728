//! Lifetimes and outages, on a made-up clock.

use std::time::{Duration, SystemTime};

use gatepost_robots::{CachedRobots, Fetch, Options, Robots};

const DAY: u64 = 86_400;
const FILE: Fetch<'_> = Fetch::Response { status: 200, body: b"User-agent: *\nDisallow: /a" };

fn at(seconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)
}

fn status(status: u16) -> Fetch<'static> {
    Fetch::Response { status, body: b"" }
}

fn allows(robots: &Robots) -> [bool; 2] {
    [robots.is_allowed("A", "/a"), robots.is_allowed("A", "/b")]
}

#[test]
fn headers_shorten_a_day_and_never_lengthen_it() {
    let table: [(Fetch<'_>, &[_], u64); 12] = [
        (FILE, &[], DAY),
        (status(404), &[], DAY),
        (FILE, &[("Cache-Control", "public, Max-Age=\"600\"")], 600),
        (FILE, &[("cache-control", "max-age=99999999999999999999999")], DAY),
        (FILE, &[("cache-control", "max-age=600"), ("age", "500")], 100),
        (FILE, &[("cache-control", "no-cache")], 0),
        (
            FILE,
            &[
                ("expires", "Fri, 25 Dec 2026 11:00:00 GMT"),
                ("date", "Fri, 25 Dec 2026 10:00:00 GMT"),
            ],
            3600,
        ),
        (FILE, &[("expires", "0"), ("cache-control", "max-age=5")], 5),
        (FILE, &[("expires", "0")], 0),
        (status(503), &[("cache-control", "max-age=9000")], 60),
        (status(429), &[("retry-after", "120")], 120),
        (status(429), &[("retry-after", "9999999")], DAY),
    ];
    for (fetch, headers, lifetime) in table {
        let mut cached = CachedRobots::new(Options::new());
        cached.update(at(0), fetch, headers.iter().copied());
        assert_eq!(cached.expires_at(), Some(at(lifetime)), "{headers:?}");
    }
}

#[test]
fn a_copy_is_fresh_only_within_its_lifetime() {
    let mut cached = CachedRobots::new(Options::new());
    assert!(cached.fresh(at(0)).is_none());
    cached.update(at(10), FILE, []);
    assert_eq!(
        [9, 10, DAY + 9, DAY + 10].map(|now| cached.fresh(at(now)).is_some()),
        [false, true, true, false]
    );
}

#[test]
fn a_stale_copy_rides_out_an_outage_of_any_length() {
    let mut cached = CachedRobots::new(Options::new());
    cached.update(at(0), FILE, []);
    for (day, failure) in [(1, status(503)), (2, status(429)), (40, Fetch::Failed)] {
        assert_eq!(allows(&cached.update(at(day * DAY), failure, [])), [false, true]);
    }
    assert_eq!(
        (cached.outage_since(), cached.expires_at()),
        (Some(at(DAY)), Some(at(40 * DAY + 3600)))
    );
    assert_eq!(
        (allows(&cached.update(at(41 * DAY), status(404), [])), cached.outage_since()),
        ([true, true], None)
    );
}

#[test]
fn with_no_copy_all_is_closed_for_thirty_days() {
    let mut cached = CachedRobots::new(Options::new());
    let answers =
        [0, 30 * DAY - 1, 30 * DAY].map(|now| allows(&cached.update(at(now), status(500), [])));
    assert_eq!(answers, [[false, false], [false, false], [true, true]]);
}

#[test]
fn a_copy_that_must_be_revalidated_does_not_go_stale() {
    let mut cached = CachedRobots::new(Options::new());
    cached.update(at(0), FILE, [("cache-control", "max-age=1, must-revalidate")]);
    assert_eq!(allows(&cached.update(at(2), Fetch::Failed, [])), [false, false]);
}
