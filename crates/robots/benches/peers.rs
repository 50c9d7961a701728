//! gatepost-robots beside fast-robots (both of its interfaces) and texting_robots, in one run.
//!
//! The contenders take turns within each round and each keeps its best round, so that a busy
//! machine slows them alike. Reads `../shared/data/robots`.

#![allow(clippy::unwrap_used)]

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fast_robots::RobotsTxt;
use gatepost_robots::{Options, Robots};
use texting_robots::Robot;

const AGENT: &str = "FooBot";
const WHOLE_FILE: Options = Options::new().max_bytes(usize::MAX);
const NAMES: [&str; 4] =
    ["gatepost-robots", "fast-robots", "fast-robots, compiled", "texting_robots"];
const ROUNDS: usize = 25;
const ROUND: Duration = Duration::from_millis(20);

fn main() {
    let files = std::fs::read_dir(data("files")).unwrap();
    let corpus: Vec<String> = files.map(|entry| read(&entry.unwrap().path())).collect();
    let typical = Case::real("de2025_www.lego.com.txt");
    let wild = Case {
        text: read(&data("wildcard/wild_many.txt")),
        paths: vec![format!("/{}", "a".repeat(2000))],
    };

    println!("| | {} | Over the best peer |\n|---|---|---|---|---|---|", NAMES.join(" | "));
    let bytes: usize = corpus.iter().map(String::len).sum();
    report("Parse, all files", parse_all(&corpus), |seconds| {
        format!("{:.0} MB/s", bytes as f64 / seconds / 1e6)
    });
    report("Parse and check, typical", typical.parse_and_check(), duration);
    report("Check, typical", typical.check(), duration);
    report("Check, large A", Case::real("gov2025_arlingtoncountyva.gov.txt").check(), duration);
    report("Check, large B", Case::real("top2019_docs.oracle.com.txt").check(), duration);
    report("Check, wild", wild.check(), duration);
}

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/robots").join(name)
}

/// fast-robots takes only UTF-8, and is not charged for the decoding.
fn read(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned()
}

fn parse_all(corpus: &[String]) -> [f64; 4] {
    race([
        &|| corpus.iter().for_each(|text| drop(black_box(Robots::parse_with(text, WHOLE_FILE)))),
        &|| corpus.iter().for_each(|text| drop(black_box(RobotsTxt::parse(text)))),
        &|| corpus.iter().for_each(|text| drop(black_box(RobotsTxt::parse(text).matcher()))),
        &|| corpus.iter().for_each(|text| drop(black_box(Robot::new(AGENT, text.as_bytes())))),
    ])
}

struct Case {
    text: String,
    paths: Vec<String>,
}

impl Case {
    /// A real file, with the paths that were put to Google's matcher for it.
    fn real(name: &str) -> Self {
        let queries = read(&data("queries.jsonl"));
        let own = queries
            .lines()
            .filter(|line| line.contains(name))
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let paths = own
            .map(|query| query["url"].as_str().unwrap().replace("https://example.com", ""))
            .collect();
        Self { text: read(&data("files").join(name)), paths }
    }

    fn parse_and_check(&self) -> [f64; 4] {
        let text = || black_box(self.text.as_str());
        self.per_path([
            &|path| Robots::parse_with(text(), WHOLE_FILE).is_allowed(AGENT, path),
            &|path| RobotsTxt::parse(text()).is_allowed(AGENT, path),
            &|path| RobotsTxt::parse(text()).matcher().is_allowed(AGENT, path),
            &|path| Robot::new(AGENT, text().as_bytes()).unwrap().allowed(path),
        ])
    }

    fn check(&self) -> [f64; 4] {
        let (ours, fast) =
            (Robots::parse_with(&self.text, WHOLE_FILE), RobotsTxt::parse(&self.text));
        let (compiled, texting) =
            (fast.matcher(), Robot::new(AGENT, self.text.as_bytes()).unwrap());
        self.per_path([
            &|path| ours.is_allowed(black_box(AGENT), path),
            &|path| fast.is_allowed(black_box(AGENT), path),
            &|path| compiled.is_allowed(black_box(AGENT), path),
            &|path| texting.allowed(path),
        ])
    }

    fn per_path(&self, contenders: [&dyn Fn(&str) -> bool; 4]) -> [f64; 4] {
        let passes = contenders.map(|answer| {
            move || self.paths.iter().for_each(|path| _ = black_box(answer(black_box(path))))
        });
        race(passes.each_ref().map(|pass| pass as &dyn Fn()))
            .map(|seconds| seconds / self.paths.len() as f64)
    }
}

/// Seconds for one call of each.
fn race(contenders: [&dyn Fn(); 4]) -> [f64; 4] {
    let mut best = [f64::INFINITY; 4];
    for _ in 0..ROUNDS {
        for (contender, best) in contenders.iter().zip(&mut best) {
            let (started, mut calls) = (Instant::now(), 0);
            while started.elapsed() < ROUND {
                contender();
                calls += 1;
            }
            *best = best.min(started.elapsed().as_secs_f64() / f64::from(calls));
        }
    }
    best
}

fn report(name: &str, seconds: [f64; 4], show: impl Fn(f64) -> String) {
    let best_peer = seconds[1..].iter().copied().fold(f64::INFINITY, f64::min);
    println!("| {name} | {} | {:.1}x |", seconds.map(show).join(" | "), best_peer / seconds[0]);
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.0} ns", seconds * 1e9),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        _ => format!("{:.1} ms", seconds * 1e3),
    }
}
