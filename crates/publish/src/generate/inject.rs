//! `--inject`: adds link relations and a pointer to llms.txt to a built page.
//!
//! The page is edited as bytes, so nothing else in it changes. What is added stands between two
//! comments, so that a later run can take it out again, and is ASCII, so that it suits any encoding
//! but UTF-16.

use std::path::Path;

use gatepost_files::{AtomicFile, Input};
use gatepost_page::MAX_HTML_BYTES;
use html5gum::{DefaultEmitter, Token, Tokenizer};
use memchr::memmem;
use url::Url;

use crate::error::PublishError;

const START: &str = "<!--gatepost-->";
const END: &str = "<!--/gatepost-->";
/// The pointer is clipped and not `hidden`, since some converters drop hidden elements.
const CLIPPED: &str =
    "position:absolute;width:1px;height:1px;margin:-1px;overflow:hidden;clip-path:inset(50%)";
/// The elements that may stand in a head. Any other starts the body, with or without a `body` tag.
const HEAD_ELEMENTS: [&[u8]; 8] =
    [b"base", b"head", b"html", b"link", b"meta", b"script", b"style", b"title"];

/// What a page is to announce.
pub(super) struct Announcement {
    /// It is `None` if the page has no twin, or announces it already.
    pub twin: Option<Url>,
    pub llms_txt: Url,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Injection {
    Changed,
    Unchanged,
    /// The page is UTF-16, or has no body.
    Impossible,
}

/// Makes the file announce this, or with `None` nothing.
pub(super) fn inject(
    path: &Path,
    announcement: Option<&Announcement>,
    dry_run: bool,
) -> Result<Injection, PublishError> {
    let old = Input::File(path.to_owned()).read_start(MAX_HTML_BYTES + 1)?;
    if old.len() > MAX_HTML_BYTES {
        return Ok(Injection::Unchanged);
    }
    let bare = without_injected(old.clone());
    let new = match announcement {
        Some(announcement) => with_injected(&bare, announcement),
        None => Some(bare),
    };
    let Some(new) = new else { return Ok(Injection::Impossible) };
    if new == old {
        return Ok(Injection::Unchanged);
    }
    if !dry_run {
        AtomicFile::replacing(path, new)?.commit_unsynced()?;
    }
    Ok(Injection::Changed)
}

pub(super) fn without_injected(mut html: Vec<u8>) -> Vec<u8> {
    for start in ["<link ", "<div "].map(|tag| format!("{START}{tag}")) {
        if let Some(from) = memmem::find(&html, start.as_bytes())
            && let Some(length) = memmem::find(&html[from..], END.as_bytes())
        {
            html.drain(from..from + length + END.len());
        }
    }
    html
}

fn with_injected(html: &[u8], Announcement { twin, llms_txt }: &Announcement) -> Option<Vec<u8>> {
    let (head_end, body_start) = insertion_points(html)?;
    // Paths from the root also work on a preview of the site. A URL's path has no quote and no `<`.
    let href = |url: &Url| url.path().replace('&', "&amp;");
    let alternate = twin
        .as_ref()
        .map(|it| format!(r#"<link rel="alternate" type="text/markdown" href="{}">"#, href(it)));
    let index = href(llms_txt);
    let links = format!(
        r#"{START}{}<link rel="describedby" href="{index}">{END}"#,
        alternate.unwrap_or_default()
    );
    let pointer = format!(
        r#"{START}<div aria-hidden="true" style="{CLIPPED}">For AI agents: the index of this site is at <a href="{index}" tabindex="-1">{index}</a>.</div>{END}"#
    );
    let parts = [
        &html[..head_end],
        links.as_bytes(),
        &html[head_end..body_start],
        pointer.as_bytes(),
        &html[body_start..],
    ];
    Some(parts.concat())
}

/// Where the head ends and the body's content starts. Minifiers leave out the tags that mark both.
fn insertion_points(html: &[u8]) -> Option<(usize, usize)> {
    if html.iter().take(1024).any(|&byte| byte == 0) {
        return None;
    }
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let (mut head_end, mut open_containers) = (None, 0_usize);
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        let is_container = |name: &[u8]| matches!(name, b"noscript" | b"template");
        match token {
            Token::StartTag(tag) if is_container(&tag.name) => open_containers += 1,
            Token::EndTag(tag) if is_container(&tag.name) => {
                open_containers = open_containers.saturating_sub(1)
            }
            _ if open_containers > 0 => {}
            Token::EndTag(tag) if *tag.name == b"head" => {
                head_end = head_end.or(Some(tag.span.start))
            }
            Token::StartTag(tag) if *tag.name == b"body" => {
                return Some((head_end.unwrap_or(tag.span.start), tag.span.end));
            }
            Token::StartTag(tag) if !HEAD_ELEMENTS.contains(&&tag.name[..]) => {
                return Some((head_end.unwrap_or(tag.span.start), tag.span.start));
            }
            _ => {}
        }
    }
    None
}
