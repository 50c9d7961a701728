//! The same requests by three clients, taking turns: for each domain a new TLS connection and three
//! GETs, every body distinct. Only gatepost looks names up, judges the answers and stores them.

use std::path::Path;

use gatepost_testweb::{Dns, Name, Nginx};

use crate::{Cost, GATEPOST, cost_of, words};

pub(crate) const DOMAINS: usize = 5000;
pub(crate) const CONCURRENCY: usize = 100;
pub(crate) const PATHS: [&str; 3] = ["/robots.txt", "/llms.txt", "/amadeupnameforit.txt"];
pub(crate) const ACCEPT: &str = "text/plain, */*;q=0.8";
const ROUNDS: usize = 5;

pub(crate) fn host(number: usize) -> String {
    format!("s{number}.bench.test")
}

pub(crate) fn compare() {
    println!(
        "| CPU ms a domain (peak MB) | gatepost | curl | bare hyper | curl over gatepost | gatepost over bare |\n|---|---|---|---|---|---|"
    );
    let folder = tempfile::tempdir().unwrap();
    for links in [35, 100] {
        let (folder, site) = (folder.path(), site(links));
        let http1 = Nginx::serve_without_http2("*.bench.test", folder, &site);
        compare_on(&format!("{links} links, HTTP/1.1"), &http1, folder);
        compare_on(
            &format!("{links} links, HTTP/2"),
            &Nginx::serve("*.bench.test", folder, &site),
            folder,
        );
    }
}

/// Configures nginx with a 0.7 KB robots.txt, an llms.txt and an error page that name the host.
fn site(links: usize) -> String {
    let rules: String = (0..20).map(|nth| format!("Disallow: /closed/part-{nth}/\n")).collect();
    let link = |nth| {
        format!("- [Page {nth}](https://$host/docs/page-{nth}.md): what page {nth} is about\n")
    };
    // A parameter of nginx may have at most 4 KB, so the links are added in parts.
    let links = Vec::from_iter((0..links).map(link));
    let links = String::from_iter(
        links.chunks(35).map(|part| format!("set $text '${{text}}{}';", part.concat())),
    );
    format!(
        "location = /robots.txt {{ return 200 'User-agent: *\n{rules}\nUser-agent: GPTBot\nDisallow: /\n\nSitemap: https://$host/sitemap.xml\n'; }}
         location = /llms.txt {{ set $text '# $host\n\n> What this site is for.\n\n## Docs\n\n'; {links} return 200 $text; }}
         location / {{ return 404 '<!doctype html><title>Not Found</title><h1>Not Found</h1><p>$host has no such page.'; }}"
    )
}

fn compare_on(protocol: &str, nginx: &Nginx, folder: &Path) {
    let dns = Dns::answering(|_| Some(Name::Addresses(vec![[127, 0, 0, 1].into()])));
    let (address, cacert, at) =
        (nginx.address, nginx.authority.pem_file().display(), folder.display());
    let port = address.port();
    let urls = |number| {
        PATHS.map(|path| format!("url = https://{}:{port}{path}\n", host(number))).concat()
    };
    std::fs::write(
        folder.join("list"),
        String::from_iter((0..DOMAINS).map(|number| host(number) + "\n")),
    )
    .unwrap();
    std::fs::write(
        folder.join("urls"),
        String::from_iter(
            (0..DOMAINS).map(|number| urls(number) + &"output = /dev/null\n".repeat(PATHS.len())),
        ),
    )
    .unwrap();

    let ours = words(&format!(
        "{GATEPOST} census run {at}/list --db={at}/run.db --format=json --concurrency={CONCURRENCY} --per-ip={CONCURRENCY} --rate=100000
         --dns={} --connect-to=:443::{port} --cacert={cacert} --allow-net=127.0.0.1", dns.address));
    // With the cipher that the others prefer, which is the cheapest.
    let mut curl = words(&format!(
        "curl --silent --parallel --parallel-max {CONCURRENCY} --parallel-max-host 1 --tls13-ciphers TLS_AES_128_GCM_SHA256 --compressed
         --resolve *:{port}:127.0.0.1 --cacert {cacert} --config {at}/urls --write-out %{{num_connects}} --header"));
    curl.push(format!("Accept: {ACCEPT}"));
    let bare =
        words(&format!("{} bare {address} {cacert}", std::env::current_exe().unwrap().display()));

    let round = |_| {
        let costs = [&ours, &curl, &bare].map(|command| cost_of(command));
        std::fs::remove_file(folder.join("run.db")).unwrap();
        assert_eq!(costs[0].stdout.matches(&format!("\"present\": {DOMAINS},")).count(), 2);
        assert_eq!(
            (costs[1].stdout.len(), costs[1].stdout.matches('1').count()),
            (PATHS.len() * DOMAINS, DOMAINS),
            "curl's requests and connections"
        );
        costs
    };
    let rounds: Vec<[Cost; 3]> = (0..ROUNDS).map(round).collect();
    let [ours, curl, bare] = [0, 1, 2].map(|client| {
        let mut costs: Vec<&Cost> = rounds.iter().map(|round| &round[client]).collect();
        costs.sort_by(|one, other| one.cpu_seconds.total_cmp(&other.cpu_seconds));
        costs[ROUNDS / 2]
    });
    let cells = [ours, curl, bare].map(|cost| {
        format!("{:.2} ({:.0})", cost.cpu_seconds * 1e3 / DOMAINS as f64, cost.peak_mb)
    });
    println!(
        "| {protocol} | {} | {:.2}x | {:.2}x |",
        cells.join(" | "),
        curl.cpu_seconds / ours.cpu_seconds,
        ours.cpu_seconds / bare.cpu_seconds
    );
}
