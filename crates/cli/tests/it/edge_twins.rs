//! `gatepost edge`: how each server announces and negotiates twins, at the root and under a base path.

use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::harness::*;
use crate::server::*;

const MARKDOWN: &str = "Accept: text/markdown, text/html;q=0.9";
/// Each URL of a page, its twin, and the folder of its llms.txt.
const PAGES: [(&str, &str, &str); 9] = [
    ("/", "/index.html.md", ""),
    ("/index.html", "/index.html.md", ""),
    ("/intro/", "/intro.md", ""),
    ("/guide/boil", "/guide/boil.html.md", ""),
    ("/guide/boil.html?q=1", "/guide/boil.html.md", ""),
    ("/guide/a%20b", "/guide/a%20b.html.md", ""),
    ("/guide/own", "/guide/own.md", ""),
    ("/guide/own/", "/guide/own/index.html.md", ""),
    ("/fr/", "/fr/index.html.md", "/fr"),
];

/// A folder with the built site in `www` under `base`, and in `site.conf` what `edge` prints for it.
fn published(server: &str, base: &str, address: SocketAddr, upstream: SocketAddr) -> TempDir {
    let page = |title: &str, lang: &str| {
        format!(
            "<!doctype html><html lang={lang}><title>{title}</title><h1>{title}</h1><p>On {title}."
        )
    };
    let files = [
        ("index.html", page("Home", "en")),
        (
            "intro/index.html",
            page("Intro", "en") + &format!("<link rel=canonical href={base}/intro>"),
        ),
        ("guide/boil.html", page("Boil", "en")),
        ("guide/a b.html", page("Spaced", "en")),
        ("guide/own.html", page("Own", "en")),
        ("guide/own.md", "# Own\n\nOn Own.\n".to_owned()),
        ("guide/own/index.html", page("Below", "en")),
        ("guide/orphan.md", "# Orphan\n".to_owned()),
        ("fr/index.html", page("Accueil", "fr")),
    ];
    let files = files.map(|(name, text)| (format!("www{base}/{name}"), text));
    let site =
        folder(&Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.as_str()))));
    // Apache gives up root before it reads.
    assert!(Command::new("chmod").arg("a+rx").arg(site.path()).status().unwrap().success());
    let root = format!("www{base}");
    run_in(site.path(), &["generate", &root, &format!("--base-url=http://{address}{base}")], b"")
        .succeeded();
    let flags = format!(
        "edge {server} --root={root} --base-path={base}/ --log=files.log --listen={address} --upstream={upstream}"
    );
    let config = run_in(site.path(), &Vec::from_iter(flags.split(' ')), b"").succeeded().stdout;
    std::fs::write(site.path().join("site.conf"), config).unwrap();
    site
}

fn assert_negotiates(server: &Server, base: &str) {
    for (path, twin, scope) in PAGES {
        let (path, twin) = (format!("{base}{path}"), format!("{base}{twin}"));
        let (html, markdown) = (server.get(&path, &[]), server.get(&path, &[MARKDOWN]));
        let link = format!(
            r#"<{twin}>; rel="alternate"; type="text/markdown", <{base}{scope}/llms.txt>; rel="describedby""#
        );
        assert_eq!(
            (html.status, html.header("link"), &*html.header("vary")),
            (200, link, "Accept"),
            "{path}"
        );
        assert_eq!(
            (&*markdown.header("content-type"), &*markdown.header("vary")),
            ("text/markdown; charset=utf-8", "Accept"),
            "{path}"
        );
        assert_eq!(markdown.body, server.get(&twin, &[]).body, "{path}");
    }
    for accept in
        ["Accept: text/html, text/markdown;q=0.5", "Accept: text/markdown;q=0", "Accept: */*"]
    {
        assert!(
            server
                .get(&format!("{base}/intro/"), &[accept])
                .header("content-type")
                .starts_with("text/html"),
            "{accept}"
        );
    }
    for path in ["/gone", "/guide/orphan", "/guide/boil/"] {
        let answer = server.get(&format!("{base}{path}"), &[MARKDOWN]);
        assert_eq!((answer.status, &*answer.header("link")), (404, ""), "{path}");
    }
    for path in [format!("{base}/intro"), base.to_owned()].iter().filter(|it| !it.is_empty()) {
        let answer = server.get(path, &[]);
        assert!(answer.header("location").ends_with(&format!("{path}/")), "{path}: {answer:?}");
    }
    if !base.is_empty() {
        assert_eq!(
            ["/intro/", "/intro.md", "/llms.txt"].map(|path| server.get(path, &[]).status),
            [404; 3]
        );
    }
    let check = run(&["check", &server.url(&format!("{base}/")), "--deny=warnings"]);
    assert_eq!(check.code, 0, "{}", check.stdout);
}

/// `start` is given the folder, and the name of the ordinary access log that it is to set up.
fn assert_serves(name: &str, start: impl Fn(&Path, SocketAddr, &str) -> Command) {
    for base in ["", "/docs/v1.0"] {
        let address = free_address();
        let site = published(name, base, address, address);
        let mut server =
            Server::other(start(site.path(), address, "all.log").current_dir(site.path()), address);
        assert_negotiates(&server, base);
        for (guess, title) in
            [("/guide/boil.md", "# Boil"), ("/intro/index.md", "# Intro"), ("/index.md", "# Home")]
        {
            assert!(server.get(&format!("{base}{guess}"), &[]).body.starts_with(title), "{guess}");
        }
        server.stop();
        let log = site.path().join(if name == "caddy" { "files.log" } else { "all.log" });
        assert!(std::fs::read_to_string(log).unwrap().contains("/gone"));
    }
}

#[test]
#[ignore = "needs nginx"]
fn nginx_negotiates() {
    assert_serves("nginx", |folder, _, log| {
        nginx(folder, &format!("access_log {log}; include site.conf;"))
    });
}

#[test]
#[ignore = "needs Caddy"]
fn caddy_negotiates() {
    assert_serves("caddy", |folder, _, _| caddy(folder));
}

#[test]
#[ignore = "needs Apache"]
fn apache_negotiates() {
    assert_serves("apache", |folder, address, log| {
        let mut apache = apache(folder, address);
        apache.args(["-c", &format!("CustomLog {log} %r")]);
        apache
    });
}

#[test]
#[ignore = "needs HAProxy and nginx"]
fn haproxy_negotiates() {
    for base in ["", "/docs/v1.0"] {
        let (address, upstream) = (free_address(), free_address());
        let site = published("haproxy", base, address, upstream);
        let origin = format!(
            "server {{ listen {upstream}; root www; try_files $uri $uri.html $uri/ =404; }}"
        );
        let _origin = Server::other(&mut nginx(site.path(), &origin), upstream);
        assert_negotiates(
            &Server::other(&mut command("haproxy -db -f", site.path().join("site.conf")), address),
            base,
        );
    }
}

#[test]
fn cloudflare_gets_only_the_urls_that_it_serves_and_netlify_all() {
    let paths = |server| {
        let site = published(server, "/docs", free_address(), free_address());
        let headers = std::fs::read_to_string(site.path().join("site.conf")).unwrap();
        assert!(
            headers.contains("\n/docs/intro/\n  Link: </docs/intro.md>")
                && headers.contains("</docs/fr/llms.txt>")
        );
        Vec::from_iter(
            headers.lines().filter(|it| it.starts_with("/docs/guide/boil")).map(str::to_owned),
        )
    };
    assert_eq!(paths("cloudflare"), ["/docs/guide/boil"]);
    assert_eq!(paths("netlify"), ["/docs/guide/boil", "/docs/guide/boil.html"]);
    run(&["edge", "nginx", "--base-path=/a b;"]).assert_refused("cannot be written as a base path");
}
