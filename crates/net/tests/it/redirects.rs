//! Every hop is kept, with the reason for stopping.

use gatepost_testweb::{Dns, Reply};

use crate::*;

#[tokio::test]
async fn every_hop_is_kept() {
    let site = Site::named("a.test")
        .at("/a", Reply::redirect(301, "b#top"))
        .at("/b", Reply::redirect(307, "/ü"))
        .at("/%C3%BC", Reply::text("end"))
        .start();
    let exchange = get_from(&site, "/a").await;
    let hops: Vec<_> = exchange.hops.iter().map(|hop| (hop.url.path(), hop.status)).collect();
    assert_eq!(
        (hops, text(&exchange), site.connections()),
        (vec![("/a", 301), ("/b", 307)], "end", 1)
    );
}

#[tokio::test]
async fn a_redirect_that_cannot_be_followed_never_looks_clean() {
    let dns = Dns::start(&[]);
    let site = Site::named("a.test")
        .at("/loop", Reply::redirect(301, "/loop"))
        .at("/nowhere", Reply::empty(301))
        .at("/unparsable", Reply::redirect(301, "http://["))
        .at("/ftp", Reply::redirect(301, "ftp://a.test/"))
        .at("/gone", Reply::redirect(301, "http://gone.test/"))
        .at("/inward", Reply::redirect(301, "http://127.0.0.2:1/"))
        .otherwise(|seen| Reply::redirect(301, &format!("{}x", seen.path)))
        .start();
    let session =
        session(Settings { resolvers: vec![dns.address], ..settings(&[site.connect_to()]) });
    let table = [
        ("/loop", Cause::RedirectLoop),
        ("/nowhere", Cause::RedirectLocation),
        ("/unparsable", Cause::RedirectLocation),
        ("/ftp", Cause::RedirectScheme),
        ("/gone", Cause::DnsNxdomain),
        ("/inward", Cause::Guard),
        ("/endless", Cause::RedirectLimit),
    ];
    for (path, cause) in table {
        let exchange = get(&session, &site.url(path)).await;
        assert_eq!(outcome(&exchange), (Some(301), Some(cause)));
        assert!(exchange.failed_on_a_hop());
    }
}

#[tokio::test]
async fn a_latin1_location_is_percent_encoded() {
    let exchange =
        get_raw(b"HTTP/1.1 301 X\r\nLocation: /caf\xE9\r\nContent-Length: 0\r\n\r\n").await;
    assert_eq!(exchange.hops[0].target.as_ref().unwrap().path(), "/caf%E9");
}

#[tokio::test]
async fn cookies_last_for_one_chain_and_stay_on_their_host() {
    let other = Site::named("b.test").at("/", Reply::text("end")).start();
    let onward = Reply::redirect(302, &other.url("/"));
    let site = Site::named("a.test")
        .handle("/", move |seen| match seen.header("cookie") {
            "seen=1" => onward.clone(),
            _ => Reply::redirect(302, "/").header("set-cookie", "seen=1; Path=/"),
        })
        .start();
    let session = session(settings(&[site.connect_to(), other.connect_to()]));
    for _ in 0..2 {
        let exchange = get(&session, &site.url("/")).await;
        assert_eq!((text(&exchange), exchange.hops.len()), ("end", 2));
    }
    assert!(other.seen().iter().all(|seen| seen.header("cookie").is_empty()));
}

#[tokio::test]
async fn a_round_trip_to_a_sibling_host_ends_with_its_cookie() {
    let back = Reply::redirect(302, "http://www.a.test/")
        .header("set-cookie", "id=1; Domain=a.test; Path=/");
    let sign_in = Site::named("idp.a.test").at("/", back).start();
    let site = Site::named("www.a.test")
        .handle("/", |seen| match seen.header("cookie") {
            "id=1" => Reply::text("end"),
            _ => Reply::redirect(302, "http://idp.a.test/"),
        })
        .start();
    let session = session(settings(&[site.connect_to(), sign_in.connect_to()]));
    assert_eq!(text(&get(&session, &site.url("/")).await), "end");
}
