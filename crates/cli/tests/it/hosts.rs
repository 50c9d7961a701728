//! What a live check asks of whom.

use std::time::Duration;

use gatepost_testweb::{Authority, Reply, Site};

use crate::harness::*;

#[test]
fn a_bare_domain_is_checked_over_https_on_either_protocol() {
    let authority = Authority::generate();
    for site in [healthy().https(&authority).start(), healthy().http2(&authority).start()] {
        let run = run_against(
            &[&site],
            &[
                "check",
                "site.test",
                "--format=json",
                "--cacert",
                authority.pem_file().to_str().unwrap(),
            ],
        );
        assert_eq!(
            (run.findings().len(), &run.json()["robots"]["final_url"]),
            (0, &"https://site.test/robots.txt".into())
        );
    }
}

#[test]
fn the_target_is_exempt_from_the_guard_and_no_other_origin_is() {
    let other = Site::named("other.test").start();
    let site =
        with_links(&["/a.md", &format!("http://localhost:{}/", other.address.port())]).start();
    let run =
        run(&["check", &format!("http://localhost:{}", site.address.port()), "--format=json"]);
    assert_eq!(
        (run.findings(), other.connections()),
        (vec!["note link-unconfirmed:5".to_owned()], 0)
    );
    assert!(run.text(0, "message").contains("--allow-net"));
}

#[test]
fn the_targets_robots_txt_does_not_bind_us_and_another_hosts_does() {
    let closed = || Reply::text("User-agent: gatepost\nDisallow: /");
    let other = Site::named("other.test").at("/robots.txt", closed()).start();
    let down = Site::named("down.test").at("/robots.txt", Reply::empty(503)).start();
    let site = with_links(&["/a.md", &other.url("/x"), &down.url("/x"), "/out.md"])
        .at("/robots.txt", closed())
        .at("/out.md", Reply::redirect(302, &other.url("/y")))
        .start();
    assert_eq!(
        check(&[&site, &other, &down], &[]).findings(),
        [5, 6, 7].map(|line| format!("note link-unconfirmed:{line}"))
    );
    assert!(site.requests().contains(&"GET /a.md".to_owned()));
    assert_eq!([other.requests(), down.requests()], [["GET /robots.txt"]; 2]);
}

#[test]
fn no_external_holds_for_links_sitemaps_and_redirects() {
    let other = Site::named("other.test").start();
    let site = with_links(&[&other.url("/x"), "/out.md"])
        .at("/robots.txt", Reply::text(format!("{ROBOTS}Sitemap: {}", other.url("/s.xml"))))
        .at("/out.md", Reply::redirect(301, &other.url("/y")))
        .start();
    let run = check(&[&site, &other], &["--no-external"]);
    assert_eq!(
        (run.findings(), other.connections()),
        (vec!["warning link-redirects:5".to_owned()], 0)
    );

    let moved =
        healthy().at("/robots.txt", Reply::redirect(301, &other.url("/robots.txt"))).start();
    let run = check(&[&moved, &other], &["--no-external"]);
    assert_eq!((run.findings(), other.connections()), (vec!["note file-redirects".to_owned()], 0));
    assert_eq!(run.json()["stances"], serde_json::json!({}));
}

#[test]
fn www_is_the_same_site_with_a_robots_txt_of_its_own() {
    let www = Site::named("www.site.test")
        .at("/robots.txt", Reply::text("User-agent: *\nDisallow: /b"))
        .at("/b.md", page())
        .start();
    let site = with_links(&[&www.url("/b.md")]).start();
    assert_eq!(check(&[&site, &www], &["--no-external"]).findings(), ["error link-disallowed:4"]);
}

#[test]
fn requests_run_at_once_but_within_each_hosts_share() {
    let slow = |_: &_| page().after(Duration::from_millis(100));
    let other = Site::named("other.test").otherwise(slow).start();
    let urls: Vec<String> =
        (0..20).flat_map(|nth| [format!("/{nth}.md"), other.url(&format!("/{nth}.md"))]).collect();
    let site = with_links(&urls.iter().map(String::as_str).collect::<Vec<_>>());
    let site = (0..20).fold(site, |site, nth| site.handle(&format!("/{nth}.md"), slow)).start();
    assert_eq!(check(&[&site, &other], &["--concurrency=6"]).findings(), [""; 0]);
    assert!((2..=6).contains(&site.most_in_flight()) && (2..=4).contains(&other.most_in_flight()));
}

#[test]
fn a_long_crawl_delay_leaves_links_unconfirmed_rather_than_hurried() {
    let other = Site::named("other.test")
        .at("/robots.txt", Reply::text("User-agent: *\nCrawl-delay: 3600"))
        .otherwise(|_| page())
        .start();
    let run =
        check(&[&with_links(&[&other.url("/a.md"), &other.url("/b.md")]).start(), &other], &[]);
    assert_eq!((run.findings().len(), other.requests().len()), (1, 2));
}

#[test]
fn a_download_is_not_downloaded() {
    let site =
        with_links(&["/big.zip"]).at("/big.zip", Reply::typed("application/zip", "PK")).start();
    assert_eq!(check(&[&site], &[]).findings(), [""; 0]);
    assert_eq!(
        site.requests().iter().filter(|request| request.ends_with(".zip")).collect::<Vec<_>>(),
        ["HEAD /big.zip"]
    );
}

#[test]
fn an_announced_llms_txt_is_read_where_no_path_leads_to_one() {
    let site = healthy()
        .at("/llms.txt", Reply::empty(404))
        .at("/", Reply::html("Acme", "<link rel=describedby href=/ai/llms.txt>"))
        .at("/ai/llms.txt", Reply::text(listing(&["gone.md"])));
    let run = check(&[&site.start()], &[]);
    assert_eq!(
        (run.findings(), run.text(0, "link")),
        (vec!["error link-broken:4".to_owned()], "http://site.test/ai/gone.md".to_owned())
    );
}

#[test]
fn a_site_that_has_moved_is_judged_where_it_is() {
    let moved = Site::named("moved.test")
        .at("/", Reply::html("Acme", "<link rel=describedby href=/llms.txt>"))
        .at("/robots.txt", Reply::text("User-agent: Claude-User\nDisallow: /a"))
        .at("/llms.txt", Reply::text(listing(&["/a.md", "/b.md"])))
        .at("/a.md", page())
        .at("/b.md", Reply::empty(500))
        .start();
    let site = Site::named("site.test")
        .otherwise(|seen| Reply::redirect(301, &format!("http://moved.test{}", seen.path)))
        .start();
    assert_eq!(
        check(&[&site, &moved], &[]).findings(),
        ["error link-broken:5", "error link-disallowed:4"]
    );
}

#[test]
fn a_subdomains_robots_txt_is_compared_too() {
    let docs = Site::named("docs.site.test")
        .at("/robots.txt", Reply::text("User-agent: Claude-User\nDisallow: /a"))
        .at("/a.md", page())
        .start();
    let run = check(&[&with_links(&[&docs.url("/a.md")]).start(), &docs], &[]);
    assert_eq!(run.findings(), ["warning link-disallowed:4"]);
    assert_eq!(docs.requests(), ["GET /robots.txt", "GET /a.md"]);
}

#[test]
fn links_that_were_given_up_on_are_unconfirmed_and_not_broken() {
    let urls: Vec<String> = (0..40).map(|nth| format!("/{nth}.md")).collect();
    let site = with_links(&urls.iter().map(String::as_str).collect::<Vec<_>>());
    let site = urls
        .iter()
        .fold(site, |site, url| site.at(url, page().after(Duration::from_secs(30))))
        .start();
    let run = check(&[&site], &["--timeout=1"]);
    let asked = site
        .requests()
        .iter()
        .filter(|request| urls.iter().any(|url| request.ends_with(url)))
        .count();
    assert!((16..40).contains(&asked));
    assert_eq!(
        run.json()["links"],
        serde_json::json!({ "total": 40, "checked": asked, "unconfirmed": 40 - asked, "ignored": 0, "indexes": 0 })
    );
    assert!(run.findings().iter().all(|finding| finding.starts_with("error link-broken")
        || finding.starts_with("note link-unconfirmed")));
}

#[test]
fn after_a_429_requests_are_spaced_out() {
    let last = std::sync::Mutex::new(None::<std::time::Instant>);
    let hurried =
        Site::named("other.test").at("/robots.txt", Reply::empty(404)).otherwise(move |_| {
            let since =
                last.lock().unwrap().replace(std::time::Instant::now()).map(|last| last.elapsed());
            if since.is_some_and(|since| since < Duration::from_millis(20)) {
                Reply::empty(429)
            } else {
                page()
            }
        });
    let other = hurried.start();
    let urls: Vec<String> = (0..12).map(|nth| other.url(&format!("/{nth}.md"))).collect();
    let run = check(
        &[&with_links(&urls.iter().map(String::as_str).collect::<Vec<_>>()).start(), &other],
        &[],
    );
    assert!(run.json()["links"]["checked"].as_u64().unwrap() >= 6, "{}", run.json()["links"]);
}
