//! For each rule, sites that have the fault and sites that only come near it. A case lists every
//! finding of the whole check, so a false alarm from another rule fails it too.

use std::time::Duration;

use gatepost_testweb::{Reply, SiteBuilder};

use crate::harness::*;

#[track_caller]
fn expect(site: SiteBuilder, findings: &[&str]) -> Run {
    let run = check(&[&site.start()], &["--timeout=3"]);
    assert_eq!(run.findings(), findings, "{}", run.stdout.split("\"robots\":").next().unwrap());
    assert_eq!(run.code, i32::from(findings.iter().any(|finding| finding.starts_with("error"))));
    run
}

/// The home page of [`healthy`] announces the llms.txt, which is a fault once there is none.
fn with_llms_reply(reply: Reply) -> SiteBuilder {
    healthy()
        .at("/llms.txt", reply)
        .at("/", Reply::html("Acme", "<link rel=alternate type=text/markdown href=/a.md>"))
}

fn with_robots_header(name: &str, value: &str) -> SiteBuilder {
    healthy().at("/robots.txt", Reply::text(ROBOTS).header(name, value))
}

#[test]
fn every_rule_has_a_test_of_its_name() {
    for rule in gatepost_audit::RULES {
        assert!(
            include_str!("rules.rs").contains(&format!("fn {}()", rule.name.replace('-', "_"))),
            "{}",
            rule.name
        );
    }
}

#[test]
fn robots_unreachable() {
    for reply in
        [Reply::empty(503), Reply::empty(429), Reply::text(ROBOTS).after(Duration::from_secs(9))]
    {
        let run = expect(healthy().at("/robots.txt", reply), &["error robots-unreachable"]);
        assert_eq!(run.json()["stances"]["GPTBot"]["access"], "blocked");
    }
    expect(healthy(), &[]);
}

#[test]
fn robots_missing() {
    let s3 = Reply::typed(
        "application/xml",
        "<?xml version=\"1.0\"?><Error><Code>AccessDenied</Code></Error>",
    )
    .status(403);
    for reply in [Reply::empty(404), Reply::text(""), Reply::text("# Nothing to hide\n"), s3] {
        let run = expect(healthy().at("/robots.txt", reply), &["note robots-missing"]);
        assert_eq!(run.json()["stances"]["GPTBot"]["access"], "allowed");
    }
    expect(with_robots("User-agent: * | Disallow:"), &[]);
}

#[test]
fn llms_missing() {
    expect(with_llms_reply(Reply::empty(404)), &["note llms-missing"]);
    expect(with_llms_reply(Reply::empty(500)), &["warning llms-missing"]);
    expect(with_llms("# Acme"), &[]);
}

#[test]
fn not_the_file() {
    expect(healthy().at("/robots.txt", Reply::html("Acme", "Welcome")), &["error not-the-file:1"]);
    expect(with_llms_reply(Reply::text(ROBOTS)), &["error not-the-file:1"]);
    expect(with_llms_reply(Reply::text("")), &["error not-the-file"]);
    expect(
        with_llms_reply(Reply::markdown("---\ntitle: Home\n---\n[Skip to content](#a)\n# Hi")),
        &["error not-the-file:1"],
    );

    let echo = |seen: &gatepost_testweb::Seen| {
        Reply::text(format!("# Acme\n\n> Welcome to {}.", seen.path))
    };
    let run = expect(
        with_llms_reply(page()).handle("/llms.txt", echo).otherwise(echo),
        &["error not-the-file:1"],
    );
    assert_eq!(run.json()["llms"]["reason"], "catch-all");
    expect(healthy().otherwise(|_| Reply::html("Acme", "Welcome")), &[]);
}

#[test]
fn challenge() {
    let wall = Reply::html("Just a moment...", "");
    expect(healthy().at("/robots.txt", wall.clone()), &["error challenge"]);
    expect(with_llms_reply(wall.status(403)), &["error challenge"]);
    expect(healthy().at("/robots.txt", Reply::empty(403)), &["warning challenge"]);
    expect(with_llms("# Acme\n\n> Access denied? Just a moment: we solve a captcha."), &[]);
}

#[test]
fn crawler_refused() {
    let picky = |token: &'static str, other: Reply| {
        healthy().handle("/robots.txt", move |seen| {
            let agent = seen.header("user-agent");
            assert!(agent.starts_with("gatepost/"));
            if agent.contains(token) { other.clone() } else { Reply::text(ROBOTS) }
        })
    };
    let run = expect(picky("GPTBot", Reply::empty(403)), &["note crawler-refused"]);
    assert_eq!(run.text(0, "message"), "for GPTBot, robots.txt answers 403");
    expect(
        picky("ClaudeBot", Reply::text("User-agent: *\nDisallow: /")),
        &["note crawler-refused"],
    );
    expect(picky("ClaudeBot", Reply::text(format!("# Served at 10:01\n{ROBOTS}"))), &[]);

    let site = healthy().start();
    check(&[&site], &["--ignore=crawler-refused"]);
    assert!(site.seen().iter().all(|seen| !seen.header("user-agent").contains("Bot")));
}

#[test]
fn file_redirects() {
    let chain = |hops: usize| {
        let site = (1..hops).fold(healthy(), |site, hop| {
            site.at(&format!("/r{hop}"), Reply::redirect(301, &format!("/r{}", hop + 1)))
        });
        site.at("/robots.txt", Reply::redirect(301, "/r1"))
            .at(&format!("/r{hops}"), Reply::text(ROBOTS))
    };
    expect(chain(5), &[]);
    expect(chain(6), &["error file-redirects"]);
    expect(with_llms_reply(Reply::redirect(302, "/llms.txt")), &["error file-redirects"]);

    let run = expect(
        with_llms_reply(Reply::redirect(301, "http://gone.test/llms.txt")),
        &["error file-redirects"],
    );
    let llms = &run.json()["llms"];
    assert_eq!(
        (&llms["state"], &llms["reason"], &llms["status"]),
        (&"error".into(), &"dns-nxdomain".into(), &301.into())
    );
}

#[test]
fn content_type() {
    expect(with_robots_header("content-type", "text/html"), &["warning content-type"]);
    expect(with_robots_header("content-type", "text/markdown"), &["warning content-type"]);
    expect(with_robots_header("content-type", "Text/Plain"), &[]);
    expect(
        healthy().at("/llms.txt", Reply::text("# Acme").header("content-type", "text/markdown")),
        &[],
    );
}

#[test]
fn charset() {
    let served = |body: &[u8], content_type| {
        healthy().at("/robots.txt", Reply::text(body).header("content-type", content_type))
    };
    let utf16: Vec<u8> = ROBOTS.encode_utf16().flat_map(u16::to_le_bytes).collect();
    expect(
        served("User-agent: *\nDisallow: /ü".as_bytes(), "text/plain; charset=iso-8859-1"),
        &["warning charset:2"],
    );
    expect(
        served(b"User-agent: *\nDisallow: /caf\xE9/", "text/plain; charset=utf-8"),
        &["warning charset:2"],
    );
    expect(
        served("# Grüße\nUser-agent: *\nDisallow:".as_bytes(), "text/plain"),
        &["note charset:1"],
    );
    expect(served(&utf16, "text/plain"), &["error charset"]);
    expect(served("\u{feff}User-agent: *\nDisallow:".as_bytes(), "text/plain"), &[]);
    expect(served("User-agent: *\nDisallow: /ü".as_bytes(), "text/plain;charset=\"UTF-8\""), &[]);
}

#[test]
fn cache_lifetime() {
    expect(
        with_robots_header("cache-control", "max-age=86401, stale-if-error=1"),
        &["warning cache-lifetime"],
    );
    expect(
        with_robots_header("cache-control", "max-age=60, s-maxage=604800, stale-if-error=1"),
        &["warning cache-lifetime"],
    );
    let expires = Reply::text(ROBOTS).header("expires", "Thu, 31 Dec 2099 00:00:00 GMT");
    expect(
        healthy().at("/robots.txt", expires.clone().header("cache-control", "stale-if-error=1")),
        &["warning cache-lifetime"],
    );
    expect(healthy().at("/robots.txt", expires), &[]);
    expect(with_robots_header("cache-control", "max-age=86400, stale-if-error=604800"), &[]);
}

#[test]
fn cache_stale() {
    expect(with_robots_header("cache-control", "max-age=60"), &["note cache-stale"]);
    expect(with_robots_header("cache-control", "max-age=60, Stale-While-Revalidate=60"), &[]);
}

#[test]
fn robots_too_large() {
    let padding = format!("#{}\n", "x".repeat(998)).repeat(512);
    expect(
        with_robots(&format!("{ROBOTS}{padding}Disallow: /late\n")),
        &["error robots-too-large:515"],
    );
    expect(with_robots(&format!("{ROBOTS}{padding}# the end\n")), &[]);
}

#[test]
fn robots_syntax() {
    for line in [
        "Disalow: /x",
        "Alow: /x",
        "Disallow /x",
        "Disallow: x",
        "Disallow: https://site.test/x",
        "Disallow: /x,/y",
        "Crawl-delay: slow",
        "some words",
    ] {
        expect(with_robots(&format!("User-agent: * | {line}")), &["warning robots-syntax:2"]);
    }
    expect(with_robots("Disallow: /x | User-agent: * | Disallow:"), &["warning robots-syntax:1"]);
    expect(
        with_robots("User-agent: * | Disallow:\u{a0}/x"),
        &["warning robots-syntax:2", "warning robots-dialects-differ:2"],
    );
    expect(with_robots("User-agent: * Disallow: /x"), &["warning robots-syntax:1"]);
    expect(with_robots("User-agent: * | Noindex: /x"), &["note robots-syntax:2"]);
    expect(
        with_robots(
            "USER-AGENT : * # all | disallow:*.gif$ | Disallow: | Crawl-delay: 0.5 | Host: site.test",
        ),
        &[],
    );
}

#[test]
fn robots_group_merge() {
    expect(
        with_robots("User-agent: * | Crawl-delay: 4 |  | User-agent: BadBot | Disallow: /x"),
        &["warning robots-group-merge:2"],
    );
    expect(
        with_robots("User-agent: A | Crawl-delay: 4 | User-agent: B | Crawl-delay: 9"),
        &["note robots-group-merge:2"],
    );
    expect(
        with_robots(
            "User-agent: * | Crawl-delay: 4 | Disallow: | User-agent: BadBot | Disallow: /",
        ),
        &[],
    );
    expect(
        with_robots("User-agent: A | # and | User-agent: B | Crawl-delay: 4 | Disallow: /"),
        &[],
    );
}

#[test]
fn robots_group_drops_default() {
    let with_group = |rules: &str| {
        with_robots(&format!("User-agent: * | Disallow: /api | User-agent: FooBot | {rules}"))
    };
    expect(with_group("Disallow: /x"), &["warning robots-group-drops-default:3"]);
    expect(with_group("Crawl-delay: 1"), &["warning robots-group-drops-default:3"]);
    expect(with_group("Allow: /"), &["note robots-group-drops-default:3"]);
    for deliberate in ["Allow: /api", "Disallow: /", "Disallow: /ap*"] {
        expect(with_group(deliberate), &[]);
    }
    expect(
        with_robots("User-agent: * | Disallow: / | User-agent: FooBot | Disallow: /x"),
        &["note link-disallowed:2"],
    );
}

#[test]
fn robots_agent_token() {
    for agent in [
        "Mozilla/5.0 (compatible; FooBot/1.0)",
        "anthropic-ai",
        "MJ12bot",
        "ABot, BBot",
        "Foo Bot",
        "GTPBot",
    ] {
        let site = with_robots(&format!("User-agent: {agent} | Disallow: /x"));
        assert_eq!(
            check(&[&site.start()], &["--ignore=robots-dialects-differ"]).findings(),
            ["warning robots-agent-token:1"]
        );
    }
    expect(
        with_robots("User-agent: Claude-Web | User-agent: ClaudeBot | Disallow: /x"),
        &["note robots-agent-token:1"],
    );
    expect(with_robots("User-agent: ia_archiver | User-agent: Google-Extended | Disallow: /"), &[]);
}

#[test]
fn robots_reveals_path() {
    for path in ["/secret-plans/", "/old/db.sql", "/.git/"] {
        expect(
            with_robots(&format!("User-agent: * | Disallow: {path}")),
            &["note robots-reveals-path:2"],
        );
    }
    expect(
        with_robots(
            "User-agent: * | Disallow: /admin | Disallow: /user/password | Disallow: /*.sql$ | Disallow: /secretary",
        ),
        &[],
    );
}

#[test]
fn sitemap_broken() {
    let with_sitemap = |url: &str| {
        with_robots(&format!("{ROBOTS}Sitemap: {url}"))
            .at("/s.xml", Reply::typed("application/xml", "<urlset/>"))
    };
    for url in
        ["/s.xml", "http://site.test/gone.xml", "http://site.test/", "http://gone.test/s.xml"]
    {
        expect(with_sitemap(url), &["error sitemap-broken:3"]);
    }
    expect(with_sitemap("http://site.test/s.xml"), &[]);
}

#[test]
fn llms_title() {
    expect(with_llms("## Docs\n- [A](/a.md)"), &["error llms-title:1"]);
    expect(with_llms("#Acme\n\n## Docs\n- [A](/a.md)"), &["error llms-title:1"]);
    expect(with_llms("Acme\n====\n\n## Docs\n- [A](/a.md)"), &[]);
}

#[test]
fn llms_structure() {
    expect(
        with_llms("Generated by X\n\n# Acme\n\n## Docs\n- [A](/a.md) - notes"),
        &["warning llms-structure:1", "note llms-structure:6"],
    );
    expect(
        with_llms(
            "# Acme\n\nBase URL: http://site.test\n\n### Notes\n\n## Docs\n\nStart here.\n\n* [A](a.md): notes",
        ),
        &[],
    );
}

#[test]
fn llms_too_long() {
    let items = |range: std::ops::Range<usize>| {
        range.map(|nth| format!("- [A](/a.md#{nth})\n")).collect::<String>()
    };
    expect(with_llms(&format!("# Acme\n## Docs\n{}", items(0..201))), &["warning llms-too-long"]);
    expect(with_llms(&format!("# Acme\n\n{}", "é".repeat(50_000))), &["warning llms-too-long"]);
    expect(
        with_llms(&format!(
            "# Acme\n\n{}\n## Docs\n{}## Optional\n{}",
            "é".repeat(40_000),
            items(0..200),
            items(200..900)
        )),
        &[],
    );
    assert_eq!(
        check(&[&healthy().start()], &["--max-links=0"]).findings(),
        ["warning llms-too-long"]
    );
}

#[test]
fn llms_access_rules() {
    let with_details =
        |details: &str| with_llms(&format!("# Acme\n\n{details}\n\n## Docs\n- [A](/a.md)"));
    expect(
        with_details("User-agent: *\nDisallow: /x"),
        &["warning llms-access-rules:3", "warning llms-access-rules:4"],
    );
    expect(with_details("Allow: two days for delivery\n\n```\nUser-agent: *\n```"), &[]);
}

#[test]
fn llms_duplicate_link() {
    expect(with_links(&["/a.md", "http://site.test/a.md"]), &["warning llms-duplicate-link:5"]);
    expect(with_links(&["/a.md#one", "/a.md#two"]), &[]);
}

#[test]
fn link_broken() {
    let site = with_links(&[
        "http://[",
        "/gone.md",
        "/500.md",
        "/403.md",
        "/loop.md",
        "http://gone.test/",
    ])
    .at("/500.md", Reply::empty(500))
    .at("/403.md", Reply::empty(403))
    .at("/loop.md", Reply::redirect(301, "/loop.md"));
    expect(
        site,
        &[4, 5, 6, 7, 8, 9]
            .map(|line| format!("error link-broken:{line}"))
            .each_ref()
            .map(String::as_str),
    );

    expect(
        with_links(&["htps://site.test/a.md", "file:///a.md"]),
        &["error link-broken:4", "error link-broken:5"],
    );
    let leak = run_against(
        &[&with_links(&["http://localhost:1/a.md"]).start()],
        &["check", "http://site.test", "--format=json"],
    );
    assert_eq!(leak.findings(), ["warning link-broken:4"]);

    let refuses_head = |seen: &gatepost_testweb::Seen| {
        if seen.method == "HEAD" {
            Reply::empty(405)
        } else {
            Reply::typed("application/pdf", "%PDF-")
        }
    };
    expect(
        with_links(&["/a.pdf", "mailto:a@site.test", "#docs"]).handle("/a.pdf", refuses_head),
        &[],
    );
}

#[test]
fn link_soft_404() {
    let dead = ["error link-soft-404:4"];
    expect(
        with_links(&["/b.md"]).at("/b.md", Reply::html("Page not found | Acme", "Sorry")),
        &dead,
    );
    expect(with_links(&["/b.md"]).at("/b.md", Reply::markdown("# 404: Not Found")), &dead);
    expect(with_links(&["/b.md"]).at("/b.md", Reply::redirect(302, "/")), &dead);
    expect(
        with_links(&["/b.md", "/a.md"])
            .otherwise(|seen| Reply::html("Acme", &format!("Looking for {}?", seen.path))),
        &dead,
    );
    expect(
        with_links(&["/b.md"])
            .at("/b.md", Reply::redirect(302, "/404.html"))
            .at("/404.html", Reply::html("Oops", "")),
        &dead,
    );
    let article =
        Reply::markdown(format!("# 404 Not Found\n\n{}", "What this status means. ".repeat(200)));
    expect(with_links(&["/b.md"]).at("/b.md", article), &["note link-unconfirmed:4"]);
    let about_errors = with_links(&["/b.md", "/errors/404.md"]);
    expect(
        about_errors
            .at("/b.md", Reply::markdown("# Fixing 404 errors"))
            .at("/errors/404.md", Reply::markdown("# 404 Not Found")),
        &[],
    );
}

#[test]
fn link_redirects() {
    let run = expect(
        with_links(&["/old.md#part"]).at("/old.md", Reply::redirect(308, "/a.md")),
        &["warning link-redirects:4"],
    );
    assert_eq!(run.text(0, "help"), "link to http://site.test/a.md#part");
    expect(with_links(&["/a.md#part"]), &[]);
}

#[test]
fn link_disallowed() {
    let run = expect(
        with_robots("User-agent: Claude-User | Disallow: /*.md$"),
        &["error link-disallowed:4"],
    );
    assert_eq!(
        run.text(0, "message"),
        "robots.txt closes http://site.test/a.md to Claude-User (line 2)"
    );
    expect(with_robots("User-agent: GPTBot | Disallow: /a"), &["warning link-disallowed:4"]);
    expect(with_robots("User-agent: * | Disallow: /*.txt"), &["error link-disallowed"]);
    expect(
        with_links(&["/a.md", "/a.md#b"])
            .at("/robots.txt", Reply::text("User-agent: GPTBot\nDisallow: /")),
        &["note link-disallowed:2"],
    );
    expect(
        healthy().at("/a.md", Reply::redirect(302, "/cart.md")).at("/cart.md", page()),
        &["error link-disallowed:4", "note link-redirects:4"],
    );
    expect(
        with_robots("User-agent: PerplexityBot | Allow: /$ | Disallow: /"),
        &["note link-disallowed:3"],
    );
    expect(
        with_robots("User-agent: PerplexityBot | Allow: /llms.txt | Disallow: /"),
        &["error link-disallowed:4"],
    );
    expect(with_robots("User-agent: Googlebot | Disallow: /*.md$"), &[]);
}

#[test]
fn link_not_markdown() {
    let with_page = |body: &str| with_links(&["/b.html"]).at("/b.html", Reply::html("B", body));
    expect(with_page("Words"), &["note link-not-markdown:4"]);
    expect(
        healthy().at("/a.md", Reply::html("Just a moment of calm", "Words")),
        &["warning link-not-markdown:4"],
    );
    expect(
        with_page("Words").otherwise(|_| Reply::html("Acme", "Welcome")),
        &["note link-not-markdown:4"],
    );
    for twin in ["/b.html.md", "/b.md"] {
        let run = expect(with_page("Words").at(twin, page()), &["warning link-not-markdown:4"]);
        assert_eq!(run.text(0, "help"), format!("link to http://site.test{twin}"));
    }
    expect(
        with_page("<link rel=alternate type=text/markdown href=/a.md>"),
        &["warning link-not-markdown:4"],
    );
    expect(
        healthy().at("/a.md", Reply::typed("application/octet-stream", "# A\n\n<div>Words</div>")),
        &[],
    );
}

#[test]
fn link_unconfirmed() {
    expect(with_links(&["http://127.0.0.2:1/"]), &["note link-unconfirmed:4"]);
    expect(with_links(&["/mcp"]).at("/mcp", Reply::empty(405)), &["note link-unconfirmed:4"]);
    expect(with_links(&["/a.md"]), &[]);
}

#[test]
fn link_relations() {
    expect(healthy().at("/", Reply::html("Acme", "Welcome")), &["note link-relations"]);
    expect(
        healthy()
            .at("/", Reply::html("Acme", "<link rel=alternate type=text/markdown href=/gone.md>")),
        &["warning link-relations"],
    );
    expect(
        healthy().at("/a.md", page().header("link", "</docs/llms.txt>; rel=describedby")),
        &["warning link-relations"],
    );
    expect(healthy().at("/a.md", page().header("link", "</gone.rdf>; rel=describedby")), &[]);
}

#[test]
fn agent_card() {
    let card = |skills: &str, rest: &str| {
        let common = r#""name":"A","description":"d","version":"1","capabilities":{},"defaultInputModes":["text/plain"],"defaultOutputModes":["text/plain"]"#;
        Reply::typed("application/json", format!(r#"{{{common},"skills":[{skills}],{rest}}}"#))
    };
    let skill = r#"{"id":"s","name":"S","description":"d","tags":["t"]}"#;
    let v1 = r#""supportedInterfaces":[{"url":"https://a.test/rpc","protocolBinding":"JSONRPC","protocolVersion":"1.0"}]"#;
    let v0_3 = r#""url":"https://a.test/rpc","protocolVersion":"0.3""#;
    let linking = |path: &str, reply| with_links(&[path]).at(path, reply);
    const CARD: &str = "/.well-known/agent-card.json";

    let run = expect(linking("/agents/a.json", card(r#"{"id":1}"#, v1)), &["error agent-card:4"]);
    assert!(
        run.text(0, "message")
            .contains("`skills[0].id` must be a string, `skills[0].name` is missing")
    );
    for invalid in
        [card("", v1), Reply::html("Acme", "Hello"), Reply::typed("application/json", "{}")]
    {
        expect(linking(CARD, invalid), &["error agent-card:4"]);
    }
    for valid in [card(skill, v1), card(skill, v0_3), card("", v0_3)] {
        expect(linking(CARD, valid), &[]);
    }
    expect(linking("/openapi.json", Reply::typed("application/json", r#"{"name":"A"}"#)), &[]);
}

#[test]
fn robots_dialects_differ() {
    let run = expect(
        with_robots("User-agent: * | Disallow: /my files"),
        &["warning robots-dialects-differ:2"],
    );
    assert_eq!(
        run.text(0, "message"),
        "for `*`, http://site.test/my%20files is closed by RFC 9309 but open by Google's matcher"
    );
    expect(with_robots("User-agent: * | Disallow: /%7Eu"), &["warning robots-dialects-differ:2"]);
    expect(
        with_robots("User-agent: * | Disallow: /d/ | Allow: /d/index.html"),
        &["warning robots-dialects-differ:3"],
    );
    expect(
        with_robots("User-agent: * | Disallow-Training: /"),
        &["warning robots-dialects-differ:2", "note robots-syntax:2"],
    );
    expect(
        with_robots("User-agent: * | Content-Usage: search=y | User-agent: BadBot | Disallow: /"),
        &["warning robots-dialects-differ:4"],
    );
    expect(
        with_robots("User-agent: AI2Bot | Disallow: /x"),
        &["warning robots-agent-token:1", "note robots-dialects-differ:2"],
    );
    expect(with_robots("User-agent: * |  | Disallow: /x"), &["note robots-dialects-differ:3"]);
    expect(
        with_robots(
            "User-agent: * | Disallow: /*.gif$ | Allow: /x/ | Disallow: /ü | Disallow: /*%7C | Disallow: /r?u=%2F | Disallow: /*%2F",
        ),
        &[],
    );
}

#[test]
fn usage_syntax() {
    let lines = [
        "Content-Usage: train-ai = n",
        "Content-Usage: ai=n",
        "Content-Usage: train-ai=no",
        "Content-Usage: /x",
        "Content-Signal: train-ai=no",
    ];
    for line in lines {
        expect(with_robots(&format!("User-agent: * | {line}")), &["warning usage-syntax:2"]);
    }
    expect(
        with_robots("Content-Signal: search=yes | User-agent: * | Disallow:"),
        &["warning usage-syntax:1"],
    );
    expect(with_robots("User-agent: * | Content-Usage: future=y"), &["note usage-syntax:2"]);
    expect(
        healthy().at("/a.md", page().header("content-usage", "Train-AI=n")),
        &["warning usage-syntax"],
    );
    expect(
        with_robots(
            "User-agent: * | Content-Usage: /x/ train-ai=n;why=1 | Content-Signal: ai-train=no, use=reference",
        ),
        &[],
    );
}

#[test]
fn usage_conflict() {
    let site = |line: &str, header| {
        with_robots(&format!("User-agent: * | {line}"))
            .at("/a.md", page().header("content-signal", header))
    };
    let run =
        expect(site("Content-Usage: train-ai=n", "ai-train=yes"), &["warning usage-conflict:2"]);
    let message = "Content-Usage on line 2 disallows train-ai for http://site.test/a.md, but the Content-Signal header allows it";
    assert_eq!(run.text(0, "message"), message);
    expect(site("Content-Usage: search=y", "search=no"), &["warning usage-conflict:2"]);
    expect(
        site("Content-Usage: search=y | Content-Signal: search=no", "ai-train=no"),
        &["warning usage-conflict:3"],
    );
    expect(
        site("Content-Usage: train-ai=n | Content-Usage: /a train-ai=y", "ai-train=yes, search=no"),
        &[],
    );
}

fn with_som(directives: &str, answer: Reply) -> SiteBuilder {
    with_robots(&format!("{ROBOTS}SOM-Endpoint: http://site.test/som | {directives}"))
        .at("/som?url=http%3A%2F%2Fsite.test%2F", answer)
}

#[test]
fn som_directive() {
    for directive in
        ["SOM-Scope: all", "SOM-Freshness: 1h", "SOM-Token-Budget: 0", "SOM-Format: SOM/1.0"]
    {
        expect(
            with_som(&format!("SOM-Format: markdown | {directive}"), page()),
            &["warning som-directive:5"],
        );
    }
    expect(with_som("SOM-Scope: full-page", page()), &["warning som-directive:3"]);
    expect(with_robots("SOM-Endpoint: /som | SOM-Format: markdown"), &["warning som-directive:1"]);
    expect(with_som("SOM-Format: pdf", page()), &["note som-directive:4"]);
    expect(
        with_som(
            "som-format: Markdown | SOM-Format: markdown | SOM-Freshness: 0 | SOM-Rate-Limit: 60/minute",
            page(),
        ),
        &[],
    );
}

#[test]
fn som_endpoint() {
    let som = |url: &str| {
        Reply::typed(
            "application/json",
            format!(r#"{{"som_version":"0.1","url":"{url}","regions":[]}}"#),
        )
    };
    let wrong = [
        Reply::empty(404),
        Reply::empty(502),
        Reply::html("Acme", "Hello"),
        page(),
        Reply::typed("application/json", "{}"),
        som("http://site.test/b"),
    ];
    for answer in wrong {
        expect(with_som("SOM-Format: SOM/1.0", answer), &["error som-endpoint:3"]);
    }
    expect(with_som("SOM-Format: markdown", som("http://site.test/")), &["error som-endpoint:3"]);
    expect(with_som("SOM-Format: SOM/1.0", som("http://site.test/")), &[]);
    expect(with_som("SOM-Format: SOM/1.0 | SOM-Auth: bearer", Reply::empty(401)), &[]);
}
