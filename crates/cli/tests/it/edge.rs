//! `gatepost edge`: every server must answer the same table of requests in the same way.

use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::harness::*;
use crate::server::*;

const POLICY: &str = "[policy]\ntraining = 'block'\nenforce = true\nexceptions.Odd-Bot = 'block'\nusage.train-ai = 'no'";
const CACHE: &str = "public, max-age=300, stale-while-revalidate=600, stale-if-error=86400";

fn built_site(address: SocketAddr) -> TempDir {
    let page = |title: &str| format!("<!doctype html><title>{title}</title><h1>{title}</h1>");
    let pages = [
        ("index.html", page("Довідка")),
        ("a/index.html", page("A")),
        ("a/b c.html", page("B")),
        ("bare.html", page("Bare") + "<meta name=robots content=noindex>"),
    ];
    let pages = pages.map(|(name, html)| (format!("my site/{name}"), html));
    let others = [
        ("gatepost.toml", POLICY),
        ("my site/old/index.htm", ""),
        ("my site/.env", "secret"),
        ("my site/gatepost.toml", POLICY),
        ("my site/.well-known/x.txt", "x"),
    ];
    let site = folder(&Vec::from_iter(
        pages.iter().map(|(name, html)| (name.as_str(), html.as_str())).chain(others),
    ));
    // Apache gives up root before it reads.
    assert!(Command::new("chmod").arg("a+rx").arg(site.path()).status().unwrap().success());
    run_in(site.path(), &["generate", "my site", &format!("--base-url=http://{address}")], b"")
        .succeeded();
    site
}

fn config(site: &Path, server: &str, address: SocketAddr, more: &[&str]) -> String {
    run_in(
        site,
        &[
            &["edge", server, "--root=my site", "--log=files.log", &format!("--listen={address}")],
            more,
        ]
        .concat(),
        b"",
    )
    .succeeded()
    .stdout
}

fn assert_the_table(server: &Server) {
    // This comes first, since the socket that stands in for syslog holds only a few lines.
    assert_eq!(["/index.html.md", "/bare"].map(|path| server.get(path, &[]).status), [200; 2]);
    let agents = [
        ("Baiduspider/2.0", 200),
        ("Acme Test Spider", 200),
        ("Code/1.105.0 Chrome/138.0", 200),
        ("NotGPTBot/1", 200),
        ("Odd-Bot-Two", 200),
        ("Mozilla/5.0 (compatible; OAI-SearchBot/1.0; +https://a.test/gptbot)", 200),
        ("Google-Extended", 200),
        ("Bytespider", 403),
        ("Mozilla/5.0 (compatible; Kangaroo Bot/1.0)", 403),
        ("Mozilla/5.0 (Android 9; Kangaroo Build/1)", 200),
        ("odd-bot/2", 403),
        ("Mozilla/5.0 (KHTML, like Gecko; compatible; GPTBot/1.1)", 403),
    ];
    for (agent, status) in agents {
        let statuses = ["/a/", "/robots.txt", "/llms.txt"]
            .map(|path| server.get(path, &[&format!("User-Agent: {agent}")]).status);
        assert_eq!(statuses, [status, 200, 200], "{agent}");
    }
    for (path, status, content_type, twin) in [
        ("/robots.txt", 200, "text/plain; charset=utf-8", ""),
        ("/llms.txt?x", 200, "text/plain; charset=utf-8", ""),
        ("/index.html.md", 200, "text/markdown; charset=utf-8", ""),
        ("/", 200, "text/html", "/index.html.md"),
        ("/a/?q=1", 200, "text/html", "/a/index.html.md"),
        ("/a/b%20c.html", 200, "text/html", "/a/b%20c.html.md"),
        ("/bare.html", 200, "text/html", ""),
        ("/bare", 200, "text/html", ""),
        ("/.well-known/x.txt", 200, "text/plain; charset=utf-8", ""),
        ("/bare/", 404, "", ""),
        ("/gone.md", 404, "", ""),
        ("/.env", 404, "", ""),
        ("/gatepost.toml", 404, "", ""),
    ] {
        let answer = server.get(path, &[]);
        let link = answer
            .header("link")
            .split_once(r#">; rel="alternate"; type="text/markdown""#)
            .map(|(link, _)| link[1..].replace(&server.url(""), ""));
        let is_file = path.starts_with("/robots.txt") || path.starts_with("/llms.txt");
        assert_eq!(answer.status, status, "{path}: {answer:?}");
        // Our own server makes the twins that the folder lacks.
        let is_right = link.map_or(twin.is_empty(), |link| {
            link.ends_with(twin) && server.get(&link, &[]).status == 200
        });
        assert!(is_right, "{path}: {answer:?}");
        assert_eq!(
            (answer.header("content-usage").as_str(), answer.header("cache-control") == CACHE),
            ("train-ai=n", is_file),
            "{path}: {answer:?}"
        );
        assert!(answer.header("content-type").starts_with(content_type), "{path}: {answer:?}");
    }
    assert_eq!(server.get("/old/", &[]).status, 200);
    let check = run(&["check", &server.url("/"), "--deny=warnings"]);
    assert_eq!(check.code, 0, "{}", check.stdout);
}

/// `start` is given a folder whose `site.conf` holds what `edge` printed.
fn assert_serves(name: &str, start: impl FnOnce(&Path, SocketAddr) -> Command) {
    let address = free_address();
    let site = built_site(address);
    std::fs::write(site.path().join("site.conf"), config(site.path(), name, address, &[])).unwrap();
    let mut server = Server::other(start(site.path(), address).current_dir(site.path()), address);
    assert_the_table(&server);
    server.stop();
    let log = std::fs::read_to_string(site.path().join("files.log")).unwrap();
    assert!(
        log.contains("Bytespider")
            && log.contains("/index.html.md")
            && log.contains("/llms-full.txt")
            && (name == "caddy" || !log.contains("/bare")),
        "{log}"
    );
}

#[test]
fn our_own_server_answers_the_table() {
    let address = free_address();
    let site = built_site(address);
    let mut serve =
        command_in(site.path(), &["serve", "my site", "--no-log", &format!("--listen={address}")]);
    assert_the_table(&Server::other(&mut serve, address));
}

#[test]
#[ignore = "needs nginx"]
fn nginx_answers_the_table() {
    assert_serves("nginx", |folder, _| nginx(folder, "include site.conf;"));
}

#[test]
#[ignore = "needs Caddy"]
fn caddy_answers_the_table() {
    assert_serves("caddy", |folder, _| caddy(folder));
}

#[test]
#[ignore = "needs Apache"]
fn apache_answers_the_table() {
    assert_serves("apache", apache);
}

#[test]
#[ignore = "needs HAProxy and nginx"]
fn haproxy_answers_the_table() {
    let (address, upstream) = (free_address(), free_address());
    let site = built_site(address);
    let plain = format!(
        "server {{ listen {upstream}; root 'my site'; index index.html index.htm; try_files $uri $uri.html $uri/ =404; }}"
    );
    let _origin = Server::other(&mut nginx(site.path(), &plain), upstream);
    let syslog = std::os::unix::net::UnixDatagram::bind(site.path().join("files.log")).unwrap();
    std::fs::write(
        site.path().join("site.conf"),
        config(site.path(), "haproxy", address, &[&format!("--upstream={upstream}")]),
    )
    .unwrap();
    assert_the_table(&Server::other(
        &mut command("haproxy -db -f", site.path().join("site.conf")),
        address,
    ));
    syslog.set_nonblocking(true).unwrap();
    let mut buffer = [0; 2048];
    let lines = std::iter::from_fn(|| {
        syslog
            .recv(&mut buffer)
            .ok()
            .map(|length| String::from_utf8_lossy(&buffer[..length]).into_owned())
    });
    let requests = Vec::from_iter(lines.filter(|line| line.contains("GET ")));
    assert!(
        requests.concat().contains("/index.html.md") && !requests.concat().contains("/bare"),
        "{requests:?}"
    );
}

/// Puts two sites in one `site.conf`, each of which blocks another crawler and has its own preference.
fn assert_keeps_two_sites_apart(name: &str, start: impl FnOnce(&Path, [SocketAddr; 2]) -> Command) {
    let (addresses, upstream) = ([free_address(), free_address()], healthy().start());
    let site = built_site(addresses[0]);
    let policies = [("ABot", "no"), ("BBot", "yes")];
    let configs = addresses.iter().zip(policies).map(|(&address, (blocked, train_ai))| {
        let policy = format!("[policy]\nenforce = true\nexceptions.{blocked} = 'block'\nusage.train-ai = '{train_ai}'");
        std::fs::write(site.path().join("gatepost.toml"), policy).unwrap();
        config(site.path(), name, address, &[&format!("--upstream={}", upstream.address)])
    });
    std::fs::write(site.path().join("site.conf"), String::from_iter(configs)).unwrap();
    let mut server =
        Server::other(start(site.path(), addresses).current_dir(site.path()), addresses[0]);
    for (address, expected) in
        addresses.into_iter().zip([([403, 200], "train-ai=n"), ([200, 403], "train-ai=y")])
    {
        wait_for(address);
        server.address = address;
        let statuses = ["ABot", "BBot"]
            .map(|agent| server.get("/", &[&format!("User-Agent: {agent}")]).status);
        assert_eq!((statuses, &*server.get("/", &[]).header("content-usage")), expected);
    }
}

#[test]
#[ignore = "needs nginx"]
fn nginx_keeps_two_sites_apart() {
    assert_keeps_two_sites_apart("nginx", |folder, _| nginx(folder, "include site.conf;"));
}

#[test]
#[ignore = "needs Caddy"]
fn caddy_keeps_two_sites_apart() {
    assert_keeps_two_sites_apart("caddy", |folder, _| caddy(folder));
}

#[test]
#[ignore = "needs Apache"]
fn apache_keeps_two_sites_apart() {
    assert_keeps_two_sites_apart("apache", |folder, [first, second]| {
        let mut apache = apache(folder, first);
        apache.args(["-c", &format!("Listen {second}")]);
        apache
    });
}

#[test]
#[ignore = "needs HAProxy"]
fn haproxy_keeps_two_sites_apart() {
    assert_keeps_two_sites_apart("haproxy", |_, _| command("haproxy -db -f", "site.conf"));
}

#[test]
fn headers_are_written_for_the_twins_that_exist_and_no_path_adds_a_directive() {
    let address = free_address();
    let site = built_site(address);
    let headers = config(site.path(), "netlify", address, &[]);
    assert!(
        headers.contains("\n/a/\n  Link: </a/index.html.md>; rel=\"alternate\"")
            && !headers.contains("bare"),
        "{headers}"
    );
    assert!(headers.contains("\n/*\n  Content-Usage: train-ai=n\n"));
    for path in ["a\";\nreturn 200", "$host", "{env.X}", "%{HOME}"] {
        run_in(site.path(), &["edge", "nginx", "--root", path], b"")
            .assert_refused("cannot be written");
    }
    let neutral = run_in(folder(&[]).path(), &["edge", "nginx"], b"").stdout;
    assert!(!neutral.contains("403") && !neutral.contains("Content-Usage"), "{neutral}");
}
