//! `gatepost check` against lychee on a 400-link site, at equal concurrency, taking turns.
//!
//! Needs nginx, lychee and GNU time on PATH.

#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use gatepost_testweb::{Nginx, Reply, Site};

const LINKS: usize = 400;
const RUNS: usize = 15;
const CONCURRENCY: &str = "8";
const ROBOTS: &str = "User-agent: *\nDisallow: /cart\n";

fn main() {
    println!(
        "| Site | gatepost | lychee | Ratio | gatepost peak | lychee peak |\n|---|---|---|---|---|---|"
    );
    let text = "Some words about the page, and then some more.\n\n".repeat(160);
    on_nginx("Markdown links, nginx, TLS and HTTP/2", "md", &format!("# Page\n\n{text}"));
    let html = format!(
        "<!doctype html><title>Page</title><h1>Page</h1>{}",
        text.replace("\n\n", "<p>").repeat(4)
    );
    on_nginx("HTML links without twins, same server", "html", &html);
    with_latency(&format!("# Page\n\n{text}"));
}

fn listing(extension: &str) -> String {
    let items: String =
        (0..LINKS).map(|nth| format!("- [Page {nth}](/docs/{nth}.{extension})\n")).collect();
    format!("# Bench\n\n## Optional\n\n{items}")
}

fn on_nginx(name: &str, extension: &str, page: &str) {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("docs")).unwrap();
    let pages = (0..LINKS).map(|nth| (format!("docs/{nth}.{extension}"), page.to_owned()));
    let files = [
        ("robots.txt", ROBOTS.to_owned()),
        ("llms.txt", listing(extension)),
        ("index.html", "<html>".to_owned()),
    ];
    for (path, text) in pages.chain(files.map(|(path, text)| (path.to_owned(), text))) {
        std::fs::write(root.path().join(path), text).unwrap();
    }
    let nginx = Nginx::serve("localhost", root.path(), "keepalive_requests 10000;");
    compare(
        name,
        &format!("https://localhost:{}", nginx.address.port()),
        extension,
        Some(nginx.authority.pem_file()),
    );
}

fn with_latency(page: &str) {
    let slow = |reply: Reply| reply.after(Duration::from_millis(20));
    let site = Site::named("localhost")
        .at("/robots.txt", slow(Reply::text(ROBOTS)))
        .at("/llms.txt", slow(Reply::text(listing("md"))))
        .otherwise(move |_| slow(Reply::empty(404)));
    let site = (0..LINKS)
        .fold(site, |site, nth| site.at(&format!("/docs/{nth}.md"), slow(Reply::markdown(page))))
        .start();
    compare(
        "Markdown links, HTTP/1.1, 20 ms an answer",
        &format!("http://localhost:{}", site.address.port()),
        "md",
        None,
    );
}

fn compare(name: &str, origin: &str, extension: &str, cacert: Option<&Path>) {
    // lychee gets the list as a local file, and so has only the links to request.
    let list = tempfile::Builder::new().suffix(".md").tempfile().unwrap();
    std::fs::write(&list, listing(extension).replace("](/", &format!("]({origin}/"))).unwrap();
    let ours = [env!("CARGO_BIN_EXE_gatepost"), "check", origin, "--concurrency", CONCURRENCY];
    let limits = [
        "--max-concurrency",
        CONCURRENCY,
        "--host-concurrency",
        CONCURRENCY,
        "--host-request-interval",
        "0ms",
    ];
    let theirs =
        [&["lychee", "--no-progress", list.path().to_str().unwrap()], &limits[..]].concat();

    let runs: Vec<[(f64, f64); 2]> = (0..RUNS)
        .map(|_| [measure(&ours, "400 checked", cacert), measure(&theirs, "400 OK", cacert)])
        .collect();
    let [(our_ms, our_mb), (their_ms, their_mb)] = [0, 1].map(|tool| {
        let mut times: Vec<f64> = runs.iter().map(|run| run[tool].0).collect();
        times.sort_by(f64::total_cmp);
        (times[RUNS / 2], runs.iter().map(|run| run[tool].1).fold(0.0, f64::max))
    });
    println!(
        "| {name} | {our_ms:.0} ms | {their_ms:.0} ms | {:.2}x | {our_mb:.0} MB | {their_mb:.0} MB |",
        their_ms / our_ms
    );
}

/// Milliseconds of wall time, and peak resident megabytes.
fn measure(command: &[&str], proof: &str, cacert: Option<&Path>) -> (f64, f64) {
    let started = Instant::now();
    let output = Command::new("time")
        .args(["-f", "%M"])
        .args(command)
        .envs(cacert.map(|path| ("SSL_CERT_FILE", path)))
        .output()
        .unwrap();
    let elapsed = started.elapsed().as_secs_f64() * 1e3;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stdout.contains(proof), "{stdout}{stderr}");
    (elapsed, stderr.lines().last().unwrap().parse::<f64>().unwrap() / 1e3)
}
