//! What a site says about use, and `purpose`.

use gatepost_agent::{Preference, Use};

use super::*;

#[tokio::test]
async fn every_channel_is_returned_with_the_page() {
    let page = html(
        "<meta name=robots content=noai><link rel=license type=application/rsl+xml href=/b.xml>",
    )
    .header("content-signal", "ai-input=no")
    .header("link", "</c.xml>; rel=license; type=\"application/rsl+xml\"");
    let tdm = r#"[{"location": "/x", "tdm-reservation": 0}, {"location": "/p*e$", "tdm-reservation": 1, "tdm-policy": "/policy"}, {"location": "/page", "tdm-reservation": 0}]"#;
    let site = site("Content-Usage: search=y, ai-use=y | License: http://site.test/a.xml")
        .at("/page", page)
        .at("/.well-known/tdmrep.json", Reply::text(tdm))
        .start();
    let terms = fetch(&site, |_| {}).await.unwrap().terms;
    let preferences =
        [Use::TrainAi, Use::AiUse, Use::Search].map(|kind| terms.usage.preference(kind));
    assert_eq!(preferences, [Preference::Unknown, Preference::Disallow, Preference::Allow]);
    assert_eq!(
        (terms.tdm_reservation, terms.tdm_policy.unwrap().path(), terms.noai),
        (Some(true), "/policy", true)
    );
    assert_eq!(
        Vec::from_iter(terms.licenses.iter().map(|url| url.path())),
        ["/a.xml", "/c.xml", "/b.xml"]
    );
}

#[tokio::test]
async fn a_purpose_is_refused_by_whichever_channel_says_no() {
    let reserved = Reply::text(r#"[{"location": "/", "tdm-reservation": 1}]"#);
    for (site, rule, page_requests) in [
        (site("Content-Signal: ai-train=no"), "Content-Signal: ai-train=no", 0),
        (
            site("Content-Usage: train-ai=y")
                .at("/page", html("").header("content-usage", "train-ai=n")),
            "Content-Usage: train-ai=n",
            1,
        ),
        (site("").at("/page", html("").header("x-robots-tag", "noai")), "noai", 1),
        (site("").at("/.well-known/tdmrep.json", reserved.clone()), "tdm-reservation: 1", 1),
    ] {
        let site = site.start();
        assert_eq!(refusal(fetch(&site, |it| it.purpose = Some(Use::TrainAi)).await).rule, rule);
        assert_eq!(times_asked(&site, "/page"), page_requests);
        fetch(&site, |it| it.purpose = Some(Use::AiUse)).await.unwrap();
    }
    let lifted = site("")
        .at("/.well-known/tdmrep.json", reserved)
        .at("/page", html("<meta name=tdm-reservation content=0>"))
        .start();
    fetch(&lifted, |it| it.purpose = Some(Use::TrainAi)).await.unwrap();
}

#[tokio::test]
async fn with_a_purpose_the_pages_own_headers_are_seen_though_an_endpoint_serves_it() {
    let site = site("SOM-Endpoint: /som | SOM-Format: markdown")
        .at("/page", html("").header("content-usage", "ai-use=n"))
        .otherwise(|_| Reply::markdown("From the endpoint."))
        .start();
    fetch(&site, |_| {}).await.unwrap();
    assert_eq!(times_asked(&site, "/page"), 0);
    refusal(fetch(&site, |it| it.purpose = Some(Use::AiUse)).await);
    assert_eq!(times_asked(&site, "/som"), 1);
    assert_eq!(
        fetch(&site, |it| it.purpose = Some(Use::Search)).await.unwrap().content,
        "From the endpoint."
    );
}

#[tokio::test]
async fn a_fetch_that_goes_straight_to_the_twin_still_has_the_pages_terms() {
    let page =
        html("<meta name=robots content=noai><link rel=alternate type=text/markdown href=/t.md>");
    let twin = Reply::markdown("Twin").header("x-robots-tag", "noindex");
    let site =
        site("").at("/page", page.header("content-usage", "search=n")).at("/t.md", twin).start();
    let client = client(&[&site]);
    for _ in 0..2 {
        assert_eq!(
            client.fetch(&site.url("/page")).await.unwrap().terms.to_string(),
            "search: disallow, noai"
        );
    }
    assert_eq!(times_asked(&site, "/page"), 1);
}

#[tokio::test]
async fn an_unread_tdmrep_json_is_never_taken_for_silence() {
    let failing = site("").at("/.well-known/tdmrep.json", Reply::empty(503)).start();
    assert!(
        fetch(&failing, |it| it.purpose = Some(Use::TrainAi)).await.unwrap().notes[0]
            .contains("unknown")
    );
    let slow = site("Crawl-delay: 3600").start();
    assert!(matches!(
        fetch(&slow, |it| it.purpose = Some(Use::TrainAi)).await,
        Err(Error::TooSoon { .. })
    ));
    assert_eq!(times_asked(&slow, "/page"), 0);
}
