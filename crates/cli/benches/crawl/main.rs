//! `gatepost crawl` against Scrapy with trafilatura on PostgreSQL's manual, and `search` on the shared questions.
//!
//! Needs nginx, GNU time, tar and scrapy on PATH, trafilatura beside Scrapy, and the manuals that `.ci/run` unpacks.

#![allow(clippy::unwrap_used)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use gatepost_testweb::Nginx;
use serde_json::Value;

const GATEPOST: &str = env!("CARGO_BIN_EXE_gatepost");
const KINDS: [&str; 3] = ["identifier", "words", "paraphrase"];

fn main() {
    let work = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&work).unwrap();
    let questions =
        std::fs::read_to_string(project("../shared/data/sites/questions.jsonl")).unwrap();
    let questions = Vec::from_iter(questions.lines().map(|line| line.parse::<Value>().unwrap()));
    crawling(&questions);
    answering(&questions);
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn crawling(questions: &[Value]) {
    let (manual, root) =
        (project("target/debian-docs/postgresql"), std::path::absolute("copies").unwrap());
    std::fs::create_dir(&root).unwrap();
    let links = String::from_iter((0..10).map(|nth| format!("<a href=copy{nth}/>Copy</a>")));
    std::fs::write(root.join("index.html"), links).unwrap();
    (0..10).for_each(|nth| {
        std::os::unix::fs::symlink(&manual, root.join(format!("copy{nth}"))).unwrap()
    });
    let nginx = Nginx::serve_without_http2("localhost", &root, "keepalive_requests 100000;");
    let [one, ten] =
        ["copy0/", ""].map(|path| format!("https://localhost:{}/{path}", nginx.address.port()));
    let network = network_flags(&nginx);
    let crawl = |url: &str, file: &str| {
        measure(
            Command::new("time")
                .args(["-f", "%U %S %M", GATEPOST, "crawl", url, "--format=jsonl", file])
                .args(&network),
        )
    };
    let mut scrapy = Command::new("time");
    scrapy
        .args(["-f", "%U %S %M", "scrapy", "runspider"])
        .arg(project("crates/cli/benches/crawl/spider.py"));
    scrapy.args([
        "-a",
        &format!("url={one}"),
        "-o",
        "-:jsonlines",
        "--nolog",
        "-s",
        "ROBOTSTXT_OBEY=1",
        "-s",
        "TELNETCONSOLE_ENABLED=0",
    ]);
    println!("| | Pages | CPU ms a page | Peak MB |\n|---|---|---|---|");
    for (name, (pages, seconds, megabytes)) in [
        ("Scrapy with trafilatura", measure(&mut scrapy)),
        ("`gatepost crawl`", crawl(&one, "--db=one.db")),
        ("its refresh", crawl(&one, "--db=one.db")),
        ("ten copies of the manual", crawl(&ten, "--db=ten.db")),
    ] {
        println!("| {name} | {pages} | {:.2} | {megabytes:.0} |", seconds * 1e3 / pages as f64);
    }
    let of_manual = questions.iter().filter(|it| site_of(it) == "postgresql");
    let mut times = Vec::from_iter(of_manual.map(|question| {
        median(Vec::from_iter((0..9).map(|_| {
            let started = Instant::now();
            search("one.db", question, &[]);
            started.elapsed().as_secs_f64() * 1e3
        })))
    }));
    times.sort_by(f64::total_cmp);
    println!(
        "\nA search of that crawl: {:.0} ms for the median question, {:.0} ms for the slowest\n",
        median(times.clone()),
        times[times.len() - 1]
    );
}

fn answering(questions: &[Value]) {
    const WAYS: [&str; 4] = ["a crawl", "the site as built", "llms-full.txt", "llms.txt alone"];
    let (mut answered, mut requests) = ([[0; 3]; 4], [0; 4]);
    for name in ["mkdocs", "postgresql", "python", "vitepress"] {
        let (root, log) = (
            std::path::absolute(name).unwrap(),
            std::path::absolute(format!("{name}.log")).unwrap(),
        );
        let debian = project("target/debian-docs").join(name);
        if debian.exists() {
            output(Command::new("cp").arg("-R").arg(debian).arg(&root));
        } else {
            output(
                Command::new("tar")
                    .arg("-xf")
                    .arg(project(&format!("../shared/data/sites/{name}.tar.xz"))),
            );
        }
        let folder = if name == "mkdocs" { "mkdocs-material/" } else { "" };
        let nginx = Nginx::serve(
            &format!("{name}.test"),
            &root,
            &format!("access_log {log:?}; try_files $uri $uri.html $uri/ =404;"),
        );
        let (url, file, network) =
            (format!("https://{name}.test/{folder}"), format!("{name}.db"), network_flags(&nginx));
        for (way, name_of_way) in WAYS.into_iter().enumerate() {
            match name_of_way {
                "a crawl" => drop(output(
                    Command::new(GATEPOST).args(["crawl", &url, "--db", &file]).args(&network),
                )),
                "llms-full.txt" => drop(output(
                    Command::new(GATEPOST)
                        .arg("generate")
                        .arg(root.join(folder))
                        .args(["--base-url", &url]),
                )),
                "llms.txt alone" => {
                    std::fs::remove_file(root.join(folder).join("llms-full.txt")).unwrap()
                }
                _ => {}
            }
            std::fs::write(&log, "").unwrap();
            for question in questions.iter().filter(|it| site_of(it) == name) {
                let kind = KINDS.iter().position(|kind| question["kind"] == *kind).unwrap();
                answered[way][kind] +=
                    usize::from(search(if way == 0 { &file } else { &url }, question, &network));
            }
            requests[way] += std::fs::read_to_string(&log).unwrap().lines().count();
        }
    }
    println!(
        "| Searched | Identifier | Own words | Paraphrased | Requests a question |\n|---|---|---|---|---|"
    );
    for ((way, [identifier, words, paraphrase]), requests) in
        WAYS.into_iter().zip(answered).zip(requests)
    {
        println!(
            "| {way} | {identifier} | {words} | {paraphrase} | {:.1} |",
            requests as f64 / questions.len() as f64
        );
    }
}

fn site_of(question: &Value) -> &str {
    question["site"].as_str().unwrap().split(['3', '-']).next().unwrap()
}

/// Whether the answer is among the results.
fn search(site: &str, question: &Value, flags: &[String]) -> bool {
    let plain = |text: &Value| {
        text.as_str().unwrap().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
    };
    let run = Command::new(GATEPOST)
        .args(["search", site, question["question"].as_str().unwrap(), "--format=json"])
        .args(flags)
        .output();
    let found: Value = serde_json::from_slice(&run.unwrap().stdout).unwrap();
    found["results"]
        .as_array()
        .unwrap()
        .iter()
        .any(|it| plain(&it["content"]).contains(&plain(&question["answer"])))
}

fn network_flags(nginx: &Nginx) -> Vec<String> {
    let (route, roots) = (
        format!("--connect-to=::{}", nginx.address),
        format!("--cacert={}", nginx.authority.pem_file().display()),
    );
    vec!["--no-cache".to_owned(), "--allow-net=127.0.0.1".to_owned(), route, roots]
}

fn output(command: &mut Command) -> std::process::Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

/// The lines of output, the CPU seconds and the peak megabytes of a command under GNU time.
fn measure(command: &mut Command) -> (usize, f64, f64) {
    let output = output(command);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let figures = Vec::from_iter(
        stderr.lines().last().unwrap().split(' ').map(|it| it.parse::<f64>().unwrap()),
    );
    (
        output.stdout.iter().filter(|&&byte| byte == b'\n').count(),
        figures[0] + figures[1],
        figures[2] / 1e3,
    )
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
