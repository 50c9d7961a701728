//! `gatepost logs` against goaccess on a million combined lines, and its memory under a flood.
//!
//! Needs goaccess and GNU time on PATH.

#![allow(clippy::unwrap_used)]

use std::fs::File;
use std::io::{BufWriter, Write};
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::Command;

const MILLION: usize = 1_000_000;
const ROUNDS: usize = 3;
const CRAWLERS: [&str; 6] = [
    "GPTBot/1.4",
    "ClaudeBot/1.0",
    "Googlebot/2.1",
    "bingbot/2.0",
    "ChatGPT-User/1.0",
    "PerplexityBot/1.0",
];
const ROBOTS: &str =
    "User-agent: *\nDisallow: /cart\nDisallow: /*?sort=\n\nUser-agent: GPTBot\nDisallow: /\n";

fn main() {
    let work = tempfile::tempdir().unwrap();
    let (work, gatepost) = (work.path(), env!("CARGO_BIN_EXE_gatepost"));
    std::fs::write(work.join("robots.txt"), ROBOTS).unwrap();
    std::fs::write(work.join("gptbot.json"), r#"["198.18.0.0/17"]"#).unwrap();
    let plain = [gatepost, "logs", "log", "--format=json"];
    let full = [&plain[..], &["--robots=robots.txt", "--ranges=."]].concat();
    let goaccess = [
        "goaccess",
        "log",
        "--log-format=COMBINED",
        "--no-global-config",
        "--no-progress",
        "-o",
        "json",
    ];

    write_log(&work.join("log"), MILLION, usual_line);
    let contenders = [
        ("goaccess", &goaccess[..]),
        ("gatepost", &plain),
        ("gatepost, with --robots and --ranges", &full),
    ];
    let rounds = Vec::from_iter(
        (0..ROUNDS).map(|_| contenders.map(|(_, command)| measure(work, command, MILLION))),
    );
    let median = |nth: usize| {
        let mut runs = Vec::from_iter(rounds.iter().map(|round| round[nth]));
        runs.sort_by(|one, other| one.0.total_cmp(&other.0));
        runs[ROUNDS / 2]
    };
    println!("| A million lines | CPU | Ratio | Peak |\n|---|---|---|---|");
    for (nth, (name, _)) in contenders.iter().enumerate() {
        println!(
            "| {name} | {:.2} s | {:.1}x | {:.0} MB |",
            median(nth).0,
            median(0).0 / median(nth).0,
            median(nth).1
        );
    }

    println!("\n| All distinct | CPU | Peak |\n|---|---|---|");
    for lines in [MILLION, 10 * MILLION] {
        write_log(&work.join("log"), lines, distinct_line);
        let (cpu, peak) = measure(work, &full, lines);
        println!("| {lines} lines | {cpu:.1} s | {peak:.0} MB |");
    }
}

/// Its client, path, referrer and agent.
type Request = (u32, String, &'static str, String);

/// A third by crawlers, over 20,000 pages, 50,000 addresses and 600 browsers, of which a few get most.
fn usual_line(_: usize, random: &mut fastrand::Rng) -> Request {
    let mut skewed = |most: f64| most.powf(random.f64()) as u32;
    let (client, page, version) = (skewed(50_000.0), skewed(20_000.0), skewed(600.0));
    let path = match random.u8(..100) {
        0 => "/robots.txt".to_owned(),
        1 => "/llms.txt".to_owned(),
        2 => format!("/docs/guide/page-{page}?utm_source=chatgpt.com"),
        3..30 => format!("/assets/build/chunk-{}.js?v=3", page % 200),
        _ => format!("/docs/guide/page-{page}"),
    };
    if random.u8(..3) == 0 {
        return (client, path, "-", crawler(random));
    }
    let referer = [
        "-",
        "https://www.search.test/",
        "https://site.test/docs/",
        "https://site.test/docs/guide/page-1",
    ][random.usize(..4)];
    let agent = format!(
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.{version}.0 Safari/537.36"
    );
    (client, path, if random.u8(..100) == 0 { "https://claude.ai/" } else { referer }, agent)
}

/// Every line is kept track of: a crawler's, or a visit from an engine.
fn distinct_line(nth: usize, random: &mut fastrand::Rng) -> Request {
    let agent = if random.u8(..4) == 0 { format!("Browser/{nth}") } else { crawler(random) };
    (nth as u32, format!("/docs/{nth}/{:016x}", random.u64(..)), "https://chatgpt.com/", agent)
}

fn crawler(random: &mut fastrand::Rng) -> String {
    format!(
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; {}; +https://bots.test/about)",
        CRAWLERS[random.usize(..CRAWLERS.len())]
    )
}

fn write_log(path: &Path, lines: usize, request: fn(usize, &mut fastrand::Rng) -> Request) {
    let (mut log, mut random) =
        (BufWriter::new(File::create(path).unwrap()), fastrand::Rng::with_seed(9));
    for nth in 0..lines {
        let (client, path, referer, agent) = request(nth, &mut random);
        let client = Ipv4Addr::from_bits(Ipv4Addr::new(198, 18, 0, 0).to_bits() + client);
        let time = jiff::Timestamp::from_second((1_777_593_600 + nth * 30 * 86_400 / lines) as i64)
            .unwrap()
            .strftime("%d/%b/%Y:%T +0000");
        let (status, bytes) =
            ([200, 200, 200, 200, 200, 304, 301, 404][random.usize(..8)], random.u32(..90_000));
        writeln!(
            log,
            r#"{client} - - [{time}] "GET {path} HTTP/1.1" {status} {bytes} "{referer}" "{agent}""#
        )
        .unwrap();
    }
    log.flush().unwrap();
}

/// Seconds of CPU, and peak resident megabytes.
fn measure(work: &Path, command: &[&str], lines: usize) -> (f64, f64) {
    let output = Command::new("time")
        .args(["-f", "%U %S %M"])
        .args(command)
        .current_dir(work)
        .output()
        .unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        [&report["requests"], &report["general"]["valid_requests"]]
            .iter()
            .any(|read| **read == lines),
        "{command:?} did not read every line"
    );
    let stderr = String::from_utf8_lossy(&output.stderr);
    let figures = Vec::from_iter(
        stderr.lines().last().unwrap().split(' ').map(|figure| figure.parse::<f64>().unwrap()),
    );
    (figures[0] + figures[1], figures[2] / 1e3)
}
