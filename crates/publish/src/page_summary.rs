//! Reduces one HTML page, from a folder or a live site, to what llms.txt and its twin need.

use gatepost_evidence::{Content, Response, RobotsTag};
use gatepost_page::{Conversion, Coverage, Document, Omitted, decode_html, markdown_parser};
use gatepost_site::{page_key, page_path};
use gatepost_text::shorten;
use pulldown_cmark::{Event, Tag, TagEnd};
use serde::Serialize;
use url::Url;

use crate::policy::SitePolicy;

const MAX_TITLE_CHARS: usize = 120;
const MAX_DESCRIPTION_CHARS: usize = 160;
/// A shorter text is likely a byline or a label.
const MIN_SENTENCE_BYTES: usize = 40;
/// A longer page is likely an article about an error, and not the error page.
const MAX_ERROR_PAGE_BYTES: usize = 1000;
const ERROR_PAGE_NAMES: [&str; 8] = ["400", "401", "403", "404", "410", "500", "503", "50x"];
const PRINT_PAGE_NAMES: [&str; 4] = ["print", "_print", "print_page", "printall"];
/// What stands between a page's name and the site's in a `title` element.
const TITLE_SEPARATORS: [&str; 5] = [" | ", " — ", " – ", " · ", " - "];

/// Why a page gets no twin and no link.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum SkipReason {
    Disallowed,
    /// The page is under `require-signature`, and llms-full.txt would show its text to everyone.
    NeedsSignature,
    Noindex,
    Redirect,
    /// The page repeats all the others, for printing.
    PrintAll,
    /// The page is an error page, such as `404.html`.
    Error,
    Empty,
    /// The page has no content until a script runs.
    NeedsScript,
    /// The HTML is past a limit of size or nesting.
    Unreadable,
}

pub(crate) struct PageSummary {
    pub url: Url,
    /// The URL that llms.txt links to: the page's twin if it has one, and else the page.
    pub link_target: Url,
    /// The canonical URL that the page declares, if that is a spelling of its own URL.
    pub canonical: Option<Url>,
    pub title: String,
    /// From `og:site_name`, or else from the end of the `title` element.
    pub site_name: Option<String>,
    pub meta_description: Option<String>,
    pub first_sentence: Option<String>,
    pub markdown: String,
    /// The content of the page's main element that the Markdown omits.
    pub omitted: Option<Omitted>,
}

/// A link in one of a page's lists.
pub(crate) struct ListedLink {
    pub url: Url,
    /// How deeply its list is nested.
    pub depth: usize,
}

/// The links in a page's lists, in order. One page's list may serve as the site's table of
/// contents.
pub(crate) type TableOfContents = Vec<ListedLink>;

impl PageSummary {
    /// The listed links are returned even for a skipped page, since it may be the table of contents.
    pub(crate) fn read(
        response: &Response,
        policy: &SitePolicy,
    ) -> (Result<Self, SkipReason>, TableOfContents) {
        let html = decode_html(&response.body, response.headers.charset());
        let Ok(mut document) = Document::parse(&html, &response.url) else {
            return (Err(SkipReason::Unreadable), Vec::new());
        };
        let links = document.listed_links().into_iter();
        let contents = links.map(|(depth, url)| ListedLink { url, depth }).collect();
        document.exclude(policy.excluded_selectors());
        (Self::from_document(response, &document), contents)
    }

    /// The distinct texts that could describe the page, the best first.
    pub(crate) fn descriptions(&self) -> impl Iterator<Item = &str> {
        let meta = self.meta_description.as_deref();
        meta.into_iter().chain(self.first_sentence.as_deref().filter(|&text| Some(text) != meta))
    }

    fn from_document(response: &Response, document: &Document) -> Result<Self, SkipReason> {
        let (url, head) = (&response.url, &document.head);
        let conversion = document.convert(Coverage::MainContent);
        if let Some(reason) = skip_reason(response, document, &conversion) {
            return Err(reason);
        }
        let split_title = TITLE_SEPARATORS.iter().find_map(|mark| head.title.rsplit_once(mark));
        let (heading, paragraph) = first_heading_and_paragraph(&conversion.markdown);
        let title = heading
            .as_deref()
            .filter(|heading| head.title.is_empty() || head.title.contains(heading))
            .unwrap_or(split_title.map_or(&head.title, |(page_name, _)| page_name));
        let site_name = head.meta("og:site_name").next().or(split_title.map(|(_, site)| site));
        let description = head.meta("description").find(|text| !text.is_empty());
        Ok(Self {
            url: url.clone(),
            link_target: url.clone(),
            canonical: head.canonical().filter(|canonical| page_key(canonical) == page_key(url)),
            title: shorten(if title.is_empty() { url.path() } else { title }, MAX_TITLE_CHARS)
                .into_owned(),
            site_name: site_name.map(str::to_owned),
            meta_description: description.map(as_description),
            first_sentence: paragraph.map(|text| as_description(first_sentence(&text))),
            markdown: conversion.markdown,
            omitted: conversion.omitted,
        })
    }
}

fn skip_reason(
    response: &Response,
    document: &Document,
    conversion: &Conversion,
) -> Option<SkipReason> {
    let markdown = &conversion.markdown;
    let mut tags = document.head.meta("robots").chain(response.headers.all("x-robots-tag"));
    let is_noindex = tags.any(|rules| RobotsTag::parse(rules, "*").noindex);
    let path = page_path(&response.url);
    let name = path.rsplit('/').next().unwrap_or_default();
    // A page about a function called `print` has one title, and a print-all page has many.
    let has_many_titles =
        || gatepost_page::headings(markdown).iter().filter(|it| it.level == 1).count() > 1;
    if document.head.refresh_target().is_some() {
        Some(SkipReason::Redirect)
    } else if PRINT_PAGE_NAMES.contains(&name)
        && (name != "print" || is_noindex || has_many_titles())
    {
        Some(SkipReason::PrintAll)
    } else if markdown.len() < MAX_ERROR_PAGE_BYTES
        && (ERROR_PAGE_NAMES.contains(&name) || Content::of(response).not_found_message().is_some())
    {
        Some(SkipReason::Error)
    } else if is_noindex {
        Some(SkipReason::Noindex)
    } else if conversion.needs_script {
        Some(SkipReason::NeedsScript)
    } else {
        markdown.is_empty().then_some(SkipReason::Empty)
    }
}

/// The first heading, and the first top-level paragraph of prose, both as plain text.
fn first_heading_and_paragraph(markdown: &str) -> (Option<String>, Option<String>) {
    let (mut heading, mut text, mut depth) = (None, String::new(), 0);
    for event in markdown_parser(markdown) {
        match event {
            Event::Start(Tag::Heading { .. } | Tag::Paragraph) => text.clear(),
            Event::Start(Tag::BlockQuote(_) | Tag::List(_) | Tag::FootnoteDefinition(_)) => {
                depth += 1
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::FootnoteDefinition) => {
                depth -= 1
            }
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::SoftBreak => text.push(' '),
            Event::End(TagEnd::Heading(_)) => _ = heading.get_or_insert_with(|| text.clone()),
            Event::End(TagEnd::Paragraph) if depth == 0 && is_prose(&text) => {
                return (heading, Some(text));
            }
            _ => {}
        }
    }
    (heading, None)
}

/// Whether a paragraph is made of sentences, and is not a byline, a formula or a grammar rule.
fn is_prose(text: &str) -> bool {
    let ends_as_a_sentence =
        text.trim_end_matches(['"', '”', ')']).ends_with(['.', '!', '?', ':', '。']);
    text.len() >= MIN_SENTENCE_BYTES && ends_as_a_sentence && !text.contains(['→', '|'])
}

/// A full stop ends the sentence only before a capital letter, so that "e.g. this" does not.
fn first_sentence(text: &str) -> &str {
    let mut ends = text.match_indices(['.', '!', '?', '。']).map(|(at, mark)| at + mark.len());
    let is_end = |&end: &usize| {
        let mut after = text[end..].chars();
        end >= MIN_SENTENCE_BYTES
            && (text[..end].ends_with('。')
                || after.next() == Some(' ') && after.next().is_some_and(char::is_uppercase))
    };
    &text[..ends.find(is_end).unwrap_or(text.len())]
}

/// Puts `text` on one line, and cuts it between two words if it is too long for a description.
fn as_description(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    let Some((end, _)) = text.char_indices().nth(MAX_DESCRIPTION_CHARS) else {
        return text.trim_end_matches(':').to_owned();
    };
    let whole_words = text[..end].rsplit_once(' ').map_or(&text[..end], |(words, _)| words);
    format!("{}…", whole_words.trim_end_matches([',', ';', ':']))
}
