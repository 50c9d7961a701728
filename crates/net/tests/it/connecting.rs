//! DNS, the guard, TLS and proxies.

use std::net::Ipv4Addr;

use gatepost_testweb::{Authority, Dns, Name, Reply};

use crate::*;

fn home() -> gatepost_testweb::SiteBuilder {
    Site::named("a.test").at("/", Reply::text("hello"))
}

#[tokio::test]
async fn the_ways_for_dns_to_fail_stay_apart() {
    let dns = Dns::start(&[
        ("empty.test", Name::Addresses(vec![])),
        ("fail.test", Name::Servfail),
        ("slow.test", Name::Silent),
    ]);
    let session = session(Settings {
        resolvers: vec![dns.address],
        timeout: Duration::from_secs(2),
        ..settings(&[])
    });
    let table = [
        ("gone", Cause::DnsNxdomain),
        ("empty", Cause::DnsNoAddress),
        ("fail", Cause::DnsServfail),
        ("slow", Cause::DnsTimeout),
    ];
    for (name, cause) in table {
        assert_eq!(
            outcome(&get(&session, &format!("http://{name}.test/")).await),
            (None, Some(cause))
        );
    }
}

#[tokio::test]
async fn an_underscore_is_looked_up_past_a_resolver_that_refuses() {
    let (site, refusing) = (home().start(), Dns::answering(|_| Some(Name::Refused)));
    let slower = Dns::answering(|name| {
        std::thread::sleep(Duration::from_millis(30));
        (name == "my_blog.test").then(|| Name::Addresses(vec![Ipv4Addr::LOCALHOST]))
    });
    let session =
        session(Settings { resolvers: vec![refusing.address, slower.address], ..settings(&[]) });
    let exchange = get(&session, &format!("http://my_blog.test:{}/", site.address.port())).await;
    assert_eq!(outcome(&exchange), (Some(200), None));
}

#[tokio::test]
async fn a_dead_address_gives_way_to_the_next() {
    let site = home().start();
    let dns = Dns::start(&[(
        "a.test",
        Name::Addresses(vec![Ipv4Addr::new(127, 0, 0, 9), Ipv4Addr::LOCALHOST]),
    )]);
    let settings = Settings {
        resolvers: vec![dns.address],
        allow_nets: vec!["127.0.0.0/8".parse().unwrap()],
        ..settings(&[])
    };
    let exchange =
        get(&session(settings), &format!("http://a.test:{}/", site.address.port())).await;
    assert_eq!(exchange.response.unwrap().address, Some(site.address));
}

#[tokio::test]
async fn the_guard_holds_for_names_and_literals_and_names_its_remedy() {
    let site = home().start();
    let dns = Dns::start(&[("a.test", Name::Addresses(vec![Ipv4Addr::LOCALHOST]))]);
    let session =
        session(Settings { resolvers: vec![dns.address], allow_nets: vec![], ..settings(&[]) });
    for host in ["a.test", "localhost", "127.0.0.1", "2130706433", "[::ffff:127.0.0.1]"] {
        let failure = get(&session, &format!("http://{host}:{}/", site.address.port()))
            .await
            .failure
            .unwrap();
        assert!(
            failure.cause == Cause::Guard && failure.to_string().contains("--allow-net"),
            "{host}"
        );
    }
    assert_eq!(site.connections(), 0);
}

#[tokio::test]
async fn only_the_exempt_origin_is_exempt() {
    let other = Site::named("b.test").start();
    let site = home().at("/out", Reply::redirect(302, &other.url("/"))).start();
    let exempt = Some(site.url("/").parse::<url::Url>().unwrap().origin());
    let session = session(Settings {
        exempt,
        allow_nets: vec![],
        ..settings(&[site.connect_to(), other.connect_to()])
    });
    assert_eq!(outcome(&get(&session, &site.url("/")).await), (Some(200), None));
    assert_eq!(outcome(&get(&session, &site.url("/out")).await), (Some(302), Some(Cause::Guard)));
    assert_eq!(other.connections(), 0);
}

#[tokio::test]
async fn the_ways_for_tls_to_fail_stay_apart() {
    let authority = Authority::generate();
    let site = home().https(&authority).start();
    let trusting = |address| {
        session(Settings { cacerts: vec![authority.pem_file().into()], ..everything_to(address) })
    };
    assert_eq!(outcome(&get(&trusting(site.address), "https://a.test/").await), (Some(200), None));
    assert_eq!(
        outcome(&get(&trusting(site.address), "https://b.test/").await),
        (None, Some(Cause::TlsCertificate))
    );
    assert_eq!(outcome(&get_from(&site, "/").await), (None, Some(Cause::TlsUnknownIssuer)));

    let no_shared_cipher = Raw::answering([0x15, 3, 3, 0, 2, 2, 40]);
    assert_eq!(
        outcome(&get(&trusting(no_shared_cipher.address), "https://a.test/").await),
        (None, Some(Cause::TlsHandshake))
    );
}

#[tokio::test]
async fn a_closed_port_is_refused() {
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert_eq!(
        outcome(&get(&session(everything_to(address)), "http://a.test/").await),
        (None, Some(Cause::ConnectRefused))
    );
}

#[tokio::test]
async fn proxies_carry_requests_and_their_refusals_are_their_own() {
    let authority = Authority::generate();
    let (site, plain) = (home().http2(&authority).start(), home().start());
    let (tunnel, socks) =
        (Raw::tunnelling(site.address, "Basic dTpwQA=="), Raw::socks(site.address));
    let table = [
        (format!("http://u:p%40@{}", tunnel.address), "https", (Some(200), None)),
        (format!("http://u:wrong@{}", tunnel.address), "https", (None, Some(Cause::Proxy))),
        (format!("socks5://{}", socks.address), "https", (Some(200), None)),
        (plain.address.to_string(), "http", (Some(200), None)),
    ];
    for (proxy, scheme, expected) in table {
        // Nothing listens at the address itself, so an answer can only come by way of the proxy.
        let settings = Settings {
            proxy: Some(proxy.parse().unwrap()),
            cacerts: vec![authority.pem_file().into()],
            ..settings(&["::127.0.0.1:1".into()])
        };
        assert_eq!(
            outcome(&get(&session(settings), &format!("{scheme}://a.test/")).await),
            expected,
            "{proxy}"
        );
    }
}

#[tokio::test]
async fn a_server_that_requires_http1_gets_it() {
    let authority = Authority::generate();
    let server = Raw::requiring_http1(
        &authority,
        "a.test",
        "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi",
    );
    let session = session(Settings {
        cacerts: vec![authority.pem_file().into()],
        ..everything_to(server.address)
    });
    assert_eq!(text(&get(&session, "https://a.test/").await), "hi");
}

#[tokio::test]
async fn old_tls_is_named() {
    let hello_of_tls_1_0 =
        [&[0x16, 3, 1, 0, 42, 2, 0, 0, 38, 3, 1][..], &[7; 32], &[0, 0, 0x2F, 0]].concat();
    for answer in [hello_of_tls_1_0, vec![0x15, 3, 1, 0, 2, 2, 70], vec![0x15, 3, 3, 0, 2, 2, 40]] {
        let server = Raw::answering(answer);
        let failure = get(&session(everything_to(server.address)), "https://a.test/").await.failure;
        let detail = failure.unwrap().detail;
        assert!(
            detail.contains("old") && detail.contains("browsers may still connect"),
            "{detail}"
        );
    }
}

#[tokio::test]
async fn a_proxy_that_resolves_names_is_never_asked_for_a_guarded_address() {
    let (proxy, dns) = (home().start(), Dns::start(&[]));
    let through = |proxy_dns| {
        let proxy = Some(proxy.address.to_string().parse().unwrap());
        session(Settings {
            proxy,
            proxy_dns,
            resolvers: vec![dns.address],
            allow_nets: vec![],
            ..settings(&[])
        })
    };
    let unresolved = get(&through(false), "http://a.test/").await.failure.unwrap().to_string();
    assert!(
        unresolved.ends_with("(--proxy-dns)") && !unresolved.contains("spelling"),
        "{unresolved}"
    );
    assert_eq!(text(&get(&through(true), "http://a.test/").await), "hello");
    for host in ["127.0.0.2", "0x7f.2", "[::1]", "localhost.", "a.localhost"] {
        let exchange = get(&through(true), &format!("http://{host}/")).await;
        assert_eq!(outcome(&exchange), (None, Some(Cause::Guard)), "{host}");
    }
    assert_eq!(proxy.seen().len(), 1);
}
