//! What a sitemap lists, what was left out of it, and the limits on both.

use std::collections::BTreeMap;

use gatepost_text::{grouped, shorten};
use url::Url;

/// The limit on a sitemap after unpacking. This limit and the next two come from sitemaps.org.
pub const MAX_SITEMAP_BYTES: usize = 50 << 20;
const MAX_ENTRIES: usize = 50_000;
const MAX_URL_BYTES: usize = 2048;
/// Real sitemaps nest five elements deep, and a feed with XHTML in it a few dozen.
pub(super) const MAX_DEPTH: usize = 100;
/// No date is this long in any format.
const MAX_DATE_CHARS: usize = 64;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Sitemap {
    pub format: SitemapFormat,
    pub pages: Vec<SitemapEntry>,
    /// The further sitemaps that an index lists.
    pub sitemaps: Vec<SitemapEntry>,
    pub skipped: BTreeMap<UnusableEntry, SkippedEntries>,
    /// Why the rest of the file was not read, if reading stopped early.
    pub cutoff: Option<SitemapCutoff>,
    /// How many entries were seen, the skipped ones included.
    pub(super) entry_count: usize,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum SitemapFormat {
    UrlSet,
    Index,
    Text,
    Rss,
    Atom,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct SitemapEntry {
    pub url: Url,
    /// The text of `lastmod`, of RSS's `pubDate` or of Atom's `updated`. It is not parsed.
    pub last_modified: Option<String>,
}

/// The entries that were skipped for one reason.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct SkippedEntries {
    pub count: usize,
    /// The start of the first one's URL, as it was written.
    pub example: String,
}

/// Why an entry was skipped.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, thiserror::Error)]
pub enum UnusableEntry {
    #[error("no URL")]
    NoUrl,
    #[error("no absolute http or https URL")]
    InvalidUrl,
    #[error("a URL longer than {} bytes", grouped(MAX_URL_BYTES))]
    UrlTooLong,
    #[error("a URL with an unknown entity, or with bytes that are not in the file's encoding")]
    Undecodable,
}

/// Why reading stopped before the end of a sitemap.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum SitemapCutoff {
    #[error("it has more than {} entries", grouped(MAX_ENTRIES))]
    TooManyEntries,
    #[error("it is larger than {} MiB", MAX_SITEMAP_BYTES >> 20)]
    TooLarge,
    #[error("its elements nest more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("it ends before its closing tag")]
    Truncated,
    #[error("its XML is malformed ({0})")]
    MalformedXml(String),
    #[error("its data is damaged ({0})")]
    Damaged(String),
}

#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum NotASitemap {
    #[error("it is empty")]
    Empty,
    #[error("it is an HTML page")]
    Html,
    #[error("it is neither an XML sitemap, a feed nor a list of URLs")]
    UnknownFormat,
    #[error(transparent)]
    Unreadable(SitemapCutoff),
}

impl Sitemap {
    pub(super) fn new(format: SitemapFormat) -> Self {
        Self {
            format,
            pages: Vec::new(),
            sitemaps: Vec::new(),
            skipped: BTreeMap::new(),
            cutoff: None,
            entry_count: 0,
        }
    }

    /// Adds an entry, or records why it cannot be used. Past the limit, it sets `cutoff` instead.
    pub(super) fn add(&mut self, location: &str, last_modified: Option<&str>, is_sitemap: bool) {
        if self.entry_count == MAX_ENTRIES {
            self.cutoff = Some(SitemapCutoff::TooManyEntries);
            return;
        }
        self.entry_count += 1;
        let location = location.trim();
        match parse_location(location) {
            Ok(url) => {
                let date = last_modified.map(str::trim).filter(|date| !date.is_empty());
                let last_modified = date.map(|date| shorten(date, MAX_DATE_CHARS).into_owned());
                let list = if is_sitemap { &mut self.sitemaps } else { &mut self.pages };
                list.push(SitemapEntry { url, last_modified });
            }
            Err(reason) => {
                let first = || SkippedEntries { count: 0, example: shorten(location, 80).into() };
                self.skipped.entry(reason).or_insert_with(first).count += 1;
            }
        }
    }

    /// A sentence for the user about each kind of entry that was skipped, and about a cutoff.
    pub fn notes(&self) -> Vec<String> {
        let skipped = self.skipped.iter().map(|(reason, SkippedEntries { count, example })| {
            let entries = if *count == 1 { "entry" } else { "entries" };
            let example = if example.is_empty() { String::new() } else { format!(": {example:?}") };
            format!("skipped {} {entries} with {reason}{example}", grouped(*count))
        });
        let cutoff = self.cutoff.iter().map(|why| format!("read only in part, because {why}"));
        skipped.chain(cutoff).collect()
    }
}

fn parse_location(location: &str) -> Result<Url, UnusableEntry> {
    if location.is_empty() {
        Err(UnusableEntry::NoUrl)
    } else if location.len() > MAX_URL_BYTES {
        Err(UnusableEntry::UrlTooLong)
    } else if location.contains(char::REPLACEMENT_CHARACTER) {
        Err(UnusableEntry::Undecodable)
    } else if location.contains(char::is_control) {
        // The URL parser would drop a tab or a line break, and so join two values into one.
        Err(UnusableEntry::InvalidUrl)
    } else {
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        Url::parse(location).ok().filter(is_web).ok_or(UnusableEntry::InvalidUrl)
    }
}
