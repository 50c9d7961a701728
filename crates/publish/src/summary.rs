//! What is kept of one page, from a folder or from a live site.

use gatepost_evidence::{Content, Response, RobotsTag};
use gatepost_page::{Conversion, Coverage, Document, Omitted, decode_html, markdown_parser};
use gatepost_text::shorten;
use pulldown_cmark::{Event, Tag, TagEnd};
use serde::Serialize;
use url::Url;

use crate::Policy;

const MAX_TITLE_CHARS: usize = 120;
const MAX_DESCRIPTION_CHARS: usize = 160;
/// A shorter paragraph is a byline or a label.
const MIN_OPENING_BYTES: usize = 40;
const ERROR_PAGES: [&str; 8] = ["400", "401", "403", "404", "410", "500", "503", "50x"];
const PRINT_PAGES: [&str; 4] = ["print", "_print", "print_page", "printall"];

/// Why a page gets no twin and no link.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Skip {
    Disallowed,
    /// Its text would be in llms-full.txt for everyone.
    NeedsSignature,
    Noindex,
    Redirect,
    PrintAll,
    Error,
    Empty,
    /// Its HTML is a shell that only a script would fill.
    NeedsScript,
    /// Past a limit.
    Unreadable,
}

pub(crate) struct Summary {
    pub url: Url,
    /// What an index links to: its twin, or else itself.
    pub target: Url,
    pub canonical: Option<Url>,
    pub title: String,
    /// Of its `title` element, what follows the page's own name.
    pub site_name: Option<String>,
    pub description: Option<String>,
    /// The first sentence of its text.
    pub opening: Option<String>,
    pub markdown: String,
    /// What its Markdown lacks of its main element.
    pub omitted: Option<Omitted>,
}

/// The links of a page's lists, each with its depth.
pub(crate) type Contents = Vec<(usize, Url)>;

impl Summary {
    /// A page that is skipped may still be the site's table of contents.
    pub(crate) fn of(response: &Response, policy: &Policy) -> (Result<Self, Skip>, Contents) {
        match Document::parse(
            &decode_html(&response.body, response.headers.charset()),
            &response.url,
        ) {
            Ok(mut document) => {
                let contents = document.listed_links();
                document.exclude(policy.excluded());
                (Self::of_document(response, &document), contents)
            }
            Err(_) => (Err(Skip::Unreadable), Vec::new()),
        }
    }

    fn of_document(response: &Response, document: &Document) -> Result<Self, Skip> {
        let (url, head) = (&response.url, &document.head);
        let mut tags = head.meta("robots").chain(response.headers.all("x-robots-tag"));
        let is_noindex = tags.any(|rules| RobotsTag::parse(rules, "*").noindex);
        let name = url
            .path()
            .trim_end_matches("index.html")
            .trim_end_matches(".html")
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default();
        let Conversion { markdown, omitted, needs_script, .. } =
            document.convert(Coverage::MainContent);
        let titles = gatepost_page::headings(&markdown)
            .into_iter()
            .filter(|heading| heading.level == 1)
            .count();
        let is_short = markdown.len() < 1000;
        let skip = [
            (head.refresh_target().is_some(), Skip::Redirect),
            // A page about the function `print` has one title.
            (
                PRINT_PAGES.contains(&name) && (titles > 1 || name != "print" || is_noindex),
                Skip::PrintAll,
            ),
            (
                is_short
                    && (ERROR_PAGES.contains(&name)
                        || Content::of(response).not_found_message().is_some()),
                Skip::Error,
            ),
            (is_noindex, Skip::Noindex),
            (needs_script, Skip::NeedsScript),
            (markdown.is_empty(), Skip::Empty),
        ];
        skip.into_iter().find(|(is_so, _)| *is_so).map_or(Ok(()), |(_, skip)| Err(skip))?;
        let parts = [" | ", " — ", " – ", " · ", " - "]
            .iter()
            .find_map(|mark| head.title.rsplit_once(mark));
        let (heading, opening) = first_words(&markdown);
        let title = heading
            .filter(|heading| head.title.is_empty() || head.title.contains(heading.as_str()));
        let title =
            title.unwrap_or_else(|| parts.map_or(head.title.as_str(), |(own, _)| own).to_owned());
        Ok(Self {
            url: url.clone(),
            target: url.clone(),
            canonical: head.canonical(),
            title: shorten(if title.is_empty() { url.path() } else { &title }, MAX_TITLE_CHARS)
                .into_owned(),
            site_name: head
                .meta("og:site_name")
                .next()
                .or(parts.map(|(_, site)| site))
                .map(str::to_owned),
            description: head.meta("description").find(|text| !text.is_empty()).map(brief),
            opening: opening.as_deref().map(first_sentence),
            markdown,
            omitted,
        })
    }
}

/// The first heading, and the first top-level paragraph that says something, as plain text.
fn first_words(markdown: &str) -> (Option<String>, Option<String>) {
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

/// And not a byline, a formula or a rule of grammar.
fn is_prose(text: &str) -> bool {
    let ends_as_a_sentence =
        text.trim_end_matches(['"', '”', ')']).ends_with(['.', '!', '?', ':', '。']);
    text.len() >= MIN_OPENING_BYTES && ends_as_a_sentence && !text.contains(['→', '|'])
}

fn first_sentence(text: &str) -> String {
    let ends = text.match_indices(['.', '!', '?', '。']).map(|(at, mark)| at + mark.len());
    let is_end = |&end: &usize| {
        let mut after = text[end..].chars();
        end >= MIN_OPENING_BYTES
            && (text[..end].ends_with('。')
                || after.next() == Some(' ') && after.next().is_some_and(char::is_uppercase))
    };
    brief(&text[..ends.into_iter().find(is_end).unwrap_or(text.len())])
}

/// Cut between words.
fn brief(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    match text.char_indices().nth(MAX_DESCRIPTION_CHARS) {
        Some((end, _)) => format!(
            "{}…",
            text[..end]
                .rsplit_once(' ')
                .map_or(&text[..end], |(whole, _)| whole)
                .trim_end_matches([',', ';', ':'])
        ),
        None => text.trim_end_matches(':').to_owned(),
    }
}

/// The same for `/a/`, `/a`, `/a.html` and `/a/index.html`, which servers take for one another.
pub(crate) fn page_key(url: &Url) -> String {
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    let path = path.strip_suffix(".html").or(path.strip_suffix(".htm")).unwrap_or(&path);
    let path = path.strip_suffix("/index").unwrap_or(path).trim_end_matches('/');
    format!("{}{path}", url.authority())
}
