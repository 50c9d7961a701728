//! Writing and reading SOM.

use gatepost_page::Som;
use serde_json::{Value, json};

use super::*;

fn read(som: &Value) -> Som {
    Som::read(&som.to_string()).unwrap()
}

fn as_markdown(som: &Som) -> String {
    som.to_markdown(Coverage::MainContent, &"https://a.test/".parse().unwrap())
}

#[test]
fn our_own_loses_no_text_and_reads_back() {
    let (long, items) = ("word ".repeat(100), "<li>item".repeat(9));
    let html = format!(
        "<nav><a href=/>Home</a></nav><main><h1>T</h1><p>See <a href=/x>this</a>.<p>{long}<ul>{items}</ul><pre>a\n  b</pre></main>"
    );
    let json = serde_json::to_value(parse(&html).to_som(Coverage::FullPage)).unwrap();
    assert_eq!(
        (&json["regions"][1]["id"], &json["meta"]["interactive_count"]),
        (&json!("r_main"), &json!(2))
    );
    let expected = format!(
        "# T\n\nSee this.\n\n[this](https://a.test/x)\n\n{}\n\n{}\n```\na\n  b\n```\n",
        long.trim(),
        "- item\n".repeat(9)
    );
    assert_eq!(as_markdown(&read(&json)), expected);
    assert!(!read(&json).has_dropped_text(Coverage::FullPage));
}

#[test]
fn the_rival_version_is_read_and_others_are_not() {
    let mut som = json!({"som_version": "1.0", "url": "/", "meta": {"compression_ratio": 2.5}, "regions": [
        {"role": "search", "elements": [{"role": "button", "text": "Go"}]},
        {"role": "generic", "elements": [{"role": "section", "hints": {"visible": true}, "aria": {}, "text": null, "children": [
            {"role": "heading", "text": "H", "attrs": {"level": 3}}, {"role": "novel", "text": "# text"},
            {"role": "list", "attrs": {"ordered": true, "items": ["a", {"text": "b"}]}},
            {"role": "table", "attrs": {"headers": ["x"], "rows": [[1]]}}]}]}]});
    assert_eq!(
        as_markdown(&read(&som)),
        "### H\n\n\\# text\n\n1. a\n2. b\n\n| x |\n| --- |\n| 1 |\n"
    );
    som["som_version"] = json!("2.0");
    assert!(Som::read(&som.to_string()).is_none());
}

#[test]
fn the_marks_of_a_budget_are_seen() {
    let has_dropped = |role: &str, element: Value| {
        let main = json!({"role": "main", "elements": [{"role": "paragraph", "text": "Wait..."}]});
        read(&json!({"som_version": "0.1", "url": "/", "regions": [main, {"role": role, "elements": [element]}]})).has_dropped_text(Coverage::MainContent)
    };
    assert!(has_dropped("main", json!({"text": "[4 more paragraphs, ~900 chars]"})));
    assert!(has_dropped("main", json!({"attrs": {"items": [{"text": "[3 more items]"}]}})));
    assert!(has_dropped("content", json!({"text": format!("{}...", "word ".repeat(15))})));
    assert!(!has_dropped("navigation", json!({"text": "[9 more links]"})));
}
