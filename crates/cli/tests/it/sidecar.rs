//! `gatepost serve` gives away no more than the site does, even when something fails.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use gatepost_testweb::{Reply, Site};

use crate::harness::*;
use crate::server::*;

const JUNK: &str = "Error establishing a database connection";

#[test]
fn junk_never_replaces_the_last_good_copy_and_an_emptied_file_does() {
    let (answer, work) = (Arc::new(Mutex::new(Reply::empty(500))), folder(&[]));
    let current = Arc::clone(&answer);
    let origin = Site::named("origin.test")
        .handle("/robots.txt", move |_| current.lock().unwrap().clone())
        .start();
    let served = |reply: Reply| {
        *answer.lock().unwrap() = reply;
        let answer =
            Server::gatepost(work.path(), &[&format!("--origin=http://{}", origin.address)])
                .get("/robots.txt", &[]);
        (answer.status == 200).then_some(answer.body)
    };
    assert_eq!(served(Reply::text(JUNK)), None);
    assert_eq!(served(Reply::typed("text/html", "")).unwrap(), "");
    assert_eq!(served(Reply::empty(500)), None);
    assert_eq!(served(Reply::text(ROBOTS)).unwrap(), ROBOTS);
    for junk in [
        Reply::text(JUNK),
        Reply::typed("text/html", JUNK),
        Reply::text("404 page not found"),
        Reply::text([0x1F, 0x8B, 8, 0]),
        Reply::typed("text/html", "\n"),
        Reply::typed("text/html", "#0 /var/www/index.php(12): connect()\n#1 {main}\n"),
        Reply::empty(200),
        Reply::empty(500),
    ] {
        assert_eq!(served(junk).unwrap(), ROBOTS);
    }
    for emptied in ["# Everyone is welcome.\n", ""] {
        assert_eq!(served(Reply::text(emptied)).unwrap(), emptied);
        assert_eq!(served(Reply::empty(500)).unwrap(), emptied);
    }

    // The first release stored junk.
    let stored =
        std::fs::read_dir(work.path().join(".state")).unwrap().next().unwrap().unwrap().path();
    let json = std::fs::read_to_string(&stored)
        .unwrap()
        .replace(r#""text":"""#, &format!(r#""text":"{JUNK}""#));
    std::fs::write(stored, json).unwrap();
    assert_eq!(served(Reply::empty(500)), None);
}

#[test]
fn a_sidecar_neither_passes_on_nor_converts_a_private_file() {
    let origin = healthy().otherwise(|_| Reply::html("Secret", "A secret")).start();
    let work = folder(&[("gatepost.toml", "[policy.som]\nendpoint = '/som'")]);
    let server = Server::gatepost(work.path(), &[&format!("--origin=http://{}", origin.address)]);
    for path in [
        "/.env",
        "/%2Egit/config",
        "/a%2F.env",
        "/a%5C.env",
        "//.env",
        "/.env.md",
        "/a/.well-known/x",
        "/.well-known/.env",
        "/.git/llms.txt",
        "/gatepost.toml",
    ] {
        let statuses = [
            server.get(path, &["Accept: text/markdown"]),
            server.send(&format!("POST {path}"), &["Content-Length: 0"], ""),
            server.get(&format!("/som?url={}", server.url(path)), &[]),
        ];
        assert_eq!(statuses.map(|answer| answer.status), [404; 3], "{path}");
    }
    assert_eq!(origin.requests(), [""; 0]);
    for path in ["/.well-known/security.txt", "/v1.2/a.b", "/docs/gatepost.toml", "/a?file=/.env"] {
        assert_eq!(server.get(path, &[]).status, 200, "{path}");
    }
}

#[test]
fn a_twin_keeps_bings_rules_and_obeys_the_crawlers_fallback() {
    let page = "<!doctype html><title>Tea</title><meta name=Bingbot content=ai-training:disallow><p>Brew it.";
    let work =
        folder(&[("tea.html", page), ("robots.txt", "User-agent: Googlebot\nDisallow: /tea")]);
    let server = Server::gatepost(work.path(), &["."]);
    assert_eq!(
        server.get("/tea.html.md", &[]).header("x-robots-tag"),
        "bingbot: ai-training:disallow"
    );
    assert_eq!(server.get("/tea.html.md", &["User-Agent: Googlebot-Image/1.0"]).status, 403);
}

#[test]
fn a_folders_server_does_not_serve_its_own_files() {
    let names = ["gatepost.toml", "other.toml", "bots.toml", "access.log", "public.toml"];
    let (work, address) = (folder(&names.map(|name| (name, ""))), free_address());
    let args = [
        "serve",
        ".",
        "--config=other.toml",
        "--crawlers=bots.toml",
        "--log=access.log",
        &format!("--listen={address}"),
    ];
    let server = Server::other(&mut command_in(work.path(), &args), address);
    assert_eq!(
        names.map(|name| server.get(&format!("/{name}"), &[]).status),
        [404, 404, 404, 404, 200]
    );
}

#[test]
#[cfg(unix)]
fn out_of_descriptors_a_page_is_a_503_with_a_line_in_the_log() {
    const DESCRIPTORS: usize = 40;
    let (work, address) = (folder(&[("tea.html", "<title>Tea</title>")]), free_address());
    let line =
        format!("ulimit -n {DESCRIPTORS} && exec \"$0\" serve . --no-log --listen={address}");
    let mut serve = Command::new("sh");
    serve
        .args(["-c", &line, env!("CARGO_BIN_EXE_gatepost")])
        .current_dir(work.path())
        .env_remove("RUST_LOG")
        .stderr(Stdio::piped());
    let mut server = Server::other(&mut serve, address);
    // Each connection stays open and holds a descriptor, until none is left for the file.
    let mut open = Vec::new();
    let mut statuses = (0..DESCRIPTORS).map(|_| {
        let (mut stream, mut start) = (TcpStream::connect(address).unwrap(), [0; 12]);
        stream.write_all(b"GET /tea.html HTTP/1.1\r\nHost: a.test\r\n\r\n").unwrap();
        stream.read_exact(&mut start).unwrap();
        open.push(stream);
        String::from_utf8_lossy(&start[9..]).into_owned()
    });
    assert_eq!(statuses.find(|status| status != "200").unwrap(), "503");
    drop(open);
    server.stop();
    let log = std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap();
    assert!(log.contains("answering 503") && log.contains("tea.html"), "{log}");
}
