//! What every command that requests pages owes to robots.txt, and to the guard, whatever is cached.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gatepost_testweb::{Reply, Site};

use crate::harness::*;

const OPEN_GUARD: &str = "--allow-net=127.0.0.1";
const SECRET: &str = "# Only for Good\n\n## Docs\n- [A](/a.md)\n";

fn context(sites: &[&Site], cache: &tempfile::TempDir, flags: &[&str]) -> Run {
    let (url, cache) =
        (sites[0].url("/llms.txt"), format!("--cache-dir={}", cache.path().display()));
    run_against(sites, &[&["llms", "context", &url, &cache], flags].concat())
}

fn requests_for_llms_txt(site: &Site) -> usize {
    site.seen().iter().filter(|seen| seen.path == "/llms.txt").count()
}

#[test]
fn a_cached_llms_txt_is_not_given_to_a_disallowed_agent_or_through_a_closed_guard() {
    let site =
        with_robots("User-agent: Bad | Disallow: /").at("/llms.txt", Reply::text(SECRET)).start();
    let cache = folder(&[]);
    for _ in 0..2 {
        let good = context(&[&site], &cache, &["--agent=Good", OPEN_GUARD]).succeeded();
        assert!(good.stdout.contains("Only for Good"));
    }
    assert_eq!(requests_for_llms_txt(&site), 1);

    let bad = context(&[&site], &cache, &["--agent=Bad", OPEN_GUARD]);
    assert_eq!((bad.code, &*bad.stdout), (1, ""), "{}", bad.stderr);
    assert!(bad.stderr.contains("`Disallow: /` on line 2"), "{}", bad.stderr);
    for guard in [&[][..], &["--allow-net=127.0.0.2"]] {
        context(&[&site], &cache, &[&["--agent=Good"], guard].concat())
            .assert_refused("(--allow-net 127.0.0.1)");
    }
    assert_eq!(requests_for_llms_txt(&site), 1);
}

#[test]
fn a_cached_llms_txt_is_also_subject_to_the_host_that_it_redirected_to() {
    let cdn = Site::named("cdn.test")
        .at("/robots.txt", Reply::text("User-agent: Bad\nDisallow: /"))
        .at("/llms.txt", Reply::text(SECRET))
        .start();
    let site = healthy().at("/llms.txt", Reply::redirect(302, &cdn.url("/llms.txt"))).start();
    let cache = folder(&[]);
    let as_agent = |agent| context(&[&site, &cdn], &cache, &[agent, OPEN_GUARD]);
    assert!(as_agent("--agent=Good").stdout.contains("Only for Good"));
    let bad = as_agent("--agent=Bad");
    assert_eq!((bad.code, &*bad.stdout), (1, ""), "{}", bad.stderr);
    assert!(bad.stderr.contains("cdn.test"), "{}", bad.stderr);
}

#[test]
fn generate_keeps_the_crawl_delay_of_a_live_site_and_skips_what_is_disallowed() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen_times = Arc::clone(&times);
    let robots = "User-agent: gatepost\nCrawl-delay: 0.2\nDisallow: /closed\n";
    let site =
        Site::named("site.test").at("/robots.txt", Reply::text(robots)).otherwise(move |seen| {
            seen_times.lock().unwrap().push(Instant::now());
            let host = seen.header("host");
            let urls = ["a", "b", "c", "closed"]
                .map(|page| format!("<url><loc>http://{host}/{page}</loc></url>"));
            match seen.path.as_str() {
                "/sitemap.xml" => {
                    Reply::typed("text/xml", format!("<urlset>{}</urlset>", urls.concat()))
                }
                path => Reply::html(&format!("Page {path}"), &format!("All about {path}.")),
            }
        });
    let site = site.start();
    let run = run_against(&[&site], &["generate", &site.url("/")]).succeeded();
    assert!(run.stdout.contains("Page /c]") && run.stderr.contains("robots.txt"), "{}", run.stderr);
    let times = times.lock().unwrap();
    assert_eq!(times.len(), 4, "{:?}", site.requests());
    assert!(
        times.windows(2).all(|pair| pair[1] - pair[0] >= Duration::from_millis(200)),
        "{times:?}"
    );
}

#[test]
fn verbose_logs_each_request_and_changes_no_output() {
    let site = healthy().start();
    let url = site.url("/a.md");
    let quiet = as_agent(&site, &["fetch", &url]).succeeded();
    assert!(!quiet.stderr.contains("DEBUG"));
    for args in [["-v", "fetch", &url], ["fetch", &url, "--verbose"]] {
        let verbose = as_agent(&site, &args).succeeded();
        assert_eq!(verbose.stdout, quiet.stdout);
        assert!(
            verbose.stderr.contains(&format!("response url={url} status=200")),
            "{}",
            verbose.stderr
        );
    }
    assert!(check(&[&site], &["-v"]).succeeded().stderr.contains("/robots.txt status=200"));
}
