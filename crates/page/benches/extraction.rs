//! Extraction beside trafilatura, on the real pages of `../shared`. The `python3` on PATH must have it.

#![allow(clippy::unwrap_used)]

#[path = "../tests/it/pages.rs"]
mod pages;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use gatepost_page::{Coverage, Document};

use crate::pages::{RealPage, f1, f1_by_kind, real_pages, tokens_saved};

const ROUNDS: usize = 3;

/// Seconds, and each page's output.
type Round = (f64, Vec<String>);

fn main() {
    let pages = real_pages("pages");
    let (mut ours, mut theirs): (Vec<Round>, Vec<Round>) =
        (0..ROUNDS).map(|_| (gatepost(&pages), trafilatura(&pages))).unzip();
    println!("| | F1 | Fewer tokens (median) | ms a page |\n|---|---|---|---|");
    let [ours, theirs] =
        [("gatepost", &mut ours), ("trafilatura", &mut theirs)].map(|(name, rounds)| {
            rounds.sort_by(|one, other| one.0.total_cmp(&other.0));
            let (seconds, outputs) = &rounds[ROUNDS / 2];
            let (f1, fewer) = (f1(pages.iter().zip(outputs)), tokens_saved(&pages, outputs));
            println!(
                "| {name} | {f1:.3} | {fewer:.1}x | {:.1} |",
                1e3 * seconds / pages.len() as f64
            );
            *seconds
        });
    println!("{:.1}x as fast", theirs / ours);
    let harder = real_pages("pages-more");
    println!("\n{}", f1_by_kind(&harder, &gatepost(&harder).1));
}

fn gatepost(pages: &[RealPage]) -> Round {
    let extract = |page: &RealPage| {
        Document::parse(&page.html, &page.url).unwrap().to_markdown(Coverage::MainContent)
    };
    let started = Instant::now();
    let outputs = pages.iter().map(extract).collect();
    (started.elapsed().as_secs_f64(), outputs)
}

fn trafilatura(pages: &[RealPage]) -> Round {
    const SCRIPT: &str = "import json, sys, time, trafilatura
pages = json.load(sys.stdin.buffer)
started = time.perf_counter()
outputs = [trafilatura.extract(html, output_format='markdown') or '' for html in pages]
json.dump([time.perf_counter() - started, outputs], sys.stdout)";
    let mut python = Command::new("python3")
        .args(["-c", SCRIPT])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let htmls = serde_json::to_vec(&Vec::from_iter(pages.iter().map(|page| &page.html))).unwrap();
    python.stdin.take().unwrap().write_all(&htmls).unwrap();
    serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap()
}
