//! Converts HTML or a PDF into a [`Page`]. A fetch calls this with the body that it is sent.

use std::ffi::OsString;

use gatepost_evidence::{BodyFormat, Content, Headers, Response};
use gatepost_llms::Relations;
use gatepost_page::{Coverage, Document, Head, MAX_HTML_BYTES, PageError, decode_html};
use gatepost_pdf::{PdfError, is_pdf};
use url::Url;

use crate::error::Error;
use crate::options::{FetchOptions, Form};
use crate::page::{Original, Page, Source};
use crate::terms::PageSignals;

/// The URL of a page whose address is not known.
const NO_URL: &str = "about:blank";

/// Has this process convert each PDF in a child process of `gatepost`, which is that command's name or path.
///
/// Without it a PDF is converted on a thread. A panic there is only an error, but a hostile file
/// could still use up the process's memory. Only the first call counts.
pub fn convert_pdfs_with(gatepost: impl Into<OsString>) {
    gatepost_pdf::set_worker_command(gatepost.into(), Vec::new());
}

impl Page {
    /// Converts HTML in any encoding, or a PDF, as a fetch would. Of the `options`, only `full_page` and `form`
    /// count. Without a `url`, relative links stay as they are, and the page's URLs are `about:blank`.
    ///
    /// ```
    /// # use gatepost_agent::{FetchOptions, Page};
    /// let html = b"<title>Tea</title><nav><a href=/>Home</a></nav><h1>Green tea</h1>";
    /// let page = Page::from_html(html, None, &FetchOptions::default())?;
    /// assert_eq!((page.title.as_deref(), page.content.as_str()), (Some("Tea"), "# Green tea\n"));
    /// # Ok::<(), gatepost_agent::Error>(())
    /// ```
    pub fn from_html(
        html: &[u8],
        url: Option<&Url>,
        options: &FetchOptions,
    ) -> Result<Self, Error> {
        let name = url
            .map_or(if is_pdf(html) { "the file" } else { "the HTML" }.to_owned(), Url::to_string);
        let mut url = url.cloned().unwrap_or_else(|| Url::parse(NO_URL).expect("it is a URL"));
        url.set_fragment(None);
        if is_pdf(html) && options.form == Form::Markdown {
            return convert_pdf(html, &url).map_err(|error| Error::pdf(name, &error));
        }
        if html.len() > MAX_HTML_BYTES {
            return Err(Error::html_past_limit(name, PageError::TooLarge));
        }
        let response = Response::new(url.clone(), 200, Headers::default(), html.to_vec());
        if Content::of(&response).format == BodyFormat::Binary {
            let problem = "it is binary, as a compressed file is; give plain HTML, or a PDF to turn into Markdown";
            return Err(Error::unreadable(name, problem));
        }
        let (html, mut relations) = (decode_html(html, None), Relations::default());
        let (mut page, head) =
            convert(html, &url, options).map_err(|error| Error::html_past_limit(name, error))?;
        add_relations(&mut relations, &head);
        let signals = PageSignals::of(&response.headers, Some(&head), &relations, "*");
        page.terms.add_signals(&signals, &url, "*");
        Ok(page)
    }
}

pub(crate) fn convert(
    html: String,
    url: &Url,
    options: &FetchOptions,
) -> Result<(Page, Head), PageError> {
    let document = Document::parse(&html, url)?;
    let mut conversion = document.convert(options.coverage());
    if options.form != Form::Markdown {
        // The other forms leave nothing out.
        (conversion.omitted, conversion.anchors) = Default::default();
    }
    let notes = conversion.notes();
    let content = match options.form {
        Form::Markdown => conversion.markdown,
        Form::Som => document.to_som(Coverage::FullPage).to_json(),
        Form::Raw => html.clone(),
    };
    let mut page = Page::new(url.clone(), Source::Html, content);
    if options.reads_links {
        page.links = document.links().collect();
    }
    let head = document.head;
    page.title = Some(head.title.clone()).filter(|title| !title.is_empty());
    if page.title.is_none() && options.form == Form::Markdown {
        page.title = gatepost_page::title(&page.content);
    }
    (page.lang, page.canonical) = (head.language.clone(), head.canonical());
    page.is_som_json = options.form == Form::Som;
    (page.needs_script, page.notes) = (conversion.needs_script, notes);
    (page.anchors, page.original) = (conversion.anchors, Original::Html(html));
    Ok((page, head))
}

pub(crate) fn add_relations(relations: &mut Relations, head: &Head) {
    for link in &head.links {
        relations.add(
            &head.base,
            &link.href,
            &link.rel,
            link.media_type.as_deref().unwrap_or_default(),
        );
    }
}

pub(crate) fn convert_pdf(bytes: &[u8], url: &Url) -> Result<Page, PdfError> {
    let pdf = gatepost_pdf::convert(bytes)?;
    let mut page = Page::new(url.clone(), Source::Pdf, pdf.markdown);
    (page.title, page.notes) =
        (pdf.title.or_else(|| gatepost_page::title(&page.content)), pdf.notes);
    Ok(page)
}
