//! `census import` beside `gzip -dc`, and `filter` beside Protego.

use std::path::Path;

use crate::corpus::RealFiles;
use crate::{Cost, GATEPOST, cost_of, words};

const RESPONSES: usize = 1_000_000;
const HOSTS: usize = 100_000;
const URLS: usize = 10_000_000;

/// Makes a file unless `folder` has it from an earlier run, and returns its path.
fn cached(folder: &Path, name: &str, write: impl FnOnce(&Path)) -> String {
    let (path, part) = (folder.join(name), folder.join("part"));
    if !path.exists() {
        write(&part);
        std::fs::rename(part, &path).unwrap();
    }
    path.display().to_string()
}

fn silently(line: &str) -> Cost {
    cost_of(&["sh".into(), "-c".into(), format!("exec {line} > /dev/null")])
}

fn import(archive: &str, db: &Path) -> Cost {
    let _ = std::fs::remove_file(db);
    cost_of(&words(&format!(
        "{GATEPOST} census import {archive} --db={} --format=json",
        db.display()
    )))
}

fn print(name: &str, cost: &Cost, ours: &Cost) {
    println!(
        "| {name} | {:.1} | {:.0} | {:.2}x |",
        cost.cpu_seconds,
        cost.peak_mb,
        cost.cpu_seconds / ours.cpu_seconds
    );
}

pub(crate) fn compare_import(folder: &Path) {
    let archive =
        cached(folder, "million.warc.gz", |path| RealFiles::read().write_archive(path, RESPONSES));
    let (gzip, ours) =
        (silently(&format!("gzip -dc {archive}")), import(&archive, &folder.join("million.db")));
    assert!(
        ours.stdout.contains(&format!("\"all\": {RESPONSES},"))
            && ours.stdout.contains("\"damaged\": 0,")
    );
    println!("| | CPU seconds | Peak MB | Over gzip |\n|---|---|---|---|");
    print("gzip -dc", &gzip, &gzip);
    print("census import", &ours, &gzip);
}

/// Returns the paths of a census and of a list of its URLs.
fn corpus(folder: &Path, scale: usize) -> [String; 2] {
    let (files, archive) = (RealFiles::read(), folder.join("hosts.warc"));
    let db = cached(folder, &format!("hosts-{scale}.db"), |db| {
        files.write_plain_archive(&archive, scale * HOSTS, false);
        import(archive.to_str().unwrap(), db);
        std::fs::remove_file(&archive).unwrap();
    });
    [
        db,
        cached(folder, &format!("urls-{scale}"), |path| {
            files.write_urls(path, scale * HOSTS, scale * URLS)
        }),
    ]
}

pub(crate) fn compare_filter(folder: &Path) {
    let [db, urls] = corpus(folder, 1);
    let export = cached(folder, "hosts.jsonl", |path| {
        cost_of(&words(&format!(
            "{GATEPOST} census export --db={db} --bodies --out={}",
            path.display()
        )));
    });
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/census/protego_filter.py");
    println!("| | CPU seconds | Peak MB | Over gatepost |\n|---|---|---|---|");
    for agents in ["GPTBot", "GPTBot,ClaudeBot,CCBot,Google-Extended"] {
        let ours = silently(&format!(
            "{GATEPOST} filter {urls} --db={db} --agent={agents} --purpose=train-ai"
        ));
        print(&format!("gatepost filter, {agents}"), &ours, &ours);
        print("Protego", &silently(&format!("python3 {script} {export} {urls} {agents}")), &ours);
    }
}

pub(crate) fn measure_at_ten_times(folder: &Path) {
    println!("| | CPU seconds | Peak MB |\n|---|---|---|");
    let print = |name: &str, cost: Cost| {
        println!("| {name} | {:.0} | {:.0} |", cost.cpu_seconds, cost.peak_mb)
    };
    let [db, urls] = corpus(folder, 10);
    print(
        "filter",
        silently(&format!("{GATEPOST} filter {urls} --db={db} --agent=GPTBot --purpose=train-ai")),
    );
    let archive = cached(folder, "ten-million.warc", |path| {
        RealFiles::read().write_plain_archive(path, 10 * RESPONSES, true)
    });
    print("census import", import(&archive, &folder.join("ten-million.db")));
}
