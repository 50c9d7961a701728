//! Which form of a page is taken.

use gatepost_agent::{Prefer, Selection, Source};
use serde_json::json;

use super::*;

fn som(url: &str, text: &str) -> Reply {
    let region =
        |role, text| json!({"role": role, "elements": [{"role": "paragraph", "text": text}]});
    let som = json!({"som_version": "0.1", "url": url, "regions": [region("footer", "Legal"), region("main", text)]});
    Reply::typed("application/json", som.to_string())
}

/// With each of the named forms, whose text is its name.
fn offering(forms: &'static [&'static str]) -> Site {
    let has = |form| forms.contains(&form);
    let directives = match (has("endpoint-md"), has("endpoint-som")) {
        (true, _) => "SOM-Endpoint: /som | SOM-Format: markdown",
        (_, true) => "SOM-Endpoint: /som | SOM-Format: SOM/1.0",
        _ => "",
    };
    let head = [
        ("link", "<link rel=alternate type=text/markdown href=/linked.md>"),
        ("link-som", "<link rel=alternate type=application/som+json href=/linked.json>"),
        (
            "json-ld",
            r#"<script type=application/ld+json>{"@graph": [{"@type": "WebPageSemanticRepresentation", "representationUrl": "/ld.json"}]}</script>"#,
        ),
    ];
    let head =
        String::from_iter(head.into_iter().filter(|(form, _)| has(form)).map(|(_, tag)| tag));
    let page = move |seen: &gatepost_testweb::Seen| match seen
        .header("accept")
        .starts_with("text/markdown")
    {
        true if has("accept") => Reply::markdown("accept\n"),
        _ => html(&head),
    };
    let others = move |seen: &gatepost_testweb::Seen| match seen.path.split('?').next().unwrap() {
        "/som" if has("endpoint-md") => Reply::markdown("endpoint-md\n"),
        "/som" => som("http://site.test/page", "endpoint-som"),
        "/linked.md" => Reply::markdown("link\n"),
        "/linked.json" => som("https://www.site.test/page/", "link-som"),
        "/ld.json" => som("/page", "json-ld"),
        "/page.md" => Reply::text("listed\n"),
        "/llms.txt" if has("listed") => Reply::text("# Site\n\n## Docs\n- [Page](page.md)\n"),
        _ => Reply::empty(404),
    };
    site(directives).handle("/page", page).otherwise(others).start()
}

const ALL: [&str; 7] =
    ["endpoint-md", "accept", "link", "listed", "endpoint-som", "link-som", "json-ld"];
const OWN: &str = "# Page\n\nFrom HTML.\n";

#[tokio::test]
async fn each_form_outranks_those_after_it() {
    for (nth, form) in ALL.into_iter().enumerate() {
        let page = fetch(&offering(&ALL[nth..]), |_| {}).await.unwrap();
        assert_eq!(
            (page.content.trim(), page.source),
            (form, if nth < 4 { Source::Markdown } else { Source::Som })
        );
    }
    assert_eq!(fetch(&offering(&[]), |_| {}).await.unwrap().content, OWN);
}

#[tokio::test]
async fn prefer_and_full_page_override_the_order() {
    for (forms, prefer, expected) in [
        (&ALL[..], Prefer::Markdown, "accept\n"),
        (&ALL[1..], Prefer::Som, "endpoint-som\n"),
        (&ALL[..], Prefer::Html, OWN),
    ] {
        assert_eq!(
            fetch(&offering(forms), |it| it.prefer = Some(prefer)).await.unwrap().content,
            expected
        );
    }
    assert_eq!(
        fetch(&offering(&ALL[1..]), |it| it.full_page = true).await.unwrap().content,
        "Legal\n\nendpoint-som\n"
    );
}

#[tokio::test]
async fn with_a_warm_cache_a_page_costs_one_request() {
    for forms in [
        &["endpoint-md"][..],
        &["accept"],
        &["listed"],
        &["link"],
        &["endpoint-som"],
        &["link-som"],
        &[],
    ] {
        let (site, folder) = (offering(forms), tempfile::tempdir().unwrap());
        let fetch = async || {
            builder(&[&site])
                .cache_dir(folder.path())
                .build()
                .unwrap()
                .fetch(&site.url("/page"))
                .await
                .unwrap()
        };
        let (cold, before) = (fetch().await, site.seen().len());
        let warm = fetch().await;
        assert_eq!(
            (warm.content, warm.llms_txt, site.seen().len() - before),
            (cold.content, cold.llms_txt, 1),
            "{forms:?}"
        );
    }
}

#[tokio::test]
async fn junk_falls_to_the_next_form() {
    let markdown = [
        Reply::empty(500),
        Reply::markdown("---\ntitle: A\n---\n"),
        Reply::text("500 Internal Server Error"),
        Reply::markdown("<?xml version=\"1.0\"?><Error/>"),
        Reply::markdown(" \n"),
        html(""),
        Reply::markdown("<!DOCTYPE html><p>x"),
        Reply::markdown(r#"{"error": 1}"#),
        Reply::markdown("# Page not found\n"),
        Reply::markdown(b"\x89PNG\0\0"),
        Reply::markdown("Old").header("age", "61"),
    ];
    let soms = [
        som("http://site.test/", "Home"),
        som("/page", "[3 more paragraphs, ~900 chars]"),
        Reply::text("{}"),
        Reply::text("[".repeat(100_000)),
    ];
    for (format, junk) in
        markdown.map(|it| ("markdown", it)).into_iter().chain(soms.map(|it| ("SOM/1.0", it)))
    {
        let site =
            site(&format!("SOM-Endpoint: /som | SOM-Format: {format} | SOM-Freshness: 60"))
                .otherwise(move |seen| {
                    if seen.path.starts_with("/som") { junk.clone() } else { Reply::empty(404) }
                })
                .start();
        let page = fetch(&site, |_| {}).await.unwrap();
        assert_eq!(
            (page.content.as_str(), page.notes.len(), times_asked(&site, "/som?url=http%3A%2F%2F")),
            (OWN, 1, 1)
        );
    }
    for junk in [Reply::empty(406), Reply::markdown("")] {
        let page = move |seen: &gatepost_testweb::Seen| {
            if seen.header("accept").contains("markdown") { junk.clone() } else { html("") }
        };
        assert_eq!(
            fetch(&site("").handle("/page", page).start(), |_| {}).await.unwrap().content,
            OWN
        );
    }
}

#[tokio::test]
async fn a_page_that_keeps_us_out_is_not_got_another_way() {
    let site = site("SOM-Endpoint: /som")
        .at("/page", Reply::empty(403))
        .otherwise(|_| som("/page", "Paid"))
        .start();
    assert!(matches!(fetch(&site, |_| {}).await, Err(Error::Status { status: 403, .. })));
    assert_eq!(site.seen().len(), 2);
}

#[tokio::test]
async fn markdown_is_untouched_and_an_endpoints_scope_and_budget_hold() {
    let text = format!(
        "Title\r\n=====\r\n<!-- kept -->\r\n\r\n* [rel](a.md)  \r\n\r\n{}",
        "Some words.\r\n\r\n".repeat(50)
    );
    let reply = Reply::markdown(text.clone());
    let site = site("SOM-Endpoint: /som | SOM-Format: markdown | SOM-Scope: article-body | SOM-Token-Budget: 40").otherwise(move |_| reply.clone()).start();
    let page = fetch(&site, |_| {}).await.unwrap();
    let excerpt = page.excerpt(&Selection::default()).unwrap();
    assert!(
        page.content == text && (30..=40).contains(&excerpt.tokens) && excerpt.next_index.is_some()
    );
    assert!(fetch(&site, |it| it.full_page = true).await.unwrap().content.starts_with("[Home]"));
}

#[tokio::test]
async fn the_covering_llms_txt_is_the_announced_or_else_the_nearest_real_one() {
    let file = || Reply::text("# Site\n\n## Docs\n- [A](a.md)\n");
    let deep = format!("/docs/{}page", "a/".repeat(30));
    let site = site("")
        .at(&deep, html(""))
        .at("/any/page", html(""))
        .at("/docs/told", html("").header("link", "</meta/llms.txt>; rel=describedby"))
        .at("/llms.txt", file())
        .at("/docs/llms.txt", file())
        .at("/meta/llms.txt", file())
        .otherwise(
            move |seen| if seen.path.starts_with("/any/") { file() } else { Reply::empty(404) },
        )
        .start();
    for (page, covering) in [
        (deep.as_str(), "/docs/llms.txt"),
        ("/docs/told", "/meta/llms.txt"),
        ("/any/page", "/llms.txt"),
    ] {
        assert_eq!(
            client(&[&site]).fetch(&site.url(page)).await.unwrap().llms_txt.unwrap().path(),
            covering
        );
    }
    assert_eq!(times_asked(&site, "/docs/a/"), 5);
}

#[tokio::test]
async fn other_content_is_decoded_passed_on_or_named() {
    for (reply, source, content) in [
        (
            Reply::typed("text/html", b"<meta charset=shift_jis><p>\x93\xFA\x96\x7B"),
            Source::Html,
            "日本\n",
        ),
        (Reply::typed("application/json", "{\"a\": \"<b>\"}"), Source::Text, "{\"a\": \"<b>\"}"),
        (
            Reply::typed("text/html", b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR"),
            Source::Binary,
            "Binary content, which is not shown: text/html, 16 bytes. To save it, use `gatepost fetch --raw URL > FILE`.\n",
        ),
    ] {
        let page = fetch(&site("").at("/page", reply).start(), |_| {}).await.unwrap();
        assert_eq!((page.source, page.content.as_str()), (source, content));
    }
}

#[tokio::test]
async fn a_twin_that_leads_home_and_a_paywalled_endpoint_are_passed_over() {
    let site = site("SOM-Endpoint: /som | SOM-Format: markdown | SOM-Paywall: /x/* /pa*")
        .at("/page", html("<link rel=alternate type=text/markdown href=/page.md>"))
        .at("/page.md", Reply::redirect(302, "/index.md"))
        .at("/index.md", Reply::markdown("# Home"))
        .start();
    assert_eq!(
        (fetch(&site, |_| {}).await.unwrap().content.as_str(), times_asked(&site, "/som")),
        (OWN, 0)
    );
}

#[tokio::test]
async fn a_page_that_only_refreshes_is_followed_as_a_redirect_is() {
    let stub = |to: &str| {
        Reply::typed(
            "text/html",
            format!("<meta http-equiv=Refresh content=\"0; URL='{to}'\">Moved"),
        )
    };
    let site = site("Disallow: /x").at("/old", stub("page")).at("/closed", stub("/x")).start();
    let page = client(&[&site]).fetch(&site.url("/old")).await.unwrap();
    assert_eq!((page.final_url.path(), page.content.as_str()), ("/page", OWN));
    refusal(client(&[&site]).fetch(&site.url("/closed")).await);
}

#[tokio::test]
async fn a_repeated_heading_is_found_by_its_anchor_its_number_or_its_parent() {
    let html = "<h2>Client</h2><h3>Errors</h3>a<section id=s><h2>Server</h2><h3 id=sec-3>Errors</h3>b</section>";
    let page = fetch(&site("").at("/page", Reply::typed("text/html", html)).start(), |_| {})
        .await
        .unwrap();
    for (name, start) in [
        ("#sec-3", "### Errors"),
        ("errors-1", "### Errors"),
        ("Server > Errors", "### Errors"),
        ("s", "## Server"),
    ] {
        let mut selection = Selection::default();
        selection.section = Some(name.to_owned());
        let section = page.excerpt(&selection).unwrap().content;
        assert!(section.starts_with(start) && section.ends_with("b\n"), "{name}: {section}");
    }
}
