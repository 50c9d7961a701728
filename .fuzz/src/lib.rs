//! One function for each parser. It panics if the parser does, or if a promise about its result fails.

#![allow(clippy::unwrap_used)]

mod chunks;
mod corpus;
mod domain_list;
mod full_text;
mod html;
mod link_header;
mod llms;
mod log_format;
mod log_lines;
mod robots;
mod signatures;
mod sitemap;
mod som;
mod verdict;
mod warc;

pub use chunks::chunks;
pub use corpus::corpus;
pub use domain_list::domain_list;
pub use full_text::full_text;
pub use html::html;
pub use link_header::link_header;
pub use llms::llms;
pub use log_format::log_format;
pub use log_lines::log_lines;
pub use robots::robots;
pub use signatures::signatures;
pub use sitemap::sitemap;
pub use som::som;
pub use verdict::verdict;
pub use warc::warc;

fn page_url() -> url::Url {
    "https://site.test/docs/page".parse().unwrap()
}

/// Leading lines of the form `name: value`, and what follows them.
fn headers_and_body(mut bytes: &[u8]) -> (Vec<(&str, &str)>, &[u8]) {
    let mut headers = Vec::new();
    while let Some(end) = bytes.iter().position(|&byte| byte == b'\n') {
        let line = str::from_utf8(&bytes[..end]).ok();
        bytes = &bytes[end + 1..];
        match line.and_then(|line| line.split_once(": ")) {
            Some(header) => headers.push(header),
            None => break,
        }
    }
    (headers, bytes)
}

#[test]
fn each_target_accepts_its_seeds() {
    macro_rules! named {
        ($($target:ident),*) => { [$((stringify!($target), $target as fn(&[u8]))),*] };
    }
    for (name, target) in named![
        chunks,
        corpus,
        domain_list,
        full_text,
        html,
        link_header,
        llms,
        log_format,
        log_lines,
        robots,
        signatures,
        sitemap,
        som,
        verdict,
        warc
    ] {
        let folder = format!("{}/seeds/{name}", env!("CARGO_MANIFEST_DIR"));
        for seed in std::fs::read_dir(folder).unwrap() {
            target(&std::fs::read(seed.unwrap().path()).unwrap());
        }
    }
}
