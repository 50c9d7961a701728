//! `gatepost serve`

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::time::Duration;

use gatepost_testweb::{Authority, Reply, Site};
use tempfile::TempDir;

use crate::harness::*;
use crate::server::*;

const PAGE: &str = "<title>Tea</title><meta name=robots content=noai><nav><a href=/>Home</a></nav><main><p>Beside.<article><h1>Tea</h1><p>Brew it.<p class=price>9 coins</article></main>";
const SOM: &str = "[policy.som]\nendpoint = '/som'\nscope = 'article-body'\nexclude = ['.price']\n";

fn site(policy: &str) -> TempDir {
    let long = format!("<h1>Long</h1>{}", "<p>Some words that take tokens.".repeat(200));
    let files = [
        ("tea.html", PAGE),
        ("cart.html", PAGE),
        ("long.html", &long),
        ("robots.txt", "User-agent: *\nDisallow: /cart.html"),
        (".git/config", "secret"),
    ];
    let files = files.map(|(name, text)| (format!("dist/{name}"), text));
    folder(&Vec::from_iter(
        files
            .iter()
            .map(|(name, text)| (name.as_str(), *text))
            .chain([("gatepost.toml", policy), ("outside.html", "secret")]),
    ))
}

fn sidecar(folder: &TempDir, origin: &Site) -> Server {
    Server::gatepost(folder.path(), &[&format!("--origin=http://{}", origin.address)])
}

#[test]
fn nothing_outside_the_folder_is_served_and_no_dotfile() {
    let folder = site(SOM);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside.html", folder.path().join("dist/link.html")).unwrap();
    let server = Server::gatepost(folder.path(), &["dist"]);
    let absolute = format!("/{}", folder.path().join("outside.html").display());
    for path in [
        "/../outside.html",
        "/..%2foutside.html",
        "/%2e%2e/outside.html",
        "/.git/config",
        "/%2Egit/config",
        "/link.html",
        "/link.html.md",
        "/%00",
        &absolute,
    ] {
        assert_eq!(server.get(path, &[]).status, 404, "{path}");
        assert!(
            (400..500).contains(&server.get(&format!("/som?url={path}"), &[]).status),
            "{path}"
        );
    }
    assert_eq!(server.send("POST /tea.html", &[], "").status, 405);
}

#[test]
fn a_page_comes_as_a_twin_by_negotiation_and_with_its_links() {
    let folder = site(SOM);
    let server = Server::gatepost(folder.path(), &["dist"]);
    let (page, twin) = (server.get("/tea.html", &[]), server.get("/tea.html.md", &[]));
    assert!(
        page.body == PAGE
            && page.header("vary") == "Accept"
            && page.header("link").contains("/tea.html.md>")
            && page.header("link").contains("som+json")
    );
    assert_eq!(
        (twin.body.as_str(), twin.header("link")),
        (
            "Beside.\n\n# Tea\n\nBrew it.\n",
            format!("<{}>; rel=\"canonical\"", server.url("/tea.html"))
        )
    );
    assert_eq!(twin.header("x-robots-tag"), "noai");
    let negotiated = server.get("/tea.html", &["Accept: text/markdown, */*"]);
    assert_eq!((&negotiated.body, negotiated.header("vary").as_str()), (&twin.body, "Accept"));
    assert_eq!(server.get("/tea.html", &["Accept: text/html, text/markdown;q=0.5"]).body, PAGE);
    assert_eq!(
        [
            server.get("/gone", &["Accept: text/markdown"]).status,
            server.get("/gone.md", &[]).status
        ],
        [404, 404]
    );
    assert_eq!(server.get("/cart.html", &[]).header("link"), "");
    let tag = server.get("/robots.txt", &[]).header("etag");
    assert_eq!(server.get("/robots.txt", &[&format!("If-None-Match: W/{tag}")]).status, 304);
}

#[test]
fn the_endpoint_gives_each_format_and_scope_within_the_budget_and_only_for_open_pages() {
    let folder = site(&format!("{SOM}token-budget = 400"));
    let server = Server::gatepost(folder.path(), &["dist"]);
    let som = |query: &str| server.get(&format!("/som?url={query}"), &[]);
    assert_eq!(som(&server.url("/tea.html")).body, "# Tea\n\nBrew it.\n");
    let tree = "- document \"Tea\"\n  - navigation\n    - link \"Home\" [href=\"/\"]\n  - main\n    - paragraph \"Beside.\"\n";
    assert!(som("/tea.html&format=accessibility-tree&scope=full-page").body.starts_with(tree));
    for (format, mark) in [
        ("markdown", "token budget"),
        ("accessibility-tree", "token budget"),
        ("SOM/1.0", "more elements"),
    ] {
        let body = som(&format!("/long.html&format={format}")).body;
        assert!(
            body.contains(mark) && (300..=400).contains(&gatepost_page::count_tokens(&body)),
            "{body}"
        );
    }
    let statuses = [
        "http://other.test/tea.html",
        "//other.test/",
        "/cart.html",
        "/%2563art.html",
        "/cart",
        "/gone",
        "/robots.txt",
    ]
    .map(|page| som(page).status);
    assert_eq!(statuses, [400, 400, 403, 403, 404, 404, 404]);
}

#[test]
fn an_outage_gives_the_last_good_copy_even_after_a_restart_and_never_a_404() {
    let (status, folder) = (Arc::new(AtomicU16::new(500)), folder(&[]));
    let seen = Arc::clone(&status);
    let robots = move |_: &_| match seen.load(Relaxed) {
        200 => Reply::text(ROBOTS),
        0 => Reply::html("Maintenance", "Back soon"),
        status => Reply::empty(status),
    };
    let origin = Site::named("origin.test").handle("/robots.txt", robots).start();
    for (upstream, expected) in
        [(500, 503), (403, 503), (200, 200), (502, 200), (0, 200), (404, 404), (500, 503)]
    {
        status.store(upstream, Relaxed);
        let answer = sidecar(&folder, &origin).get("/robots.txt", &[]);
        assert_eq!(
            (answer.status, answer.body == ROBOTS),
            (expected, expected == 200),
            "{upstream}"
        );
    }
}

#[test]
fn a_sidecar_passes_all_else_on_and_caches_nothing_private() {
    let html = || Reply::typed("text/html", PAGE);
    let origin = Site::named("origin.test")
        .at("/open", html().header("content-usage", "ai-use=n"))
        .at("/mine", html().header("set-cookie", "id=1"))
        .at("/broken", html().status(500))
        .handle("/form", |seen| {
            Reply::text(format!(
                "{} {} {}",
                seen.method,
                seen.header("cookie"),
                seen.header("content-length")
            ))
        })
        .start();
    let folder = folder(&[("gatepost.toml", SOM)]);
    let server = sidecar(&folder, &origin);
    assert_eq!(
        server.send("POST /form", &["Cookie: a=b", "Content-Length: 3"], "x=1").body,
        "POST a=b 3"
    );
    assert!(server.get("/robots.txt", &[]).body.contains("SOM-Endpoint: "));
    for (path, times, cache) in [("/open", 1, "public"), ("/mine", 3, "private")] {
        let answers = [(); 3].map(|()| server.get(&format!("/som?url={path}"), &["Cookie: a=b"]));
        let asked = Vec::from_iter(origin.seen().into_iter().filter(|seen| seen.path == path));
        assert!(
            asked.len() == times
                && asked[0].header("cookie").is_empty()
                && answers[2].header("cache-control").starts_with(cache)
        );
        assert_eq!(answers[2].header("set-cookie"), "");
    }
    assert_eq!(server.get("/open.md", &[]).header("content-usage"), "ai-use=n");
    assert_eq!(
        ["/broken", "/broken.md", "/som?url=/broken"]
            .map(|path| server.get(path, &["Accept: text/markdown"]).status),
        [500; 3]
    );
}

#[test]
fn signatures_are_verified_logged_and_required_where_the_policy_says() {
    let (folder, authority) =
        (site(&format!("[policy]\nrequire-signature = ['/tea']\n{SOM}")), Authority::generate());
    let run = |args: &[&str]| run_in(folder.path(), args, b"");
    let keys = Site::named("bot.test")
        .at("/keys", Reply::text(run(&["keys", "new", "-o=known"]).stdout))
        .https(&authority)
        .start();
    run(&["keys", "new", "-o=unknown"]).succeeded();
    let flags = [
        "dist",
        "--connect-to",
        &keys.connect_to(),
        "--cacert",
        authority.pem_file().to_str().unwrap(),
        "--allow-net=127.0.0.1",
    ];
    for (flags, key, outcome) in [
        (&flags[..], "known", r#""verified" "https://bot.test/keys""#),
        (&flags, "unknown", r#""unverified""#),
        (&flags[..5], "known", r#""unverified""#),
    ] {
        let mut server = Server::gatepost(folder.path(), flags);
        let signed = [
            "--sign-key",
            key,
            "--signature-agent=https://bot.test/keys",
            "--no-cache",
            "--allow-net=127.0.0.1",
        ];
        assert_eq!(
            run(&[&["fetch", &server.url("/tea.html")], &signed[..]].concat()).code == 0,
            outcome.contains("bot.test")
        );
        let unsigned = [
            "/tea.html",
            "//%74ea.html",
            "/tea.md",
            "/som?url=/tea.html",
            "/robots.txt",
            "/long.html",
        ]
        .map(|path| server.get(path, &[]).status);
        assert_eq!(unsigned, [403, 403, 403, 403, 200, 200]);
        server.get(
            "/",
            &["Signature-Input: a=();tag=\"web-bot-auth\"", "User-Agent: a\" \"verified"],
        );
        assert_eq!(server.stop(), Some(0));
        let log = std::fs::read_to_string(folder.path().join(".log")).unwrap();
        assert!(
            log.contains(outcome) && log.ends_with("\"a\\\" \\\"verified\" \"invalid\" \"-\"\n"),
            "{log}"
        );
        std::fs::remove_file(folder.path().join(".log")).unwrap();
    }
    assert_eq!(keys.seen().len(), 2);
}

#[test]
fn it_reports_its_health_and_finishes_a_request_when_it_is_stopped() {
    let (origin, folder, metrics) = (
        Site::named("origin.test")
            .at("/slow", Reply::text("done").after(Duration::from_secs(1)))
            .start(),
        folder(&[]),
        free_address(),
    );
    let mut server = Server::gatepost(
        folder.path(),
        &[&format!("--origin=http://{}", origin.address), &format!("--metrics={metrics}")],
    );
    server.get("/robots.txt", &[]);
    let site = std::mem::replace(&mut server.address, metrics);
    assert!(
        server.get("/healthz", &[]).status == 200
            && server.get("/metrics", &[]).body.contains(r#"{kind="robots",status="4xx"} 1"#)
    );
    server.address = site;
    let answer = std::thread::scope(|scope| {
        let request = scope.spawn(|| server.get("/slow", &[]));
        while origin.seen().len() < 2 && !request.is_finished() {
            std::thread::sleep(Duration::from_millis(10));
        }
        server.ask_to_stop();
        request.join().unwrap()
    });
    assert_eq!((answer.body.as_str(), server.process.wait().unwrap().code()), ("done", Some(0)));
}

#[test]
#[ignore = "needs the toolchain's rust-docs component"]
fn rusts_books_pass_check_and_are_fetched_through_the_endpoint() {
    for (book, page) in
        [("book", "/ch04-01-what-is-ownership.html"), ("reference", "/items/traits.html")]
    {
        let (folder, address) = (folder(&[("gatepost.toml", SOM)]), free_address());
        assert!(
            std::process::Command::new("cp")
                .arg("-r")
                .arg(rust_docs().join(book))
                .arg(folder.path())
                .status()
                .unwrap()
                .success()
        );
        run_in(folder.path(), &["generate", book, &format!("--base-url=http://{address}")], b"")
            .succeeded();
        let server = Server::other(
            &mut command_in(
                folder.path(),
                &["serve", book, "--no-log", &format!("--listen={address}")],
            ),
            address,
        );
        let check = run(&["check", &server.url("/"), "--deny=warnings"]);
        assert_eq!(check.code, 0, "{}", check.stdout);
        let fetched = run(&[
            "fetch",
            &server.url(page),
            "--no-cache",
            "--allow-net=127.0.0.1",
            "--format=json",
        ])
        .json();
        assert!(
            fetched["route"] == "endpoint"
                && fetched["content"].as_str().unwrap().contains("```rust"),
            "{fetched}"
        );
    }
}

#[test]
fn a_sidecar_follows_a_moved_robots_txt_and_converts_nothing_closed_or_compressed() {
    let html = || Reply::typed("text/html", PAGE);
    let origin = Site::named("origin.test")
        .at("/robots.txt", Reply::redirect(301, "/moved.txt"))
        .at("/moved.txt", Reply::text(ROBOTS))
        .at("/llms.txt", Reply::typed("text/plain", "# Mine").header("cache-control", "private"))
        .at("/packed", html().header("content-encoding", "gzip"))
        .otherwise(move |seen| if seen.path.ends_with(".md") { Reply::empty(404) } else { html() })
        .start();
    let folder = folder(&[("gatepost.toml", "[policy]\nclosed = ['/staff']")]);
    let server = sidecar(&folder, &origin);
    assert_eq!(
        ["/a.md", "/cart.md", "/staff.md", "/packed.md"].map(|path| server.get(path, &[]).status),
        [200, 403, 403, 502]
    );
    assert_eq!(server.get("/llms.txt", &[]).header("cache-control"), "private, no-store");
    assert_eq!(std::fs::read_dir(folder.path().join(".state")).unwrap().count(), 1);
}

#[test]
fn a_copy_that_cannot_be_stored_is_a_warning() {
    let origin = Site::named("origin.test").at("/robots.txt", Reply::text(ROBOTS)).start();
    let folder = folder(&[(".state", "a file, where a folder should be")]);
    let mut server = sidecar(&folder, &origin);
    assert_eq!(server.get("/robots.txt", &[]).body, ROBOTS);
    server.stop();
    let stderr = std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap();
    assert!(stderr.starts_with("warning: cannot write .state"), "{stderr}");
}

#[test]
fn an_upload_may_take_longer_than_the_timeout() {
    use std::io::Write;
    let origin =
        Site::named("origin.test").otherwise(|seen| Reply::text(seen.body.clone())).start();
    let flags = ["--origin", &origin.url("/"), "--connect-to", &origin.connect_to(), "--timeout=1"];
    let folder = folder(&[]);
    let server = Server::gatepost(folder.path(), &flags);
    let mut client = std::net::TcpStream::connect(server.address).unwrap();
    write!(client, "POST /form HTTP/1.0\r\nHost: a.test\r\nContent-Length: 4\r\n\r\nsl").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(1500));
    write!(client, "ow").unwrap();
    assert!(std::io::read_to_string(client).unwrap().ends_with("\r\n\r\nslow"));
}
