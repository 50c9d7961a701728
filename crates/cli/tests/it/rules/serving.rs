//! How the two files are served.

use super::*;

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
