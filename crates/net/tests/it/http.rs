//! Headers, connections, retries and probes.

use std::sync::atomic::{AtomicUsize, Ordering};

use gatepost_evidence::FileKind;
use gatepost_testweb::{Authority, Reply};

use crate::*;

#[tokio::test]
async fn headers_that_curl_accepts_are_accepted() {
    let many = "X-Many: 1\r\n".repeat(120);
    for odd in [
        "Set-Cookie: a=\x01\r\n",
        "X Space: 1\r\n",
        "X-After : 1\r\n",
        "X-Fold: a\r\n b\r\n",
        &many,
    ] {
        let exchange =
            get_raw(format!("HTTP/1.1 200 OK\r\n{odd}Content-Length: 2\r\n\r\nok")).await;
        assert_eq!((outcome(&exchange), text(&exchange)), ((Some(200), None), "ok"), "{odd}");
    }
}

#[tokio::test]
async fn early_hints_are_not_the_answer() {
    let exchange = get_raw("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n").await;
    assert_eq!(outcome(&exchange), (Some(200), None));
}

#[tokio::test]
async fn a_timeout_and_a_non_http_answer_have_their_own_causes() {
    assert_eq!(outcome(&get_raw("").await), (None, Some(Cause::Reset)));
    assert_eq!(outcome(&get_raw("SSH-2.0\r\n\r\n").await), (None, Some(Cause::Protocol)));
}

#[tokio::test]
async fn a_probe_and_its_control_take_one_connection_and_never_ask_for_markdown() {
    let authority = Authority::generate();
    let plan = || Site::named("a.test").at("/docs/llms.txt", Reply::text("# Acme\n> Tools."));
    for site in [plan().start(), plan().https(&authority).start(), plan().http2(&authority).start()]
    {
        let session = session(Settings {
            cacerts: vec![authority.pem_file().into()],
            ..everything_to(site.address)
        });
        session.probe(FileKind::Robots, site.url("/robots.txt").parse().unwrap(), &OpenGate).await;
        let probe = session
            .probe(FileKind::Llms, site.url("/docs/llms.txt").parse().unwrap(), &OpenGate)
            .await;
        assert!(probe.verdict().is_present());

        let seen = site.seen();
        assert_eq!((seen.len(), site.connections()), (3, 1));
        assert!(seen[2].path.starts_with("/docs/") && seen[2].path.ends_with(".txt"));
        assert!(seen.iter().all(|seen| seen.header("accept") == "text/plain, */*;q=0.8"
            && seen.header("accept-encoding") == "gzip, br"));
    }
}

#[tokio::test]
async fn a_connection_that_the_server_closed_is_replaced_without_a_retry() {
    let server = Raw::answering("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n");
    let session = session(everything_to(server.address));
    for _ in 0..5 {
        assert_eq!(outcome(&get(&session, "http://a.test/").await), (Some(200), None));
    }
}

#[tokio::test]
async fn only_transient_failures_are_retried() {
    let calls = AtomicUsize::new(0);
    let site = Site::named("a.test")
        .handle("/flaky", move |_| {
            Reply::empty([503, 200][calls.fetch_add(1, Ordering::SeqCst)])
                .header("retry-after", "0")
        })
        .at("/later", Reply::empty(429).header("retry-after", "3600"))
        .start();
    let session = session(Settings { retries: 3, ..everything_to(site.address) });
    for (path, status) in [("/flaky", 200), ("/later", 429), ("/gone", 404)] {
        assert_eq!(get(&session, &site.url(path)).await.status(), Some(status));
    }
    assert_eq!(site.requests(), ["GET /flaky", "GET /flaky", "GET /later", "GET /gone"]);
}

#[tokio::test]
async fn odd_characters_in_a_url_reach_the_server() {
    let site = Site::named("a.test").otherwise(|seen| Reply::text(seen.path.clone())).start();
    assert_eq!(
        text(&get_from(&site, "/a|b^[c] ü?q={`\\}#top").await),
        "/a|b%5E[c]%20%C3%BC?q={%60\\}"
    );
}
