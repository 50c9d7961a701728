//! Detects a body's format from its bytes, and never from its Content-Type.

use std::cell::OnceCell;

use gatepost_llms::LlmsTxt;

use crate::html::Outline;
use crate::{Headers, Response};

/// A page with more visible text than this has real content, so it is not a bot challenge.
const THIN_PAGE_BYTES: usize = 2500;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum BodyFormat {
    Empty,
    Binary,
    Json,
    Xml,
    Html,
    /// Plain text or Markdown.
    Text,
}

/// A body that is decoded once and shared by all checks.
pub struct Content<'a> {
    pub(crate) headers: &'a Headers,
    pub text: String,
    pub format: BodyFormat,
    outline: OnceCell<Outline>,
    as_llms_txt: OnceCell<LlmsTxt>,
}

impl<'a> Content<'a> {
    pub fn of(response: &'a Response) -> Self {
        Self::new(&response.body, &response.headers)
    }

    pub(crate) fn new(body: &[u8], headers: &'a Headers) -> Self {
        // Some servers pad a body with NULs. A whole number of UTF-16 units must stay.
        let padding = body.iter().rev().take_while(|&&byte| byte == 0).count();
        let is_padded = padding > 2 && padding < body.len();
        let body = if is_padded { &body[..body.len() - padding + padding % 2] } else { body };
        let mut text = gatepost_text::decode(body, headers.charset()).text;
        text.truncate(text.trim_end_matches('\0').len());
        let is_binary = has_binary_signature(body) || (text.is_empty() && padding > 2);
        let format = if is_binary { BodyFormat::Binary } else { format_of(&text) };
        Self { headers, text, format, outline: OnceCell::new(), as_llms_txt: OnceCell::new() }
    }

    pub fn as_llms_txt(&self) -> &LlmsTxt {
        self.as_llms_txt.get_or_init(|| LlmsTxt::parse(&self.text))
    }

    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text, THIN_PAGE_BYTES))
    }

    /// Whether there is too little text for a page with content of its own.
    pub fn is_thin(&self) -> bool {
        let text = if self.format == BodyFormat::Html { &self.outline().text } else { &self.text };
        text.len() < THIN_PAGE_BYTES
    }

    /// Returns the title, heading or short text in which the body says that the page does not exist.
    pub fn not_found_message(&self) -> Option<&str> {
        const SHORT: usize = 300;
        match self.format {
            BodyFormat::Html => [&self.outline().title, &self.outline().first_h1]
                .into_iter()
                .find(|title| is_not_found_title(title))
                .map(String::as_str),
            BodyFormat::Text => {
                let text = self.text.trim();
                match text.lines().take(20).find_map(|line| line.strip_prefix("# ")) {
                    Some(title) => is_not_found_title(title).then_some(title),
                    None => (text.len() < SHORT && mentions_not_found(text)).then_some(text),
                }
            }
            _ => None,
        }
    }
}

fn has_binary_signature(body: &[u8]) -> bool {
    let signatures: [&[u8]; 6] =
        [b"\x1F\x8B", b"%PDF-", b"GIF8", b"\x89PNG", b"\xFF\xD8\xFF", b"PK\x03\x04"];
    signatures.iter().any(|signature| body.starts_with(signature))
}

fn format_of(text: &str) -> BodyFormat {
    let text = text.trim_start_matches("ï»¿").trim();
    let sample = &text.as_bytes()[..text.len().min(2048)];
    let is_control = |byte: &u8| *byte < 0x20 && !matches!(byte, b'\t'..=b'\r' | 0x1A | 0x1B);
    if text.is_empty() {
        BodyFormat::Empty
    } else if sample.iter().filter(|byte| is_control(byte)).count() > 2 + sample.len() / 50 {
        BodyFormat::Binary
    } else if is_json(text) {
        BodyFormat::Json
    } else {
        markup_format(text).unwrap_or(BodyFormat::Text)
    }
}

/// Looks only at the start, since a long body may be cut. `[BRAND]` and `[name](url)` are not JSON.
fn is_json(text: &str) -> bool {
    let mut marks = text.chars().filter(|c| !c.is_whitespace());
    match (marks.next(), marks.next()) {
        (Some('{'), Some('"' | '}')) => true,
        (Some('['), Some('{')) => true,
        (Some('['), Some('"' | '[' | ']' | '0'..='9')) => text.ends_with(']'),
        _ => false,
    }
}

/// Markdown may contain HTML, and robots.txt may follow a stray tag or a PHP warning. So a body is markup only
/// if it starts with a tag or a document, and has few lines of Markdown or robots.txt.
fn markup_format(text: &str) -> Option<BodyFormat> {
    const DOCUMENT_TAGS: [&str; 5] = ["<!doctype html", "<html", "<head>", "<body", "<meta "];
    const XML_TAGS: [&str; 5] = ["<?xml", "<error>", "<urlset", "<sitemapindex", "<rss"];
    let start = &text[..text.floor_char_boundary(4096)];
    let start = start.contains('<').then(|| start.to_ascii_lowercase())?;
    let opens_with_tag = matches!(start.as_bytes(), [b'<', b'a'..=b'z' | b'!' | b'?' | b'/', ..]);
    let first_document_tag = DOCUMENT_TAGS.iter().filter_map(|tag| start.find(tag)).min();
    if !opens_with_tag
        && first_document_tag.is_none_or(|at| start[..at].lines().any(is_plain_text_line))
    {
        return None;
    }
    let count = |is_wanted: fn(&str) -> bool| text.lines().filter(|line| is_wanted(line)).count();
    let tag_lines = count(|line| line.trim_start().starts_with('<'));
    let is_document = first_document_tag.is_some();
    let enough = if is_document { 4 * tag_lines.max(2) } else { tag_lines.div_ceil(2).max(2) };
    if count(is_plain_text_line) >= enough && !text.contains("<pre") {
        return None;
    }
    let is_xml = !is_document && XML_TAGS.iter().any(|tag| start.starts_with(tag));
    Some(if is_xml { BodyFormat::Xml } else { BodyFormat::Html })
}

/// Whether a line starts as only Markdown or robots.txt would.
fn is_plain_text_line(line: &str) -> bool {
    const STARTS: [&str; 10] =
        ["# ", "## ", "### ", "- [", "* [", "> ", "user-agent:", "disallow:", "allow:", "sitemap:"];
    let starts_with = |start: &str| {
        line.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
    };
    STARTS.into_iter().any(starts_with)
}

const NOT_FOUND: [&str; 22] = [
    "not found",
    "does not exist",
    "doesn't exist",
    "could not be found",
    "cannot be found",
    "can't be found",
    "no such",
    "cannot get",
    "nicht gefunden",
    "non trouvée",
    "introuvable",
    "no encontrada",
    "não encontrada",
    "non trovata",
    "niet gevonden",
    "nie znaleziono",
    "не найдена",
    "bulunamadı",
    "見つかりません",
    "页面不存在",
    "页面未找到",
    "찾을 수 없습니다",
];

fn mentions_not_found(text: &str) -> bool {
    let text = text.to_lowercase().replace('_', " ").replace('’', "'");
    NOT_FOUND.iter().any(|phrase| text.contains(phrase)) || words(&text).any(|word| word == "404")
}

/// Whether one part of a title, such as "Page not found | Acme", says that and nothing else.
/// "Fixing 404 errors" and "404 Media" do not.
fn is_not_found_title(title: &str) -> bool {
    const FILLERS: &str = "404 error http oops sorry whoops the this that page file resource document content requested url you \
        are were looking for was is it seite wurde die fehler página pagina la erreur страница ошибка strony sayfa ページが 페이지를";
    let title = title.to_lowercase().replace('’', "'");
    let parts = title.split(['|', '·', '•', '–', '—', ':', '»']).flat_map(|it| it.split(" - "));
    parts.filter(|part| mentions_not_found(part)).any(|part| {
        let rest = NOT_FOUND.iter().fold(part.to_owned(), |part, phrase| part.replace(phrase, " "));
        words(&rest).all(|word| FILLERS.split(' ').any(|filler| filler == word))
    })
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
