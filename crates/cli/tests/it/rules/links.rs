//! Where the links lead.

use super::*;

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
        &["note training-opt-out-missing:1", "note link-disallowed:2"],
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
