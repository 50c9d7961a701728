//! `gatepost convert`

use serde_json::{Value, json};

use crate::harness::*;

const PAGE: &str = "<html lang=de><title>Tee | Laden</title><link rel=canonical href=/tee>
    <meta name=robots content=noai><nav><a href=/>Start</a></nav>
    <main><h1>Tee</h1><p>Grüner <a href=sorten>Tee</a>.<h2>Kanne</h2><h3 id=deckel>Deckel</h3>
    <footer><h2>Mehr</h2></footer></main>";

fn convert(html: &[u8], flags: &[&str]) -> Run {
    run_in(&project(), &[&["convert"], flags].concat(), html)
}

#[test]
fn a_file_gives_what_a_fetch_would_with_its_metadata_and_notes() {
    let run = convert(PAGE.as_bytes(), &["-", "--url=https://a.test/x/", "--format=json"]).json();
    let keys = ["url", "title", "lang", "canonical", "needs_script", "status", "noai"];
    assert_eq!(
        Value::from_iter(keys.map(|key| run[key].clone())),
        json!(["https://a.test/x/", "Tee | Laden", "de", "https://a.test/tee", false, null, true])
    );
    assert_eq!(
        run["content"],
        "# Tee\n\nGrüner [Tee](https://a.test/x/sorten).\n\n## Kanne\n\n### Deckel\n"
    );
    let text = convert(PAGE.as_bytes(), &["-"]).succeeded();
    assert!(text.stdout.contains("[Tee](sorten)"), "{}", text.stdout);
    assert!(text.stderr.contains("1 heading (\"Mehr\"); --full-page"), "{}", text.stderr);
    let whole = convert(PAGE.as_bytes(), &["-", "--full-page", "--format=json"]).json();
    assert!(whole["content"].as_str().unwrap().contains("## Mehr"));
    assert_eq!([&whole["notes"], &whole["url"]], [&json!([]), &json!(null)]);
}

#[test]
fn a_file_in_another_encoding_gives_the_same() {
    let utf16 = Vec::from_iter(format!("\u{FEFF}{PAGE}").encode_utf16().flat_map(u16::to_le_bytes));
    let latin = Vec::from_iter(format!("<meta charset=latin1>{PAGE}").chars().map(|c| c as u8));
    for html in [utf16, latin, PAGE.replace('\n', "\r\n").into_bytes()] {
        assert_eq!(convert(&html, &["-"]).stdout, convert(PAGE.as_bytes(), &["-"]).stdout);
    }
}

#[test]
fn the_outline_takes_a_depth_before_or_after_the_file() {
    for (flags, lines) in [
        (&["--outline", "-"][..], 3),
        (&["-", "--outline"], 3),
        (&["--outline", "2", "-"], 2),
        (&["-", "--outline=1"], 1),
        (&["-", "--outline=1", "--section=Kanne"], 1),
    ] {
        assert_eq!(
            convert(PAGE.as_bytes(), flags).succeeded().stdout.lines().count(),
            lines,
            "{flags:?}"
        );
    }
    convert(b"", &["-", "--outline", "deep"]).assert_refused("a number from 1 to 6");
    convert(b"", &["--outline", "2"]).assert_refused("<FILE>");
}

#[test]
fn what_is_no_page_is_refused_with_the_cause() {
    convert(b"PK\x03\x04\0\0-1.7\n\0\0", &["-"]).assert_refused("it is binary");
    convert(b"", &["gone.html"]).assert_refused("gone.html");
    convert("<div>".repeat(3000).as_bytes(), &["-"]).assert_refused("nested deeper");
}
