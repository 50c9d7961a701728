//! What went wrong for the users of other tools.

use gatepost_testweb::{Reply, Site};

use crate::harness::*;

/// GoogleChrome/lighthouse#17051
#[test]
fn a_byte_order_mark_hides_no_title() {
    let site = with_llms("\u{feff}# Shop\n\n## Docs\n- [A](http://site.test/a.md)\n").start();
    let run = check(&[&site], &[]);
    assert_eq!((run.findings().len(), &run.json()["links"]["checked"]), (0, &1.into()));
    assert_eq!(
        run_against(&[&site], &["llms", "parse", &site.url("/"), "--format=json"]).json()["title"],
        "Shop"
    );
}

/// AnswerDotAI/llms-txt#16
#[test]
fn prose_in_a_section_is_a_warning_and_the_link_is_still_checked() {
    let run = check(
        &[&with_llms(
            "# T\n\n## About\n\nJust words.\n\n## Docs\n- Package: [p](http://site.test/p.md)\n",
        )
        .start()],
        &[],
    );
    assert_eq!(
        run.findings(),
        ["error link-broken:8", "warning llms-structure:5", "warning llms-structure:8"]
    );
}

/// agent-ecosystem/afdocs#8
#[test]
fn a_companion_text_file_needs_no_twin() {
    let site = with_links(&["/llms-full.txt"])
        .at("/llms-full.txt", Reply::text("# All\n\nWords."))
        .start();
    assert_eq!(check(&[&site], &[]).findings(), [""; 0]);
    assert!(!site.requests().iter().any(|request| request.ends_with(".txt.md")));
}

/// agent-ecosystem/afdocs#5
#[test]
fn another_sites_refusal_fails_nothing() {
    let other = Site::named("other.test").otherwise(|_| Reply::empty(403)).start();
    let site = with_links(&["/a.md", "/b.md", "/c.md", &other.url("/d")])
        .at("/b.md", page())
        .at("/c.md", page())
        .start();
    let run = check(&[&site, &other], &["--deny=warnings"]);
    assert_eq!((run.findings(), run.code), (vec!["note link-unconfirmed:7".to_owned()], 0));
    assert!(run.text(0, "message").starts_with("could not confirm"));
}

/// agent-ecosystem/afdocs#54
#[test]
fn a_page_is_covered_by_the_most_specific_file() {
    let site = healthy().at("/docs/llms.txt", Reply::text("# Docs")).start();
    let covering = |path| {
        run_against(&[&site], &["check", &site.url(path), "--format=json"]).json()["llms"]["final_url"].clone()
    };
    assert_eq!(
        ["/docs/a", "/docs", "/docs/llms.txt"].map(covering),
        ["http://site.test/docs/llms.txt"; 3]
    );
    assert_eq!(covering("/docs-old/a"), "http://site.test/llms.txt");
}

/// nuxt-content/nuxt-llms#49
#[test]
fn non_latin_text_needs_its_charset() {
    let run = check(
        &[&healthy()
            .at("/llms.txt", Reply::text("# Довідка").header("content-type", "text/plain"))
            .start()],
        &[],
    );
    assert_eq!(run.findings(), ["warning charset:1"]);
    assert!(run.text(0, "help").contains("charset=utf-8"));
}

/// lycheeverse/lychee#2044
#[test]
fn only_a_permanent_redirect_gets_a_replacement() {
    let site = with_links(&["/a.md", "/t.md"])
        .at("/a.md", Reply::redirect(301, "/b.md"))
        .at("/b.md", Reply::redirect(301, "/c.md"))
        .at("/t.md", Reply::redirect(302, "/u.md"));
    let run = check(&[&site.at("/c.md", page()).at("/u.md", page()).start()], &[]);
    assert_eq!(run.findings(), ["warning link-redirects:4", "note link-redirects:5"]);
    assert!(run.text(0, "message").contains("2 hops"));
    assert_eq!(run.text(0, "help"), "link to http://site.test/c.md");
    assert!(!run.text(1, "help").contains("u.md"));
}

/// oven-sh/bun#40927
#[test]
fn every_link_is_checked_and_the_working_form_is_offered() {
    let paths: Vec<String> = (0..324)
        .map(
            |nth| {
                if nth == 300 { "/docs/x/index.md".to_owned() } else { format!("/docs/{nth}.md") }
            },
        )
        .collect();
    let listed = with_links(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    let site = paths
        .iter()
        .fold(listed, |site, path| site.at(&path.replace("/index", ""), page()))
        .start();
    let run = check(&[&site], &["--max-links=324"]);
    assert_eq!((run.findings(), run.code), (vec!["error link-broken:304".to_owned()], 1));
    assert!(run.text(0, "help").starts_with("http://site.test/docs/x.md works"));
    let requests = site.requests();
    assert!(paths.iter().all(|path| requests.contains(&format!("GET {path}"))));
}

/// GoogleChrome/lighthouse#16983
#[test]
fn an_extension_does_not_make_a_file_invalid() {
    let site = with_robots(
        "User-agent: * | Content-Signal: ai-train=no | License: http://site.test/l.xml | X-New: 1 | Disalow: /p",
    );
    assert_eq!(
        check(&[&site.start()], &[]).findings(),
        ["warning robots-syntax:5", "note robots-syntax:4"]
    );
}

/// proxy-smart/proxy-smart#1181
#[test]
fn a_named_group_that_omits_a_path_cites_both_lines() {
    let run = check(&[&with_robots("User-agent: *\nDisallow: /admin\nDisallow: /api\n\nUser-agent: GPTBot\nDisallow: /admin\n").start()], &[]);
    assert_eq!(run.findings(), ["warning robots-group-drops-default:5"]);
    assert_eq!(run.text(0, "message"), "GPTBot (line 5) may fetch /api, which `*` closes (line 3)");
}
