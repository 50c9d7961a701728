//! `gatepost mcp`, driven by the official Python client.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use gatepost_testweb::{Reply, Site};
use serde_json::{Value, json};

use crate::harness::*;
use crate::server::{Server, free_address};

fn listening(flags: &[&str]) -> Server {
    let address = free_address();
    let usual = ["mcp", "--no-cache", "--listen", &address.port().to_string()];
    Server::other(&mut command_in(&project(), &[&usual, flags].concat()), address)
}

#[test]
#[ignore = "needs Python's mcp"]
fn the_official_client_drives_every_tool_over_both_transports() {
    for is_http in [false, true] {
        let text = String::from_iter((0..900).map(|nth| format!("<p>Wörd {nth}")));
        let site = with_robots("User-agent: * | Disallow: /cart | Content-Usage: train-ai=n")
            .at("/long", Reply::typed("text/html", format!("<h1>Long</h1>{text}<h2>End</h2>Bye")))
            .at("/inward", Reply::redirect(302, "http://127.0.0.2:9/"))
            .at("/llms.txt", Reply::text(listing(&["/a.md", "/dead.md", "/cart"])))
            .start();
        let network = ["--allow-net=127.0.0.1", "--connect-to", &site.connect_to()];
        let server = is_http.then(|| listening(&[&network[..], &["--token=secret"]].concat()));
        let mut python = Command::new("python3");
        python.arg(project().join("crates/cli/tests/mcp_client.py"));
        match &server {
            Some(server) => python.args([&server.url("/mcp"), "secret"]),
            None => {
                python.args([env!("CARGO_BIN_EXE_gatepost"), "mcp", "--no-cache"]).args(network)
            }
        };
        Run::from(python.output().unwrap()).succeeded();
        let times = |path: &str| site.seen().iter().filter(|seen| seen.path == path).count();
        // Once as Markdown, in however many parts, and once raw.
        assert_eq!([times("/long"), times("/cart")], [2, 0]);
    }
}

#[test]
fn http_checks_the_token_the_host_and_the_origin() {
    let server =
        listening(&["--token=secret", "--allow-host=mcp.test", "--allow-origin=https://app.test"]);
    let status = |host: &str, header: &str, token: &str| {
        let body = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
        let mut stream = std::net::TcpStream::connect(server.address).unwrap();
        write!(stream, "POST /mcp HTTP/1.1\r\nHost: {host}\r\n{header}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n\
            Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].to_owned()
    };
    for (host, header, token, expected) in [
        ("localhost:1", "X: y", "secret", "200"),
        ("mcp.test", "Origin: https://app.test", "secret", "200"),
        ("127.0.0.1", "Origin: http://localhost:6274", "secret", "200"),
        ("localhost", "X: y", "secre", "401"),
        ("rebound.test", "X: y", "secret", "403"),
        ("localhost", "Origin: https://other.test", "secret", "403"),
        ("localhost", "Origin: https://app.test:8443", "secret", "403"),
        ("localhost", "Origin: null", "secret", "403"),
    ] {
        assert_eq!(status(host, header, token), expected, "{host} {header} {token}");
    }
}

#[test]
fn what_would_open_it_to_abuse_is_refused_with_the_reason() {
    run(&["mcp", "--listen=0.0.0.0:0", "--token="]).assert_refused("needs a bearer token");
    run(&["mcp", "--ignore-robots-txt"]).assert_refused("always obeys robots.txt");
    run(&["mcp", "--no-cache", "--proxy-url=http://proxy.test:3128"]).succeeded();
}

#[test]
fn each_argument_has_one_plain_type() {
    let list = converse(&healthy().start(), &[json!({"id": 1, "method": "tools/list"})]);
    for tool in list["tools"].as_array().unwrap() {
        for (name, property) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let is_plain = property["type"].is_string() && property["format"].is_null();
            assert!(is_plain && !property.to_string().contains("null"), "{name}: {property}");
        }
    }
}

#[test]
fn arguments_are_read_as_models_write_them_and_a_wrong_one_is_named() {
    let wall = Reply::html("Just a moment...", "").status(403);
    let site = healthy().at("/wall", wall).start();
    for (arguments, is_error, words) in [
        (
            json!({"max_length": 4.0, "raw": "False", "prefer": "", "section": null}),
            false,
            "start_index of 4.",
        ),
        (
            json!({"max_length": " 4", "start_index": "1.0", "purpose": "AI_USE"}),
            false,
            "start_index of 5.",
        ),
        (json!({"maxLength": 4}), false, "ignored `maxLength`"),
        (json!({"max_length": 4.5}), true, "`max_length` must be a whole number"),
        (json!({"prefer": "pdf"}), true, "`prefer` must be one of markdown, som, html"),
        (json!({"url": null, "uri": "x"}), true, "`url` is missing; ignored `uri`"),
        (json!({"url": site.url("/wall")}), true, "trying again will not help. Use another source"),
    ] {
        let mut request = call(1, "fetch", site.url("/a.md"));
        request["params"]["arguments"]
            .as_object_mut()
            .unwrap()
            .extend(arguments.as_object().unwrap().clone());
        let result = converse(&site, &[request]);
        assert!(
            result["isError"] == is_error && result.to_string().contains(words),
            "{arguments}: {result}"
        );
    }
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
