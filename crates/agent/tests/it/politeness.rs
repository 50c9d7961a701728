//! robots.txt, its cache, and each site's pace.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gatepost_agent::RefusalKind;

use super::*;

#[tokio::test]
async fn a_refusal_names_its_rule_and_nothing_else_is_asked() {
    let site = site("SOM-Endpoint: /som | SOM-Format: markdown | Disallow: /x | User-agent: FooBot | Disallow: /pa").start();
    let refused =
        refusal(builder(&[&site]).agent("FooBot").build().unwrap().fetch(&site.url("/page")).await);
    assert_eq!(
        (refused.kind, refused.rule.as_str(), refused.line),
        (RefusalKind::Disallowed, "Disallow: /pa", Some(6))
    );
    assert!(
        site.seen().len() == 1
            && site.seen()[0].header("user-agent").starts_with("FooBot gatepost/")
    );
}

#[tokio::test]
async fn an_outage_of_robots_txt_closes_the_site_and_its_absence_opens_it() {
    for (status, is_open) in [(503, false), (429, false), (404, true), (403, true)] {
        let site = site("").at("/robots.txt", Reply::empty(status)).start();
        match fetch(&site, |_| {}).await {
            outcome if is_open => drop(outcome.unwrap()),
            outcome => assert_eq!(
                (refusal(outcome).kind, site.seen().len()),
                (RefusalKind::RobotsUnreachable, 1)
            ),
        }
    }
}

#[tokio::test]
async fn every_hop_twin_and_endpoint_is_subject_to_its_own_hosts_rules() {
    let other = Site::named("other.test")
        .at("/robots.txt", Reply::text("User-agent: *\nDisallow: /"))
        .start();
    let site = site(&format!(
        "Disallow: /*.md | Disallow: /llms | SOM-Endpoint: {} | SOM-Format: markdown",
        other.url("/som")
    ))
    .at("/page", html("<link rel=alternate type=text/markdown href=page.md>"))
    .at("/moved", Reply::redirect(302, &other.url("/page")))
    .start();
    let client = client(&[&site, &other]);
    assert!(client.fetch(&site.url("/page")).await.unwrap().content.contains("From HTML"));
    assert_eq!(refusal(client.fetch(&site.url("/moved")).await).url.as_str(), other.url("/page"));
    assert_eq!(
        (other.seen().len(), times_asked(&site, "/page.md"), times_asked(&site, "/llms")),
        (1, 0, 0)
    );
}

#[tokio::test]
async fn the_guard_holds_for_the_first_url_and_for_a_redirect() {
    let site = site("").at("/page", Reply::redirect(302, "http://127.0.0.2:9/")).start();
    let unexempt = Client::builder().connect_to(&site.connect_to()).build().unwrap();
    let first = unexempt.fetch(&site.url("/page")).await;
    assert!(site.seen().is_empty());
    for outcome in [first, fetch(&site, |_| {}).await] {
        assert!(matches!(outcome, Err(Error::Network { reason: "guard", .. })), "{outcome:?}");
    }
}

#[tokio::test]
async fn many_tasks_at_once_share_one_request_for_each_companion() {
    let robots = Reply::typed("text/plain", "User-agent: *\n")
        .header("cache-control", "no-cache")
        .after(Duration::from_millis(100));
    let site = site("")
        .at("/robots.txt", robots)
        .at("/page", html("").after(Duration::from_millis(20)))
        .start();
    let (client, url) = (client(&[&site]), site.url("/page"));
    let spawn = |_| {
        let (client, url) = (client.clone(), url.clone());
        tokio::spawn(async move { client.fetch(&url).await.unwrap() })
    };
    for task in Vec::from_iter((0..20).map(spawn)) {
        task.await.unwrap();
    }
    assert_eq!(
        ["/robots.txt", "/llms.txt", "/.well-known", "/page"].map(|path| times_asked(&site, path)),
        [1, 1, 1, 20]
    );
    assert!(site.most_in_flight() <= 4);
}

#[tokio::test]
async fn the_last_good_file_outlives_an_outage_and_a_restart() {
    let (is_down, folder) = (Arc::new(AtomicBool::new(false)), tempfile::tempdir().unwrap());
    let seen_down = Arc::clone(&is_down);
    let file = Reply::typed("text/plain", "User-agent: *\nDisallow: /x")
        .header("cache-control", "max-age=0");
    let site = site("")
        .handle("/robots.txt", move |_| {
            if seen_down.load(Relaxed) { Reply::empty(503) } else { file.clone() }
        })
        .start();
    let fetch = async |path| {
        builder(&[&site]).cache_dir(folder.path()).build().unwrap().fetch(&site.url(path)).await
    };
    fetch("/page").await.unwrap();
    is_down.store(true, Relaxed);
    fetch("/page").await.unwrap();
    assert_eq!((refusal(fetch("/x").await).line, times_asked(&site, "/robots.txt")), (Some(2), 2));
}

#[tokio::test]
async fn crawl_delay_holds_between_tasks_and_between_clients_of_one_cache() {
    let (times, folder) = (Arc::new(Mutex::new(Vec::new())), tempfile::tempdir().unwrap());
    let seen_times = Arc::clone(&times);
    let site = site("Crawl-delay: 0.2").otherwise(move |_| {
        seen_times.lock().unwrap().push(Instant::now());
        Reply::markdown("Text")
    });
    let site = site.start();
    let clients = [(); 2].map(|()| builder(&[&site]).cache_dir(folder.path()).build().unwrap());
    let url = site.url("/a");
    clients[0].fetch(&url).await.unwrap();
    tokio::try_join!(clients[1].fetch(&url), clients[1].fetch(&url)).unwrap();
    let times = times.lock().unwrap();
    assert!(
        times.len() >= 5
            && times.windows(2).all(|pair| pair[1] - pair[0] >= Duration::from_millis(200)),
        "{times:?}"
    );
}

#[tokio::test]
async fn a_long_pause_is_reported_and_not_sat_out() {
    let slow = site("Crawl-delay: 3600").start();
    let limiting = site("").at("/page", Reply::empty(429).header("retry-after", "3600")).start();
    for (site, is_served) in [(slow, true), (limiting, false)] {
        let folder = tempfile::tempdir().unwrap();
        let fetch = async || {
            builder(&[&site])
                .cache_dir(folder.path())
                .build()
                .unwrap()
                .fetch(&site.url("/page"))
                .await
        };
        assert_eq!(fetch().await.is_ok(), is_served);
        assert!(matches!(fetch().await, Err(Error::TooSoon { wait, .. }) if wait.as_secs() > 3000));
        assert_eq!(site.seen().len(), 2);
    }
}

#[test]
fn a_setting_that_makes_no_sense_is_named() {
    let builder = Client::builder;
    for (builder, name) in [
        (builder().retries(11), "retries"),
        (builder().timeout(std::time::Duration::ZERO), "timeout"),
        (builder().sign("gone.json", "https://bot.test", Default::default()), "gone.json"),
    ] {
        assert!(builder.build().unwrap_err().to_string().contains(name));
    }
}
