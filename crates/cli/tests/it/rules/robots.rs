//! What robots.txt says.

use super::*;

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
        "MJ12bot/1.4",
        "Google Extended",
        "OpenAI GPTBot",
        "Open AI",
        "Googlebot2",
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
    for own_name in [
        "MJ12bot",
        "archive.org_bot",
        "img2dataset",
        "ChatGPT Agent",
        "Kangaroo Bot",
        "Brightbot 1.0",
        "Sogou web spider",
    ] {
        let site = with_robots(&format!("User-agent: {own_name} | Disallow: /x"));
        assert_eq!(
            check(&[&site.start()], &["--ignore=robots-dialects-differ"]).findings(),
            ["note robots-agent-token:1"],
            "{own_name}"
        );
    }
    expect(
        with_robots("User-agent: ia_archiver | User-agent: Google-Extended | Disallow: /x"),
        &[],
    );
}

#[test]
fn robots_rule_cancelled() {
    let managed = "# BEGIN Cloudflare Managed content | User-agent: * | Allow: / | User-agent: ABot | Disallow: / | # END Cloudflare Managed Content";
    let run = expect(
        with_robots(&format!("{managed} | User-agent: * | Disallow: /")),
        &["warning robots-rule-cancelled:8"],
    );
    assert!(run.text(0, "message").contains("`Allow: /` on line 3 in Cloudflare's managed block"));
    let run = expect(
        with_robots(&format!("{managed} | User-agent: abot | Allow: /")),
        &["warning robots-rule-cancelled:5"],
    );
    assert!(run.text(0, "message").starts_with("`Disallow: /` in Cloudflare's managed block"));
    let run = expect(
        with_robots(
            "User-agent: ABot | User-agent: BBot | Disallow: / | User-agent: BBot | Allow: /",
        ),
        &["warning robots-rule-cancelled:3"],
    );
    assert!(run.text(0, "message").contains("for `BBot`, because `Allow: /` on line 5 cancels it"));
    expect(with_robots(&format!("{managed} | User-agent: * | Disallow: /cart")), &[]);
    expect(
        with_robots(
            "User-agent: * | User-agent: BBot | Disallow: /x | User-agent: BBot | Allow: /x",
        ),
        &[],
    );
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
fn robots_dialects_differ() {
    expect(
        with_robots("User-agent:\u{A0}* | Disallow: /x | Disallow: /y"),
        &["warning robots-syntax:1", "warning robots-dialects-differ:1"],
    );
    let run = check(
        &[&with_robots("User-agent: Googlebot2 | Disallow: /").start()],
        &["--ignore=robots-agent-token"],
    );
    assert_eq!(
        run.findings(),
        ["warning robots-dialects-differ:1", "note robots-dialects-differ:2"]
    );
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
        &["warning robots-dialects-differ:2"],
    );
    expect(
        with_robots("User-agent: AI2Bot | Disallow: /x"),
        &["note robots-agent-token:1", "note robots-dialects-differ:2"],
    );
    expect(with_robots("User-agent: * |  | Disallow: /x"), &["note robots-dialects-differ:3"]);
    expect(
        with_robots(
            "User-agent: * | Disallow: /*.gif$ | Allow: /x/ | Disallow: /ü | Disallow: /*%7C | Disallow: /r?u=%2F | Disallow: /*%2F | Disallow: /{id}/*|x | Disallow: /s/$meta",
        ),
        &[],
    );
}
