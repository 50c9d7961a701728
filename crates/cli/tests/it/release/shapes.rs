//! Each key of each command's JSON, with the types that it had.

use std::collections::{BTreeMap, BTreeSet};

use gatepost_testweb::{Reply, WarcRecord, Web, WebPlan};
use serde_json::{Value, json};

use super::*;
use crate::mcp::{call, converse};

/// Objects whose keys are data.
const MAPS: [&str; 4] = ["changes", "stances", "statuses", "unknown_reasons"];

fn collect(path: &str, value: &Value, shape: &mut BTreeMap<String, BTreeSet<&str>>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) if !items.is_empty() => {
            return items.iter().for_each(|item| collect(&format!("{path}[]"), item, shape));
        }
        Value::Object(fields) if !fields.is_empty() => {
            let is_map =
                MAPS.iter().any(|name| path.ends_with(name)) && !fields.contains_key("crawlers");
            let key = |key| if is_map { "*" } else { key };
            return fields
                .iter()
                .for_each(|(name, field)| collect(&format!("{path}.{}", key(name)), field, shape));
        }
        Value::Array(_) => "[]",
        Value::Object(_) => "{}",
    };
    shape.entry(path.to_owned()).or_default().insert(kind);
}

#[track_caller]
fn pin(name: &str, run: Run) {
    let mut shape = BTreeMap::new();
    for value in serde_json::Deserializer::from_str(&run.stdout).into_iter() {
        collect("", &value.unwrap(), &mut shape);
    }
    assert!(!shape.is_empty(), "{name}: {}", run.stderr);
    let lines = shape
        .into_iter()
        .map(|(path, kinds)| format!("{path}: {}\n", Vec::from_iter(kinds).join(" | ")));
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, String::from_iter(lines));
    });
}

const FULL_ROBOTS: &str = "User-agent: *\nDisallow: /cart\nCrawl-delay: 0\nContent-Usage: /a train-ai=n\nContent-Signal: search=yes
License: http://site.test/rsl.xml\n\nUser-agent: CCBot\nDisallow: /\nSitemap: http://site.test/map.xml
SOM-Endpoint: http://site.test/som\nSOM-Format: markdown\nSOM-Token-Budget: 100\n";

#[test]
fn commands_on_files() {
    let log = std::fs::read_to_string(project().join("examples/access.log")).unwrap() + "junk\n";
    let work = folder(&[
        ("site/robots.txt", FULL_ROBOTS),
        ("site/llms.txt", "# A\n> B\n\nBase URL: /\n- [C](/c.md)\n## D\n- [E](/gone.md): F\n"),
        ("site/docs/llms.txt", &listing(&["/index.html"])),
        ("site/index.html", "<title>A</title><p>Words"),
        ("site/404.html", "<title>Not found</title>"),
        ("old.txt", "User-agent: *\nDisallow: /b"),
        ("access.log", &log),
    ]);
    for (name, line) in [
        ("check", "check site --base-url=http://site.test"),
        ("classify", "classify --as=llms site/llms.txt"),
        ("crawlers", "crawlers"),
        ("generate", "generate site --base-url=http://site.test --check"),
        ("llms-parse", "llms parse site"),
        ("logs", "logs access.log --robots=site --by-host --policy-since=2026-01-01"),
        ("robots-diff", "robots diff old.txt site"),
        ("robots-show", "robots show site"),
        ("robots-test", "robots test site --agent=A /a /cart"),
    ] {
        pin(name, run_line(&work, &format!("{line} --format=json")));
    }
}

#[test]
fn commands_on_a_site() {
    let (site, work) = (with_robots(FULL_ROBOTS).start(), folder(&[]));
    pin("fetch", as_agent(&site, &["fetch", &site.url("/a.md"), "--format=json"]));
    let html = b"<html lang=en><title>A</title><link rel=canonical href=/a><h1>A</h1>";
    pin("convert", run_in(work.path(), &["convert", "-", "--url=a.test", "--format=json"], html));
    pin("fetch-refused", as_agent(&site, &["fetch", &site.url("/cart"), "--format=json"]));
    let (url, file) = (site.url("/"), format!("--db={}", work.path().join("a.db").display()));
    pin(
        "fetch-query",
        as_agent(&site, &["fetch", &site.url("/a.md"), "--query=words", "--format=json"]),
    );
    pin("search", as_agent(&site, &["search", &url, "words", "--format=json"]));
    let linked = with_links(&["/a.md", "/cart"]).start();
    pin("crawl", as_agent(&linked, &["crawl", &url, &file, "--format=json"]));
    pin("crawl-pages", as_agent(&linked, &["crawl", &url, &file, "--format=jsonl"]));
    pin(
        "crawl-chunks",
        as_agent(&linked, &["crawl", &url, &file, "--format=jsonl", "--chunk-tokens=50"]),
    );
    let down = healthy().at("/robots.txt", Reply::empty(503)).start();
    let state = format!("--state-dir={}", work.path().display());
    pin(
        "watch",
        run_against(
            &[&down],
            &["watch", &down.url("/"), "--once", "--confirm-after=0", "--format=json", &state],
        ),
    );
}

#[test]
fn the_mcp_server() {
    let site = healthy().start();
    let printed = |stdout: String| Run { code: 0, stdout, stderr: String::new() };
    let tools = converse(&site, &[json!({"id": 1, "method": "tools/list"})]);
    let arguments = |tool: &Value| {
        let properties = tool["inputSchema"]["properties"].as_object().unwrap();
        let names = Value::from_iter(properties.keys().map(|name| (name, Value::Null)));
        (tool["name"].as_str().unwrap().to_owned(), names)
    };
    pin(
        "mcp-tools",
        printed(
            Value::from_iter(tools["tools"].as_array().unwrap().iter().map(arguments)).to_string(),
        ),
    );
    let permissions = converse(&site, &[call(1, "get_permissions", site.url("/cart"))]);
    pin("mcp-permissions", printed(permissions["content"][0]["text"].as_str().unwrap().to_owned()));
}

#[test]
fn commands_on_a_census() {
    let work = restored();
    for (name, line) in [
        ("census-export", "export --format=jsonl --bodies"),
        ("census-reanalyze", "reanalyze --dry-run --format=json"),
        ("census-report", "report --format=json"),
        ("census-sample", "sample --state=present --format=json"),
        ("census-show", "show s0.web.test --format=json"),
        ("census-status", "status --format=json"),
    ] {
        pin(name, run_line(&work, &format!("census {line} --db=census-1.db")));
    }
    let web = Web::start(WebPlan { plain: true, ..WebPlan::of(40) });
    std::fs::write(work.path().join("list"), web.plan().list()).unwrap();
    let network = format!("--db=new.db --format=json {}", web.flags().join(" "));
    pin(
        "census-run",
        run_line(&work, &format!("census run list --contact=me@census.test {network}")),
    );
    pin("census-recheck", run_line(&work, &format!("census recheck --state=absent {network}")));
    pin("census-diff", run_line(&work, "census diff census-1.db new.db --format=json"));
    pin("census-diff-lines", run_line(&work, "census diff census-1.db new.db --format=jsonl"));
    run_line(
        &work,
        &format!(
            "census run list --contact=me@census.test --shard=1/2 {}",
            network.replace("new.db", "shard.db")
        ),
    );
    pin("census-merge", run_line(&work, "census merge shard.db --db=merged.db --format=json"));
}

#[test]
fn commands_on_archives_and_corpora() {
    let work = restored();
    let record = WarcRecord::response("https://tea.test/robots.txt", "200 OK", ROBOTS);
    let records = [record.plain(), record.with("WARC-Truncated", "time").plain()];
    std::fs::write(work.path().join("a.warc"), records.concat()).unwrap();
    std::fs::write(work.path().join("urls"), "https://tea.test/cart\n").unwrap();
    pin("census-import", run_line(&work, "census import a.warc --db=new.db --format=json"));
    for (name, flags) in [
        ("filter", "--out=kept"),
        ("filter-annotate", "--annotate"),
        ("filter-hosts", "--hosts --out=hosts"),
    ] {
        pin(
            name,
            run_line(
                &work,
                &format!("filter urls --db=new.db --agent=GPTBot --format=json {flags}"),
            ),
        );
    }
}
