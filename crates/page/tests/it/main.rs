#![allow(clippy::unwrap_used)]

mod corpus;
mod cutting;
mod extraction;
mod limits;
mod markdown;
mod pages;
mod som;

use gatepost_page::{Coverage, Document};

fn parse(html: &str) -> Document {
    Document::parse(html, &"https://a.test/docs/page".parse().unwrap()).unwrap()
}

fn whole(html: &str) -> String {
    parse(html).to_markdown(Coverage::FullPage).trim_end().to_owned()
}

fn main_content(html: &str) -> String {
    parse(html).to_markdown(Coverage::MainContent)
}
