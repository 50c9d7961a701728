//! `gatepost mcp`, driven by the official Python client.

use std::process::Command;

use gatepost_testweb::Reply;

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
