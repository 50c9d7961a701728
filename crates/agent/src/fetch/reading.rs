//! What the answer to a page's own URL turns out to be. It is pure, and may take a while.

use gatepost_evidence::{BodyEnd, Content, Exchange, Format, Headers, Response};
use gatepost_llms::Relations;
use gatepost_page::{Head, decode_html};
use gatepost_text::count;
use url::Url;

use crate::convert::convert;
use crate::page::Original;
use crate::{Error, FetchOptions, Form, Page, Source};

const MAX_STUB_BYTES: usize = 500;
const BINARY_TYPES: [&str; 6] =
    ["image/", "audio/", "video/", "font/", "application/pdf", "application/zip"];

pub(super) struct Reading {
    pub url: Url,
    pub headers: Headers,
    pub relations: Relations,
    pub head: Option<Head>,
    pub source: Source,
    /// HTML past a limit is an error only if the page has no other form.
    pub page: Result<Page, Error>,
}

impl Reading {
    pub(super) fn of(exchange: &Exchange, options: &FetchOptions) -> Result<Self, Error> {
        let (response, content) = served(exchange)?;
        let Response { url, headers, body, status, .. } = response;
        let (source, is_not_found) =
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
            Source::Binary => as_served(name_of_binary(response)),
            _ if response.end == BodyEnd::Capped => Err(too_large(exchange)),
            Source::Html => match convert(decode_html(body, headers.charset()), url, options) {
                Ok((page, its_head)) => {
                    if let Original::Html(html) = &page.original {
                        relations.read_html(html, url);
                    }
                    head = Some(its_head);
                    Ok(page)
                }
                Err(error) => Err(Error::unreadable(url, error)),
            },
            _ if options.form == Form::Som => {
                Err(Error::unreadable(url, "it is not HTML, so it has no SOM"))
            }
            _ => as_served(untouched(response, content)),
        };
        if let Ok(page) = &mut page {
            page.set_response(*status, headers);
            page.is_not_found = is_not_found;
        }
        Ok(Self { url: url.clone(), headers: headers.clone(), relations, head, source, page })
    }

    /// Where it sends a browser, if that is all that it is for.
    pub(super) fn refresh_target(&self) -> Option<Url> {
        let is_stub = self.page.as_ref().is_ok_and(|page| page.content.len() < MAX_STUB_BYTES);
        self.head.as_ref()?.refresh_target().filter(|target| is_stub && *target != self.url)
    }
}

/// The response, if it is a whole 2xx and no bot wall.
pub(super) fn served(exchange: &Exchange) -> Result<(&Response, Content<'_>), Error> {
    let content = exchange.response.as_ref().map(Content::of);
    let verdict = exchange.verdict_unless_served(content.as_ref());
    match (exchange.response.as_ref().zip(content), verdict, &exchange.failure) {
        (Some(served), None, _) => Ok(served),
        (Some((response, _)), Some(verdict), failure)
            if failure.is_none() || response.status >= 400 =>
        {
            Err(Error::Status {
                url: response.url.to_string(),
                status: response.status,
                reason: verdict.reason.name(),
                retry_after: exchange.retry_after(),
            })
        }
        (_, _, Some(failure)) => Err(Error::network(&exchange.request.url, failure)),
        _ => Err(Error::unreadable(&exchange.request.url, "there was no response")),
    }
}

/// By its type, unless the bytes belie that.
pub(super) fn source_of(response: &Response, content: &Content<'_>) -> Source {
    let media_type = response.headers.media_type().unwrap_or_default();
    let start = content
        .text
        .trim_start()
        .bytes()
        .take(14)
        .map(|byte| char::from(byte).to_ascii_lowercase());
    let is_document = ["<!doctype html", "<html"]
        .map(|tag| start.clone().take(tag.len()).eq(tag.chars()))
        .contains(&true);
    let is_named_markdown =
        [".md", ".mdx", ".markdown"].iter().any(|end| response.url.path().ends_with(end));
    match (media_type.as_str(), content.format) {
        (_, Format::Binary) => Source::Binary,
        (media_type, _)
            if BINARY_TYPES.iter().any(|it| media_type.starts_with(it)) && !is_document =>
        {
            Source::Binary
        }
        ("text/html", Format::Json) => Source::Text,
        ("text/html", Format::Text) if is_named_markdown => Source::Markdown,
        ("text/html" | "application/xhtml+xml", _) => Source::Html,
        ("text/markdown" | "text/x-markdown", _) if is_document => Source::Html,
        ("text/markdown" | "text/x-markdown", _) => Source::Markdown,
        ("" | "application/octet-stream", Format::Html) => Source::Html,
        _ if is_named_markdown && !is_document => Source::Markdown,
        _ => Source::Text,
    }
}

/// Only another encoding is converted.
pub(super) fn untouched(response: &Response, content: Content<'_>) -> String {
    let as_sent = str::from_utf8(&response.body).ok().filter(|text| !text.contains('\0'));
    as_sent.map_or(content.text, |text| text.trim_start_matches('\u{FEFF}').to_owned())
}

pub(super) fn too_large(exchange: &Exchange) -> Error {
    let limit = exchange.request.max_bytes >> 20;
    Error::unreadable(
        exchange.final_url(),
        format!("it is larger than the limit of {limit} MiB, or has no end"),
    )
}

fn name_of_binary(response: &Response) -> String {
    let media_type = response.headers.media_type().unwrap_or("no declared type".to_owned());
    let more = if response.end == BodyEnd::Capped { "more than " } else { "" };
    let size = count(response.body.len(), "byte");
    format!(
        "Binary content, which is not shown: {}, {more}{size}.\n",
        gatepost_text::shorten(&media_type, 80)
    )
}
