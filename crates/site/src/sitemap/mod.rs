//! A streaming reader for every form of sitemap that sitemaps.org allows: a `urlset`, an index, a
//! text file, RSS and Atom, each plain or gzipped.
//!
//! Many real sitemaps are not well-formed, and crawlers read them all the same. So this reader
//! keeps what it can, and its result says what it skipped and where it stopped.

mod discovery;
mod entries;
mod input;
mod xml;

use std::io::{BufRead, Read};

pub use self::discovery::pages_in_sitemaps;
pub use self::entries::{
    MAX_SITEMAP_BYTES, NotASitemap, Sitemap, SitemapCutoff, SitemapEntry, SitemapFormat,
    SkippedEntries, UnusableEntry,
};
use self::input::Utf8Input;

/// Reads one sitemap. The sitemaps that an index lists are returned, and not followed.
pub fn read_sitemap(bytes: impl Read) -> Result<Sitemap, NotASitemap> {
    let mut input = Utf8Input::new(bytes);
    let start = input.buffered();
    let is_markup =
        start.trim_start().starts_with('<') || start.contains("</") || start.contains("<?xml");
    let read = if is_markup {
        input.consume(junk_before_declaration(start));
        xml::read(&mut input)
    } else {
        read_text(&mut input)
    };
    // If the input was cut off, report the input's reason and not the parse error that resulted.
    match (read, input.cutoff) {
        (Ok(sitemap), Some(cutoff)) => Ok(Sitemap { cutoff: Some(cutoff), ..sitemap }),
        (Err(NotASitemap::Empty | NotASitemap::UnknownFormat), Some(cutoff)) => {
            Err(NotASitemap::Unreadable(cutoff))
        }
        (read, _) => read,
    }
}

/// Whether `body` starts as a sitemap does. This is cheap enough to ask of any response.
pub fn looks_like_sitemap(body: &[u8]) -> bool {
    read_sitemap(body.take(4096)).is_ok()
}

/// The length of what precedes the XML declaration, such as a PHP warning, unless that is a page.
fn junk_before_declaration(start: &str) -> usize {
    let is_page = |junk: &str| {
        let junk = junk.to_ascii_lowercase();
        junk.contains("<html") || junk.contains("<!doctype html")
    };
    start.find("<?xml ").filter(|&at| !is_page(&start[..at])).unwrap_or(0)
}

/// Reads a text sitemap, which has one URL on each line.
fn read_text(input: &mut Utf8Input<'_>) -> Result<Sitemap, NotASitemap> {
    let (mut sitemap, mut line) = (Sitemap::new(SitemapFormat::Text), String::new());
    while sitemap.cutoff.is_none() && input.read_line(&mut line).is_ok_and(|length| length > 0) {
        // The last line of an input that ended early may be part of a URL.
        let is_whole = line.ends_with('\n') || input.cutoff.is_none();
        if is_whole && !line.trim().is_empty() {
            sitemap.add(&line, None, false);
        }
        line.clear();
    }
    match (sitemap.pages.is_empty(), sitemap.skipped.is_empty()) {
        (false, _) => Ok(sitemap),
        (true, true) => Err(NotASitemap::Empty),
        (true, false) => Err(NotASitemap::UnknownFormat),
    }
}
