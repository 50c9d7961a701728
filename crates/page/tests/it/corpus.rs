//! Real pages, SOM's fixtures, and the toolchain's own documentation.

use std::io::Write;
use std::process::{Command, Stdio};

use gatepost_page::Som;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use scraper::{ElementRef, Html, Selector};
use serde_json::Value;

use super::pages::*;
use super::*;

fn document(page: &RealPage) -> Document {
    Document::parse(&page.html, &page.url).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn the_main_content_of_real_pages_is_found_in_few_tokens() {
    for (set, count, least_f1) in [("pages", 180, 0.89), ("pages-more", 600, 0.87)] {
        let pages = real_pages(set);
        let convert = |page| document(page).to_markdown(Coverage::MainContent);
        let outputs = Vec::from_iter(pages.iter().map(convert));
        println!("{set}\n{}", f1_by_kind(&pages, &outputs));
        assert!(pages.len() == count && f1(pages.iter().zip(&outputs)) >= least_f1);
        if set == "pages" {
            assert!(tokens_saved(&pages, &outputs) >= 11.0);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_pages_have_as_many_tokens_as_tiktoken_counts() {
    for page in real_pages("pages") {
        let markdown = document(&page).to_markdown(Coverage::FullPage);
        let theirs = tiktoken_rs::cl100k_base_singleton().count_ordinary(&markdown);
        assert_eq!(gatepost_page::count_tokens(&markdown), theirs, "{}", page.url);
    }
}

#[test]
#[ignore = "needs ../shared, and Python's jsonschema"]
fn the_som_of_real_pages_passes_the_schema_and_keeps_their_text() {
    const VALIDATE: &str = "import json, sys, jsonschema
validator = jsonschema.Draft202012Validator(json.load(open(sys.argv[1])))
print(len([validator.validate(json.loads(line)) for line in sys.stdin.buffer]))";
    let mut python = Command::new("python3");
    python.args(["-c", VALIDATE]).arg(shared("som/som-schema.json"));
    let mut python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut kept, mut visible) = (0, 0);
    for page in real_pages("pages") {
        let document = document(&page);
        let json = serde_json::to_string(&document.to_som(Coverage::FullPage)).unwrap();
        writeln!(python.stdin.as_ref().unwrap(), "{json}").unwrap();
        let read_back = Som::read(&json).unwrap().to_markdown(Coverage::FullPage, &page.url);
        let [_, all, shared] =
            overlap(&plain(&read_back), &plain(&document.to_markdown(Coverage::FullPage)));
        (kept, visible) = (kept + shared, visible + all);
    }
    fixtures().for_each(|(_, ours, _)| writeln!(python.stdin.as_ref().unwrap(), "{ours}").unwrap());
    drop(python.stdin.take());
    assert_eq!(python.wait_with_output().unwrap().stdout.trim_ascii(), b"196");
    println!("{kept} of {visible} visible words");
    assert!(kept * 100 >= visible * 99);
}

/// Each with its name, our SOM and the expected one.
fn fixtures() -> impl Iterator<Item = (String, Value, Value)> {
    let paths =
        std::fs::read_dir(shared("som/conformance")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() == "html").map(|path| {
        let expected: Value =
            serde_json::from_slice(&std::fs::read(path.with_extension("expected.json")).unwrap())
                .unwrap();
        let url = expected["url"].as_str().unwrap().parse().unwrap();
        let ours = Document::parse(&std::fs::read_to_string(&path).unwrap(), &url)
            .unwrap()
            .to_som(Coverage::FullPage);
        (
            path.file_stem().unwrap().display().to_string(),
            serde_json::to_value(ours).unwrap(),
            expected,
        )
    })
}

/// Whether all that is expected is there, and in order.
fn holds(ours: &Value, expected: &Value) -> bool {
    match (ours, expected) {
        (_, Value::Object(expected)) => {
            expected.iter().all(|(key, value)| key == "$description" || holds(&ours[key], value))
        }
        (Value::Array(ours), Value::Array(expected)) => {
            let mut ours = ours.iter();
            expected.iter().all(|expected| ours.any(|ours| holds(ours, expected)))
        }
        _ => ours == expected,
    }
}

#[test]
#[ignore = "needs ../shared"]
fn all_fixtures_match_but_two() {
    let mut differing = Vec::from_iter(
        fixtures().filter(|(_, ours, expected)| !holds(ours, expected)).map(|(name, ..)| name),
    );
    differing.sort();
    // 003 wants a placeholder to outrank a label, and 015 the reverse. 011 counts a hidden input.
    assert_eq!(differing, ["003-login-form", "011-radio-checkbox"]);
}

#[test]
#[ignore = "needs the toolchain's rust-docs component"]
fn rusts_documentation_keeps_every_code_block_and_signature() {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    let docs =
        std::path::Path::new(str::from_utf8(&sysroot).unwrap().trim()).join("share/doc/rust/html");
    for (path, at_least) in
        [("std/collections/struct.BTreeMap.html", 150), ("book/ch04-01-what-is-ownership.html", 12)]
    {
        let html = std::fs::read_to_string(docs.join(path)).unwrap();
        let (mut kept, mut is_in_code) = (Vec::new(), false);
        for event in Parser::new(&main_content(&html)) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => {
                    (is_in_code, _) = (true, kept.push(String::new()))
                }
                Event::End(TagEnd::CodeBlock) => is_in_code = false,
                Event::Text(text) if is_in_code => kept.last_mut().unwrap().push_str(&text),
                Event::Code(code) => kept.push(code.into_string()),
                _ => {}
            }
        }
        let source = Html::parse_document(&html);
        let wanted =
            Vec::from_iter(source.select(&Selector::parse("main pre, main .code-header").unwrap()));
        let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || c == 'ⓘ', "");
        let survives = |element: &ElementRef<'_>| {
            let text = String::from_iter(element.text());
            let is_example = element.value().name() == "pre"
                && !element.value().classes().any(|it| it == "item-decl");
            kept.iter().any(|kept| {
                if is_example {
                    kept.trim() == text.trim()
                } else {
                    squeezed(kept) == squeezed(&text)
                }
            })
        };
        let lost = Vec::from_iter(wanted.iter().filter(|it| !survives(it)).map(ElementRef::html));
        println!("{path}: {}", wanted.len());
        assert!(wanted.len() >= at_least && lost.is_empty(), "{lost:#?}");
    }
}
