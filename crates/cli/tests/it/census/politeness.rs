//! Trap 15: many names, one server.

use std::sync::atomic::AtomicUsize;

use super::*;

#[test]
fn an_address_has_no_more_domains_at_once_than_per_ip() {
    let web = Web::start(WebPlan { addresses: 2, latency: 50, ..plain(60) });
    let fixture = Fixture::of_web(&web);
    fixture.run(&["--per-ip=3"]);
    assert_eq!(web.counters().most_at_one_address.load(Relaxed), 3);
    fixture.assert_matches_truth(&web);
}

#[test]
fn a_host_that_rate_limits_is_waited_for_without_holding_up_the_others() {
    let web = Web::start(WebPlan { shared: 0.5, ..plain(80) });
    let fixture = Fixture::of_web(&web);
    fixture.run(&["--concurrency=8", "--retries=2"]);
    fixture.assert_matches_truth(&web);
    assert!((1..80).contains(&web.counters().rate_limited.load(Relaxed)));
    let last: String = fixture.ask(
        "SELECT name FROM observations o JOIN domains d ON d.id = domain_id ORDER BY o.id DESC",
    );
    let number = last.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
    assert!(web.plan().truth(number).case.starts_with("Shared"), "{last}");
}

#[test]
fn retry_after_is_honoured_and_what_is_settled_is_not_asked_again() {
    let asked = AtomicUsize::new(0);
    let limited = move |_: &_| match asked.fetch_add(1, Relaxed) {
        0 => Reply::empty(429).header("retry-after", "2"),
        _ => Reply::empty(404),
    };
    let site = healthy().handle("/llms.txt", limited).start();
    let fixture = Fixture::of_sites("site.test", &[&site]);
    fixture.run(&[]);
    assert_eq!(site.requests(), ["GET /robots.txt", "GET /llms.txt", "GET /llms.txt"]);
    assert_eq!(fixture.verdicts(), ["present ok, absent not-found"]);
    assert!(fixture.started("llms") - fixture.started("robots") >= 2000);
}

#[test]
fn a_site_that_wants_a_day_is_not_asked_again() {
    let site = healthy().at("/llms.txt", Reply::empty(429).header("retry-after", "86400")).start();
    let fixture = Fixture::of_sites("site.test", &[&site]);
    fixture.run(&["--retries=5", "--full"]);
    assert_eq!(site.requests().len(), 2);
    assert_eq!(fixture.verdicts(), ["present ok, blocked rate-limited"]);
}

#[test]
fn a_catch_all_does_not_hide_behind_a_rate_limited_control() {
    let (asked, text) = (AtomicUsize::new(0), || Reply::text(listing(&["/a.md"])));
    let site = healthy()
        .otherwise(
            move |_| if asked.fetch_add(1, Relaxed) == 0 { Reply::empty(429) } else { text() },
        )
        .start();
    let fixture = Fixture::of_sites("site.test", &[&site]);
    fixture.run(&["--retries=0"]);
    assert_eq!(fixture.verdicts(), ["present ok, absent catch-all"]);
}

#[test]
fn per_ip_holds_for_every_address_of_a_name() {
    let site = Site::named("any.test")
        .otherwise(|_| Reply::empty(404).after(Duration::from_millis(100)))
        .start();
    let dns = Dns::answering(|name| at(&[10 + name.len() as u8, 1]));
    let list: String = (1..12).map(|len| "a".repeat(len) + ".test\n").collect();
    Fixture::of_names(&list, dns, &site).run(&["--per-ip=2"]);
    assert_eq!(site.most_in_flight(), 2);
}

#[test]
fn a_503_has_its_retry_after_honoured_too() {
    let site = healthy().at("/llms.txt", Reply::empty(503).header("retry-after", "3")).start();
    let fixture = Fixture::of_sites("site.test", &[&site]);
    fixture.run(&[]);
    assert!(fixture.started("llms") - fixture.started("robots") >= 3000);
}
