//! Reads the response to a page's own URL. It does no I/O, but converting a large page takes a while.

use gatepost_evidence::{BodyEnd, BodyFormat, Content, Exchange, Headers, Response};
use gatepost_llms::Relations;
use gatepost_page::{Head, decode_html, markdown_links};
use gatepost_pdf::is_pdf;
use gatepost_text::{count, printable, shorten};
use url::Url;

use crate::convert::{add_relations, convert, convert_pdf};
use crate::error::{Error, ErrorKind};
use crate::options::{FetchOptions, Form};
use crate::page::{Original, Page, Source};

/// A page with a meta refresh and less content than this is only a redirect.
const MAX_STUB_BYTES: usize = 500;
const MAX_ERROR_BODY_CHARS: usize = 500;
const BINARY_TYPES: [&str; 6] =
    ["image/", "audio/", "video/", "font/", "application/pdf", "application/zip"];

pub(super) struct PageResponse {
    pub url: Url,
    pub headers: Headers,
    pub relations: Relations,
    pub head: Option<Head>,
    pub source: Source,
    /// An error if the HTML is past a limit. That ends the fetch only if the page has no alternate.
    pub page: Result<Page, Error>,
}

impl PageResponse {
    pub(super) fn of(exchange: &Exchange, options: &FetchOptions) -> Result<Self, Error> {
        let (response, content) = successful_response(exchange)?;
        let Response { url, headers, body, status, .. } = response;
        let (source, is_soft_404) =
            (source_of(response, &content), content.not_found_message().is_some());
        let (mut relations, mut head) = (Relations::default(), None);
        headers.all("link").for_each(|link| relations.read_header(link, url));
        let as_served = |content| {
            let mut page = Page::new(url.clone(), source, content);
            let tokens = headers.get("x-original-tokens").and_then(|it| it.parse().ok());
            page.original = tokens.map_or(Original::Unknown, Original::Tokens);
            Ok(page)
        };
        let mut page = match source {
            Source::Binary if options.form != Form::Raw => as_served(describe_binary(response)),
            _ if response.end == BodyEnd::Capped => Err(too_large(exchange)),
            Source::Binary | Source::Pdf if options.form == Form::Raw => {
                let mut page = Page::new(url.clone(), Source::Binary, describe_binary(response));
                page.bytes = Some(body.clone());
                Ok(page)
            }
            Source::Html => match convert(decode_html(body, headers.charset()), url, options) {
                Ok((page, its_head)) => {
                    add_relations(&mut relations, &its_head);
                    head = Some(its_head);
                    Ok(page)
                }
                Err(error) => Err(Error::html_past_limit(url, error)),
            },
            _ if options.form == Form::Som => {
                Err(Error::unreadable(url, "it is not HTML, so it has no SOM"))
            }
            Source::Pdf => convert_pdf(body, url).map_err(|error| Error::pdf(url, &error)),
            _ => as_served(text_as_sent(response, content)),
        };
        if let Ok(page) = &mut page {
            page.set_response(*status, headers);
            page.is_soft_404 = is_soft_404;
            if options.reads_links && source == Source::Markdown {
                page.links = markdown_links(&page.content, url).collect();
            }
        }
        Ok(Self { url: url.clone(), headers: headers.clone(), relations, head, source, page })
    }

    /// The target of the page's meta refresh, if the page holds little else.
    pub(super) fn refresh_target(&self) -> Option<Url> {
        let is_stub = self.page.as_ref().is_ok_and(|page| page.content.len() < MAX_STUB_BYTES);
        self.head.as_ref()?.refresh_target().filter(|target| is_stub && *target != self.url)
    }
}

/// Returns the response if it is a whole 2xx and no bot challenge.
pub(super) fn successful_response(exchange: &Exchange) -> Result<(&Response, Content<'_>), Error> {
    let content = exchange.response.as_ref().map(Content::of);
    let verdict = exchange.failure_verdict(content.as_ref());
    match (exchange.response.as_ref().zip(content), verdict, &exchange.failure) {
        (Some(served), None, _) => Ok(served),
        (Some((response, content)), Some(verdict), failure)
            if failure.is_none() || response.status >= 400 =>
        {
            Err(Error::Status {
                url: response.url.to_string(),
                status: response.status,
                reason: verdict.reason.name(),
                retry_after: exchange.retry_after(),
                body: start_of_error(response, &content),
                kind: ErrorKind::of_status(verdict.reason),
            })
        }
        (_, _, Some(failure)) => Err(Error::network(&exchange.request.url, failure)),
        _ => Err(Error::unreadable(&exchange.request.url, "there was no response")),
    }
}

/// The start of an error's body on one line. A page for people adds nothing to its status.
fn start_of_error(response: &Response, content: &Content<'_>) -> Option<String> {
    let is_message = matches!(source_of(response, content), Source::Text | Source::Markdown)
        && content.format != BodyFormat::Html;
    let words = content.text.split_whitespace().take(MAX_ERROR_BODY_CHARS).filter(|_| is_message);
    let line = Vec::from_iter(words).join(" ");
    (!line.is_empty()).then(|| printable(&shorten(&line, MAX_ERROR_BODY_CHARS)).into_owned())
}

pub(super) fn is_named_markdown(url: &Url) -> bool {
    [".md", ".mdx", ".markdown"].iter().any(|end| url.path().ends_with(end))
}

/// The form of a response by its Content-Type, unless its body shows that to be wrong.
pub(super) fn source_of(response: &Response, content: &Content<'_>) -> Source {
    let media_type = response.headers.media_type().unwrap_or_default();
    let start = content.text.trim_start();
    let starts_with =
        |tag: &str| start.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
    let is_document = starts_with("<!doctype html") || starts_with("<html");
    let is_binary_type = BINARY_TYPES.iter().any(|it| media_type.starts_with(it));
    let is_named_markdown = is_named_markdown(&response.url);
    match (media_type.as_str(), content.format) {
        _ if is_pdf(&response.body) => Source::Pdf,
        (_, BodyFormat::Binary) => Source::Binary,
        _ if is_binary_type && !is_document => Source::Binary,
        ("text/html", BodyFormat::Json) => Source::Text,
        ("text/html", BodyFormat::Text) if is_named_markdown => Source::Markdown,
        ("text/html" | "application/xhtml+xml", _) => Source::Html,
        ("text/markdown" | "text/x-markdown", _) if is_document => Source::Html,
        ("text/markdown" | "text/x-markdown", _) => Source::Markdown,
        ("" | "application/octet-stream", BodyFormat::Html) => Source::Html,
        _ if is_named_markdown && !is_document => Source::Markdown,
        _ => Source::Text,
    }
}

/// The body with its line ends and all else as sent. It is only decoded if it is not UTF-8.
pub(super) fn text_as_sent(response: &Response, content: Content<'_>) -> String {
    let as_sent = str::from_utf8(&response.body).ok().filter(|text| !text.contains('\0'));
    as_sent.map_or(content.text, |text| text.trim_start_matches('\u{FEFF}').to_owned())
}

pub(super) fn too_large(exchange: &Exchange) -> Error {
    let (url, limit) = (exchange.final_url(), exchange.request.max_bytes >> 20);
    Error::too_large(url, format!("it is larger than the limit of {limit} MiB, or has no end"))
}

fn describe_binary(response: &Response) -> String {
    let media_type = response.headers.media_type().unwrap_or("no declared type".to_owned());
    let more = if response.end == BodyEnd::Capped { "more than " } else { "" };
    let size = count(response.body.len(), "byte");
    let media_type = shorten(&media_type, 80);
    let remedy = "To save it, use `gatepost fetch --raw URL > FILE`.";
    format!("Binary content, which is not shown: {media_type}, {more}{size}. {remedy}\n")
}
