#![allow(clippy::unwrap_used)]

mod cases;
mod chunks;
mod constructs;
mod corpus;
mod cutting;
mod limits;
mod markdown;
mod pages;
mod sections;
mod selection;
mod sites;
mod som;

use gatepost_page::{Coverage, Document};

fn parse(html: &str) -> Document {
    Document::parse(html, &"https://a.test/docs/page".parse().unwrap()).unwrap()
}

fn whole(html: &str) -> String {
    parse(html).to_markdown(Coverage::FullPage).trim_end().to_owned()
}

#[track_caller]
fn assert_all(table: &[(&str, &str)]) {
    for (html, markdown) in table {
        assert_eq!(whole(html), *markdown, "{html}");
    }
}

/// Paragraphs that are long enough to count as prose, and begin with `word`.
fn prose(word: &str, paragraphs: usize) -> String {
    format!("<p>{}</p>", format!("{word} is a word in a sentence of some length. ").repeat(4))
        .repeat(paragraphs)
}

fn main_content(html: &str) -> String {
    parse(html).to_markdown(Coverage::MainContent)
}
