//! Input made to hurt, at its limit and at a tenth of that, in 2 GiB of address space.
//!
//! Needs bash and GNU time on PATH. Arguments choose cases by a part of their names.

#![allow(clippy::unwrap_used)]

use std::io::Write;
use std::process::{Command, Stdio};

use flate2::{Compression, write::GzEncoder};
use gatepost_testweb::{Dns, Reply, Site};

const ROBOTS: usize = 500 << 10;
const LLMS: usize = 63 << 20;
const PAGE: usize = 15 << 20;
const BOMB: usize = 4 << 30;
const CAPS: &str = r#"ulimit -v 2097152 -t 60; exec time -f "%U %S %M" "$@""#;

const GROUP: &str = "User-agent: *\n";
const SECTION: &str = "# A\n## B\n";
const REQUEST: &str =
    r#"192.0.2.1 - - [01/Dec/2026:08:00:02 +0000] "GET /a HTTP/1.1" 200 1 "-" "GPTBot""#;

/// A name, a size, the start of the input, and what is repeated after it. In that, `§` counts up.
type Case = (&'static str, usize, &'static str, &'static str);

const ROBOTS_FILES: &[Case] = &[
    ("wildcard rules", ROBOTS, GROUP, "Disallow: /*a§*b*c$\nAllow: /*§*a*\n"),
    ("one rule of stars", ROBOTS, "User-agent: *\nDisallow: /", "*a"),
    ("groups", ROBOTS, "", "User-agent: a§\nDisallow: /*§\n"),
    ("agents of one group", ROBOTS, "", "User-agent: a§\n"),
    ("opt-out rules", ROBOTS, "User-agent: __usage_ai-training\n", "Disallow: /*§*b\n"),
    (
        "opt-out groups",
        ROBOTS,
        "",
        "User-agent: __usage_ai-training\nDisallow: /§\nUser-agent: a§\nAllow: /§\n",
    ),
    ("tied rules", ROBOTS, GROUP, "Disallow: /*§\nAllow: /*§\n"),
    ("usage lines", ROBOTS, GROUP, "Content-Signal: search=no,§\n"),
    ("one usage line", ROBOTS, "User-agent: *\nContent-Signal: ", "=,x,"),
    ("junk lines", LLMS, GROUP, "a\n"),
];
const LLMS_FILES: &[Case] = &[
    ("links", LLMS, SECTION, "- [Page §](https://a.test/docs/§.md): what it is about\n"),
    ("tiny links", LLMS, SECTION, "[a](b)"),
    ("a line with no end", LLMS, SECTION, "a"),
    ("brackets", LLMS, SECTION, "["),
    ("open links", LLMS, SECTION, "[a]("),
    ("nested quotes", LLMS, SECTION, "> "),
    ("nested lists", LLMS, SECTION, "- "),
    ("emphasis", LLMS, SECTION, "*a_ "),
    ("tags", LLMS, SECTION, "<a "),
    ("sections", LLMS, SECTION, "## §\n"),
];
const PAGES: &[Case] = &[
    (
        "paragraphs",
        10 << 20,
        "<!doctype html>",
        "<p>Some words of the paragraph §, with <a href=/§>a link</a> among them.</p>\n",
    ),
    ("nested tags", PAGE, "<!doctype html>", "<div>"),
    ("nested quotes", PAGE, "<!doctype html>", "<blockquote>a"),
    ("open formatting", PAGE, "<!doctype html>", "<p><b id=§>a"),
    ("attributes", PAGE, "<!doctype html><p ", "a§ "),
    ("one word", PAGE, "<!doctype html><p>", "a"),
    ("brackets", PAGE, "<!doctype html><p>", "["),
    ("link elements", PAGE, "<!doctype html>", "<link rel=alternate type=text/markdown href=#>"),
    ("tabs with no panel", 4 << 20, "<!doctype html>", "<b role=tab id=§>a</b><p>b</p>"),
    ("footnotes", 4 << 20, "<!doctype html>", "<sup><a href=#§>1</a></sup><p id=§>a</p>"),
    (
        "a sidebar",
        4 << 20,
        "<!doctype html><nav>",
        "<b>§</b><ul><li><a href=/>a</a><a href=/§>b</a></ul>",
    ),
    ("terms", 4 << 20, "<!doctype html><dl>", "<dt id=§>a<dd>b"),
    ("open formulas", PAGE, "<!doctype html><p>", "\\( $"),
    ("lines of a diff", 4 << 20, "<!doctype html><pre>", "<div class=add><b>§</b><i>a</i></div>"),
];
const TWINS: &[Case] = &[
    (
        "paragraphs",
        PAGE,
        "# A\n",
        "\nSome words of the paragraph §, with [a link](/§.md) among them.\n",
    ),
    ("components", PAGE, "# A\n", "<Tab§ a=\"b\">\n"),
    ("fences", PAGE, "# A\n", "```\n"),
];
const FULL_TEXTS: &[Case] = &[
    (
        "pages",
        LLMS,
        "",
        "# Page §\nSource: /§\n\nSome words of the page, and then some more words about it.\n\n",
    ),
    ("headings", LLMS, "", "# §\n"),
    ("one word", LLMS, "# A\n", "a"),
    ("one table", LLMS, "# A\n\n| a | b |\n|-|-|\n", "| words | § |\n"),
];
const LINES: &[Case] = &[
    ("a line with no end", BOMB, "", "a"),
    ("blank lines", BOMB, "", "\n"),
    ("junk lines", BOMB, "", "{[\"\n"),
    ("a request, then no line end", BOMB, REQUEST, "\0"),
];
const ARCHIVES: &[Case] = &[
    (
        "one host",
        LLMS,
        "",
        "WARC/1.0\nWARC-Type: response\nWARC-Date: 2025-01-01\nWARC-Target-URI: http://a.test/robots.txt\nContent-Length: 14\n\nHTTP/1.1 200\n\n",
    ),
    (
        "a loop of redirects",
        8 << 20,
        "",
        "WARC/1.0\nWARC-Type: response\nWARC-Date: 2025-01-01\nWARC-Target-URI: http://a.test/robots.txt\nContent-Length: 25\n\nHTTP/1.1 301\nLocation:#\n\n",
    ),
    ("wrong lengths", LLMS, "", "WARC/1.0\nContent-Length: 8000000\n\n"),
    ("headers with no end", LLMS, "", "WARC/1.0\n"),
];
const CORPORA: &[Case] = &[
    ("hosts", LLMS, "", "https://s§.test/\n"),
    ("one URL", LLMS, "https://a.test/", "../é"),
    ("keys", LLMS, "{\"url\":\"https://a.test/\"}\n{", "\"\":1,"),
    ("nested arrays", LLMS, "{\"url\":\"https://a.test/\"}\n{\"a\":", "["),
];
const SETTINGS: &[Case] = &[("nested arrays", 1000 << 10, "crawlers = ", "[")];

/// A log has no limit of size, so these are as large as the other files may be.
const LOGS: &[Case] = &[
    ("an array of empty objects", 63 << 20, "[", "{},"),
    ("nested objects", 63 << 20, "[", "{\"a\":"),
    (
        "distinct request ids",
        63 << 20,
        "",
        "{\"requestId\":\"§\",\"proxy\":{\"timestamp\":1777883415,\"path\":\"/\"}}\n",
    ),
    ("separators without a line end", 63 << 20, "", ", [2026-"),
    (
        "lines that nearly fit",
        63 << 20,
        "a,1777883415,200,b;\n",
        "a a a a a a a a, [2026-05] \"\\\\\\\" \" , , ,\n",
    ),
];

/// A command, with `IN` for the file or its URL; the file's name; and the cases.
const COMMANDS: &[(&str, &str, &[Case])] = &[
    ("check IN", "robots.txt", ROBOTS_FILES),
    ("robots diff IN old.txt", "robots.txt", ROBOTS_FILES),
    ("init --out=- --from IN", "robots.txt", ROBOTS_FILES),
    ("fetch http://site.test/a", "robots.txt", ROBOTS_FILES),
    ("check IN", "llms.txt", LLMS_FILES),
    ("llms parse IN --format=json", "llms.txt", LLMS_FILES),
    ("fetch URL --max-tokens=1000", "llms.txt", LLMS_FILES),
    ("fetch URL --max-tokens=1000", "index.html", PAGES),
    ("fetch URL --format=som", "index.html", PAGES),
    ("generate . --base-url=http://site.test", "index.html", PAGES),
    ("check URL", "index.html", PAGES),
    ("check . --base-url=http://site.test", "a.md", TWINS),
    ("fetch URL --query=words", "a.md", TWINS),
    (
        "crawl URL --db=crawl.db --max-pages=1 --format=jsonl --chunk-tokens=500",
        "index.html",
        PAGES,
    ),
    ("search http://site.test words", "llms-full.txt", FULL_TEXTS),
    ("search http://site.test words --max-pages=1", "llms.txt", LLMS_FILES),
    ("logs IN", "bomb.gz", LINES),
    ("logs IN --log-format=$a,$msec,$status,$b;", "access.log", LOGS),
    ("census run IN --db=run.db --contact=me@census.test", "bomb.gz", LINES),
    ("fetch URL", "bomb.gz", LINES),
    ("census import IN --db=run.db", "bomb.gz", LINES),
    ("census import IN --db=run.db", "a.warc", ARCHIVES),
    ("filter IN --hosts", "bomb.gz", LINES),
    ("filter IN --hosts", "corpus", CORPORA),
    ("check .", "gatepost.toml", SETTINGS),
];

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    println!(
        "| Command | Input | Status | CPU s at a tenth | CPU s | Peak MB at a tenth | Peak MB |"
    );
    println!("{}|", "|---".repeat(7));
    for &(command, file, cases) in COMMANDS {
        for &(name, size, start, unit) in cases {
            let name = format!("`{command}` | {file}: {name}");
            if wanted.iter().all(|word| name.contains(word)) {
                let [(_, small_cpu, small_peak), (status, cpu, peak)] = [size / 10, size]
                    .map(|size| measure(command, file, input(file, size, start, unit)));
                println!(
                    "| {name} | {status} | {small_cpu:.2} | {cpu:.2} | {small_peak:.0} | {peak:.0} |"
                );
            }
        }
    }
}

fn input(file: &str, size: usize, start: &str, unit: &str) -> Vec<u8> {
    if file.ends_with(".gz") {
        let member = |text: &str| {
            let mut packer = GzEncoder::new(Vec::new(), Compression::best());
            packer.write_all(text.as_bytes()).and_then(|()| packer.finish()).unwrap()
        };
        let mebibyte = member(&unit.repeat((1 << 20) / unit.len()));
        return [member(&format!("{start}\n")), mebibyte.repeat(size >> 20)].concat();
    }
    let mut text = start.to_owned();
    if !unit.contains('§') {
        text += &unit.repeat(size / unit.len());
    }
    for nth in 0.. {
        if text.len() + unit.len() >= size {
            break;
        }
        text += &unit.replace('§', &nth.to_string());
    }
    text.into()
}

/// The exit status, CPU seconds and peak megabytes.
fn measure(command: &str, file: &str, bytes: Vec<u8>) -> (i32, f64, f64) {
    let (work, dns) = (tempfile::tempdir().unwrap(), Dns::start(&[]));
    std::fs::write(work.path().join(file), &bytes).unwrap();
    std::fs::write(work.path().join("old.txt"), "User-agent: *\nDisallow: /*a*").unwrap();
    if file == "a.md" {
        std::fs::write(work.path().join("llms.txt"), "# A\n## B\n- [A](/a.md)").unwrap();
        std::fs::write(work.path().join("a.html"), "<!doctype html><h1>A</h1><p>Words.").unwrap();
    }
    let reply = match file {
        "index.html" => Reply::typed("text/html", bytes),
        "bomb.gz" => Reply::text(bytes).header("content-encoding", "gzip"),
        _ => Reply::text(bytes),
    };
    let site =
        Site::named("site.test").at(&format!("/{file}"), reply).at("/a", Reply::text("A")).start();
    let line = command.replace("IN", file).replace("URL", &site.url(&format!("/{file}")));
    let mut run = Command::new("bash");
    run.args(["-c", CAPS, "-", env!("CARGO_BIN_EXE_gatepost")]).args(line.split(' '));
    if !["census import", "filter", "convert"].iter().any(|offline| command.starts_with(offline)) {
        run.args([format!("--dns={}", dns.address), format!("--connect-to={}", site.connect_to())]);
        run.arg("--allow-net=127.0.0.1");
    }
    run.env("XDG_CACHE_HOME", work.path());
    let output = run.current_dir(&work).stdout(Stdio::null()).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(!stderr.contains("unexpected argument"), "{stderr}");
    let figures =
        stderr.lines().last().unwrap().split(' ').map(|figure| figure.parse::<f64>().unwrap());
    let [user, system, kibibytes] = Vec::from_iter(figures)[..] else { panic!("{stderr}") };
    (output.status.code().unwrap(), user + system, kibibytes / 1024.0)
}
