//! `gatepost mcp`, driven by the official Python client.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use gatepost_testweb::{Reply, Site};
use serde_json::{Value, json};

use crate::harness::*;

#[test]
#[ignore = "needs Python's mcp"]
fn the_official_client_drives_every_tool() {
    let text = String::from_iter((0..900).map(|nth| format!("<p>Wörd {nth}")));
    let site = with_robots("User-agent: * | Disallow: /cart | Content-Usage: train-ai=n")
        .at("/long", Reply::typed("text/html", format!("<h1>Long</h1>{text}<h2>End</h2>Bye")))
        .at("/inward", Reply::redirect(302, "http://127.0.0.2:9/"))
        .at("/llms.txt", Reply::text(listing(&["/a.md", "/dead.md", "/cart"])))
        .start();
    let mut python = Command::new("python3");
    python.arg(project().join("crates/cli/tests/mcp_client.py")).args([
        env!("CARGO_BIN_EXE_gatepost"),
        "mcp",
        "--no-cache",
    ]);
    python.args(["--allow-net=127.0.0.1", "--connect-to", &site.connect_to()]);
    Run::from(python.output().unwrap()).succeeded();
    let times = |path: &str| site.seen().iter().filter(|seen| seen.path == path).count();
    // Once as Markdown, in however many parts, and once raw.
    assert_eq!([times("/long"), times("/cart")], [2, 0]);
}

#[test]
fn it_ends_quietly_with_its_input() {
    assert_eq!(run(&["mcp", "--no-cache"]).succeeded().stdout, "");
}

/// Sends the messages after a greeting, and gives the result of the last.
pub(crate) fn converse(site: &Site, messages: &[Value]) -> Value {
    converse_with(site, &[], messages)
}

fn converse_with(site: &Site, more_flags: &[&str], messages: &[Value]) -> Value {
    let flags = ["mcp", "--no-cache", "--allow-net=127.0.0.1", "--connect-to", &site.connect_to()];
    let mut server = command_in(&project(), &[&flags, more_flags].concat()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let greeting = [
        json!({"id": 0, "method": "initialize", "params": client}),
        json!({"method": "notifications/initialized"}),
    ];
    for mut message in greeting.iter().chain(messages).cloned() {
        message["jsonrpc"] = "2.0".into();
        writeln!(input, "{message}").unwrap();
    }
    let mut answers =
        BufReader::new(output).lines().map(|line| line.unwrap().parse::<Value>().unwrap());
    let answer = answers.find(|answer| answer["id"] == messages.last().unwrap()["id"]).unwrap();
    drop(input);
    server.wait().unwrap();
    answer["result"].clone()
}

pub(crate) fn call(id: u32, tool: &str, url: String) -> Value {
    json!({"id": id, "method": "tools/call", "params": {"name": tool, "arguments": {"url": url}}})
}

#[test]
fn each_tool_that_gives_terms_knows_the_training_opt_out() {
    let site = with_robots("User-agent: __usage_ai-training | Disallow: /").start();
    for (tool, words) in [
        ("fetch", "train-ai: disallow"),
        ("get_permissions", "disallow"),
        ("check_site", "train-ai: no"),
    ] {
        let result = converse(&site, &[call(1, tool, site.url("/a.md"))]).to_string();
        assert!(result.contains(words), "{tool}: {result}");
    }
}

#[test]
fn a_cancelled_call_makes_no_further_request() {
    let site = with_robots("User-agent: * | Crawl-delay: 1").start();
    let cancel = json!({"method": "notifications/cancelled", "params": {"requestId": 1}});
    let result = converse(
        &site,
        &[call(1, "fetch", site.url("/cancelled")), cancel, call(2, "fetch", site.url("/a.md"))],
    );
    assert!(result.to_string().contains("A page"));
    assert!(site.seen().iter().all(|seen| seen.path != "/cancelled"));
}

#[test]
fn the_llms_txt_of_a_bare_domain_may_be_under_docs() {
    let site =
        Site::named("site.test").at("/docs/llms.txt", Reply::text(listing(&["/a.md"]))).start();
    let result = converse(&site, &[call(1, "get_llms_txt", site.url("/"))]).to_string();
    assert!(result.contains("Contents of http://site.test/docs/llms.txt"), "{result}");
}

#[test]
fn a_site_that_a_crawl_holds_is_searched_with_no_request() {
    let (site, work) = (healthy().start(), folder(&[]));
    let file = format!("--db={}", work.path().join("a.db").display());
    as_agent(&site, &["crawl", &site.url("/"), &file]).succeeded();
    let (mut search, requests) = (call(1, "search", site.url("/")), site.seen().len());
    search["params"]["arguments"]["query"] = "welcome".into();
    let result = converse_with(&site, &[&file], &[search]).to_string();
    assert!(result.contains("in the crawl of") && result.contains("Welcome"), "{result}");
    assert_eq!(site.seen().len(), requests);
}
