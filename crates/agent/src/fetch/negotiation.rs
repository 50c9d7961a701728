//! Requests a page's own URL, in the form that suits the fetch.

use gatepost_evidence::{BodyEnd, Request};
use gatepost_files::MAX_INPUT_BYTES;
use gatepost_page::MAX_HTML_BYTES;
use gatepost_pdf::{MAX_PDF_BYTES, is_pdf};
use gatepost_polite::WaitPolicy;
use url::Url;

use super::accept;
use super::alternate::is_empty_or_error;
use super::requester::Requester;
use super::response::PageResponse;
use crate::error::Error;
use crate::options::{FetchOptions, Form, Prefer};
use crate::page::{Page, Source};

/// The most `<meta http-equiv="refresh">` pages that are followed.
const MAX_REFRESHES: usize = 3;

pub(super) struct Negotiation<'a> {
    pub requester: &'a Requester<'a>,
    pub options: &'a FetchOptions,
}

impl Negotiation<'_> {
    /// Static sites cannot send redirects, so they use pages that only hold a meta refresh.
    pub(super) async fn follow_refreshes(&self, url: &Url) -> Result<PageResponse, Error> {
        let mut response = self.negotiate(url).await?;
        for _ in 0..MAX_REFRESHES {
            match response.refresh_target().filter(|_| self.options.form == Form::Markdown) {
                Some(target) => response = self.negotiate(&target).await?,
                None => break,
            }
        }
        Ok(response)
    }

    /// Asks for Markdown first, and again for HTML if the server mishandles that.
    async fn negotiate(&self, url: &Url) -> Result<PageResponse, Error> {
        let FetchOptions { prefer, form, full_page, .. } = *self.options;
        if form == Form::Markdown && !full_page && matches!(prefer, None | Some(Prefer::Markdown)) {
            let is_useless = |page: &Page| page.is_soft_404 || is_empty_or_error(&page.content);
            match self.request(url, accept::MARKDOWN_FIRST).await {
                Ok(PageResponse { source: Source::Markdown, page: Ok(page), .. })
                    if is_useless(&page) => {}
                Err(Error::Status { status: 400 | 406 | 415 | 500 | 501, .. }) => {}
                outcome => return outcome,
            }
        }
        self.request(url, accept::HTML_FIRST).await
    }

    pub(super) async fn request(
        &self,
        url: &Url,
        accept: &'static str,
    ) -> Result<PageResponse, Error> {
        // An llms-full.txt, a PDF or a file to save can be larger than any page.
        let may_be_large = self.options.form == Form::Raw
            || [".txt", ".md", ".pdf"].iter().any(|end| url.path().ends_with(end));
        let max_bytes = if may_be_large { MAX_INPUT_BYTES } else { MAX_HTML_BYTES };
        let request = |max_bytes| Request { accept, ..Request::get(url.clone(), max_bytes) };
        let mut exchange = self.requester.request(request(max_bytes), WaitPolicy::Full).await?;
        // A PDF whose URL does not say that it is one was cut at the limit for pages.
        if exchange.request.max_bytes < MAX_PDF_BYTES
            && exchange.success().is_some_and(|it| it.end == BodyEnd::Capped && is_pdf(&it.body))
        {
            exchange = self.requester.request(request(MAX_PDF_BYTES), WaitPolicy::Full).await?;
        }
        let options = self.options.clone();
        self.requester.fetcher.compute(move || PageResponse::of(&exchange, &options)).await
    }
}
