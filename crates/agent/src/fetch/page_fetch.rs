//! The state of one fetch, as it walks through the steps that `step` lists.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use gatepost_evidence::Headers;
use gatepost_page::MAX_COUNTED_BYTES;
use gatepost_polite::{WaitPolicy, run_blocking};
use gatepost_robots::Use;
use url::Url;

use super::accept;
use super::alternate::{Alternate, som_directives};
use super::fetcher::Fetcher;
use super::known::KnownAlternate;
use super::negotiation::Negotiation;
use super::requester::Requester;
use super::response::{PageResponse, is_named_markdown};
use super::step::Step;
use crate::error::{Error, ErrorKind};
use crate::options::FetchOptions;
use crate::page::{Page, Route, Source};
use crate::refusal::Refusal;
use crate::site_files::LlmsIndex;
use crate::terms::{PageSignals, Terms};

/// The most alternates that one step tries, however many the page links to.
const MAX_ALTERNATES_PER_STEP: usize = 2;

/// Whether a fetch looks for the llms.txt and tdmrep.json that cover its page.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SiteFileLookup {
    Always,
    /// Only tdmrep.json is read.
    OnlyTerms,
    /// Only tdmrep.json is read, and only if the purpose is training, which that file can forbid.
    OnlyIfNeeded,
}

pub(crate) struct PageFetch<'f> {
    fetcher: &'f Fetcher,
    requester: &'f Requester<'f>,
    url: Url,
    options: FetchOptions,
    lookup: SiteFileLookup,
    /// The response to the page's own URL, once that has been requested.
    response: Option<Result<PageResponse, Error>>,
    /// The llms.txt that covers the page, once it has been looked for.
    llms_index: Option<Option<Arc<LlmsIndex>>>,
    /// The twin that an llms.txt lists for the page, if the caller has read that already.
    listed_twin: Option<Url>,
    /// The signals of the page's own response, or the cached ones if it was not requested.
    signals: Option<PageSignals>,
    terms: Terms,
    tried: Vec<Url>,
    notes: Vec<String>,
}

/// An alternate that was fetched and found usable.
struct FetchedAlternate {
    alternate: Alternate,
    content: String,
    status: u16,
    headers: Headers,
}

impl FetchedAlternate {
    /// `original` is the page as its own URL gave it, if that was requested. It supplies the metadata.
    fn into_page(self, url: Url, original: Option<Page>) -> Page {
        let mut page = Page::new(url, self.alternate.source, self.content);
        if let Some(original) = original {
            page.anchors = original.anchors.moved(&original.content, &page.content);
            (page.title, page.lang) = (original.title, original.lang);
            (page.canonical, page.original) = (original.canonical, original.original);
            page.links = original.links;
        }
        page.set_response(self.status, &self.headers);
        let Alternate { url, route, token_budget, freshness, .. } = self.alternate;
        (page.content_url, page.route) = (url, route);
        (page.token_budget, page.freshness) = (token_budget, freshness);
        page
    }
}

impl Fetcher {
    pub(crate) async fn page(
        &self,
        url: Url,
        options: FetchOptions,
        lookup: SiteFileLookup,
    ) -> Result<Page, Error> {
        let requester = Requester::new(self, options.purpose);
        PageFetch::new(&requester, url, options, lookup).run().await
    }
}

impl<'f> PageFetch<'f> {
    pub(crate) fn new(
        requester: &'f Requester<'f>,
        url: Url,
        options: FetchOptions,
        lookup: SiteFileLookup,
    ) -> Self {
        Self {
            fetcher: requester.fetcher,
            requester,
            url,
            options,
            lookup,
            response: None,
            llms_index: (lookup != SiteFileLookup::Always).then_some(None),
            listed_twin: None,
            signals: None,
            terms: Terms::default(),
            tried: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub(crate) fn with_listed_twin(self, listed_twin: Option<Url>) -> Self {
        Self { listed_twin, ..self }
    }

    pub(crate) fn run(self) -> BoxFuture<'f, Result<Page, Error>> {
        Box::pin(self.walk_steps())
    }

    async fn walk_steps(mut self) -> Result<Page, Error> {
        self.apply_robots(self.url.clone()).await?;
        // tdmrep.json comes before the page. With a long Crawl-delay, the next try then finds it cached.
        if self.options.purpose == Some(Use::TrainAi)
            && let Err(error @ Error::TooSoon { .. }) =
                self.fetcher.site_files.tdm_rules(&self.url, WaitPolicy::Full).await
        {
            return Err(error);
        }
        if self.options.needs_own_response() {
            self.request_page().await?;
        }
        if let Some(negotiated) = self.request_html_for_links().await? {
            return self.finish(Some(negotiated)).await;
        }
        if let Some(fetched) = self.try_known_alternate().await? {
            return self.finish(Some(fetched)).await;
        }
        for &step in Step::order(&self.options) {
            if step == Step::PageItself {
                self.request_page().await?;
                if self.page_response().is_some_and(|response| response.source != Source::Html) {
                    break;
                }
            }
            for alternate in self.alternates(step).await {
                if let Some(fetched) = self.try_alternate(alternate).await? {
                    self.remember(&fetched.alternate).await;
                    return self.finish(Some(fetched)).await;
                }
            }
        }
        self.request_page().await?;
        self.finish(None).await
    }

    fn page_response(&self) -> Option<&PageResponse> {
        self.response.as_ref()?.as_ref().ok()
    }

    fn final_url(&self) -> &Url {
        self.page_response().map_or(&self.url, |response| &response.url)
    }

    fn check_purpose(&self, url: &Url) -> Result<(), Error> {
        Refusal::of_purpose(url, self.options.purpose, &self.terms)
            .map_or(Ok(()), |it| Err(it.into()))
    }

    /// Adds the terms that robots.txt sets for `url`, and fails if it refuses the URL or the purpose.
    async fn apply_robots(&mut self, url: Url) -> Result<(), Error> {
        let rules = self.fetcher.permit(&url).await?;
        self.terms.add_robots(&rules.robots.for_agent(self.fetcher.agent()), &url);
        self.check_purpose(&url)
    }

    fn apply_signals(&mut self, signals: PageSignals, url: &Url) {
        self.terms.add_signals(self.signals.insert(signals), url, self.fetcher.agent());
    }

    /// Requests the page's own URL, unless that has been done. It fails only if no alternate may
    /// be tried instead.
    async fn request_page(&mut self) -> Result<(), Error> {
        if self.response.is_some() {
            return Ok(());
        }
        match self.negotiation().follow_refreshes(&self.url).await {
            Ok(response) => self.take_response(response).await,
            Err(error) if !self.options.needs_own_response() && may_try_alternates(&error) => {
                self.response = Some(Err(error));
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    async fn take_response(&mut self, response: PageResponse) -> Result<(), Error> {
        let PageResponse { url, headers, head, relations, .. } = &response;
        let signals = PageSignals::of(headers, head.as_ref(), relations, self.fetcher.agent());
        self.apply_signals(signals, url);
        self.apply_robots(url.clone()).await?;
        self.response = Some(Ok(response));
        Ok(())
    }

    /// Negotiated Markdown lacks the page's menus. So if links are wanted, the HTML becomes the
    /// page's own response, and the Markdown is returned as its alternate.
    async fn request_html_for_links(&mut self) -> Result<Option<FetchedAlternate>, Error> {
        let Some(PageResponse { url, headers, source: Source::Markdown, page: Ok(page), .. }) =
            self.page_response()
                .filter(|it| self.options.reads_links && !is_named_markdown(&it.url))
        else {
            return Ok(None);
        };
        let negotiated = FetchedAlternate {
            alternate: Alternate::twin(url.clone(), Route::Page),
            content: page.content.clone(),
            status: page.status.unwrap_or_default(),
            headers: headers.clone(),
        };
        match self.negotiation().request(url, accept::HTML_FIRST).await {
            Ok(html) if html.source == Source::Html => {
                // A server may mark only the Markdown `noindex`, as it would a twin.
                (self.terms.noindex, self.terms.nofollow) = (false, false);
                self.take_response(html).await.map(|()| Some(negotiated))
            }
            Ok(_) | Err(Error::Status { status: 404 | 406, .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn negotiation(&self) -> Negotiation<'_> {
        Negotiation { requester: self.requester, options: &self.options }
    }

    /// The alternates that `step` has to try.
    async fn alternates(&mut self, step: Step) -> Vec<Alternate> {
        let page = self.final_url().clone();
        let rules = self.fetcher.rules(&page).await.ok();
        let som = rules.and_then(|rules| som_directives(&rules.robots, &page));
        let listed_twin = self.listed_twin.clone().filter(|_| page == self.url);
        let listed_in = |index: Option<Arc<LlmsIndex>>| {
            let twin = index.and_then(|index| index.twin_of(&page)).or(listed_twin);
            Vec::from_iter(twin.map(|url| Alternate::twin(url, Route::LlmsTxt)))
        };
        let mut alternates = match step {
            Step::Endpoint(_) => {
                Vec::from_iter(som.and_then(|it| Alternate::of_endpoint(&it, &page)))
            }
            Step::CachedLlmsTxt if self.response.is_none() => {
                listed_in(self.fetcher.site_files.cached_llms_index(&page).await)
            }
            Step::LlmsTxt => listed_in(self.find_llms_index(&page).await),
            Step::Linked(_) if let Some(response) = self.page_response() => {
                Alternate::linked_from(response, som.map(|som| som.freshness))
            }
            _ => Vec::new(),
        };
        alternates.retain(|it| {
            it.source == step.source() && it.covers(self.options.coverage()) && it.url != page
        });
        alternates.truncate(MAX_ALTERNATES_PER_STEP);
        alternates
    }

    /// An alternate that fails becomes a note, and the next is tried. Only a refusal of the
    /// purpose ends the whole fetch.
    async fn try_alternate(
        &mut self,
        alternate: Alternate,
    ) -> Result<Option<FetchedAlternate>, Error> {
        if self.tried.contains(&alternate.url) {
            return Ok(None);
        }
        self.tried.push(alternate.url.clone());
        match self.fetch_alternate(alternate).await {
            Ok((fetched, url)) => {
                self.terms.add_headers_of_alternate(&fetched.headers, &url, self.fetcher.agent());
                self.apply_robots(url).await?;
                Ok(Some(fetched))
            }
            Err(error) => {
                self.notes.push(format!("passed over: {error}"));
                Ok(None)
            }
        }
    }

    /// Returns the alternate with its URL after redirects.
    async fn fetch_alternate(
        &self,
        alternate: Alternate,
    ) -> Result<(FetchedAlternate, Url), Error> {
        let wait = match self.response {
            None => WaitPolicy::NoRetry,
            // A crawl is in no hurry, and a page's form must not depend on the length of the queue.
            Some(_) if self.options.reads_links => WaitPolicy::Full,
            Some(_) => self.fetcher.brief_wait(),
        };
        let exchange = self.requester.request(alternate.request(), wait).await?;
        let page_urls = [self.url.clone(), self.final_url().clone()];
        let coverage = self.options.coverage();
        let extracted = self.page_response().filter(|_| alternate.source == Source::Som);
        let extracted = extracted.and_then(|it| Some(it.page.as_ref().ok()?.content.clone()));
        run_blocking(move || {
            let (response, content) =
                alternate.read(&exchange, &page_urls, coverage, extracted.as_deref())?;
            let (status, headers) = (response.status, response.headers.clone());
            Ok((FetchedAlternate { alternate, content, status, headers }, response.url.clone()))
        })
        .await
    }

    async fn try_known_alternate(&mut self) -> Result<Option<FetchedAlternate>, Error> {
        let cache = &self.fetcher.known_alternates;
        let Some(known) = cache.get(&self.url, &self.options).await else { return Ok(None) };
        let fetched = self.try_alternate(known.alternate.clone()).await?;
        match fetched {
            Some(_) => self.apply_signals(known.signals.clone(), &self.url.clone()),
            None => cache.set(&self.url, &self.options, None).await,
        }
        Ok(fetched)
    }

    /// An alternate is not remembered for a page that redirects, since the next fetch would skip
    /// the robots.txt check of each hop.
    async fn remember(&self, alternate: &Alternate) {
        if let Some(signals) = self.signals.clone().filter(|_| *self.final_url() == self.url) {
            let known = KnownAlternate { alternate: alternate.clone(), signals };
            self.fetcher.known_alternates.set(&self.url, &self.options, Some(known)).await;
        }
    }

    async fn find_llms_index(&mut self, page: &Url) -> Option<Arc<LlmsIndex>> {
        if self.llms_index.is_none() {
            let declared = self.signals.as_ref().and_then(|signals| signals.llms_txt.as_ref());
            let (files, wait) = (&self.fetcher.site_files, self.fetcher.brief_wait());
            let found = files.find_llms_index(page, declared, wait, Duration::MAX).await;
            if let Err(Error::TooSoon { .. }) = found {
                let note = "llms.txt was not looked for, since the site asks for long pauses";
                self.notes.push(note.to_owned());
            }
            self.llms_index = Some(found.ok().flatten());
        }
        self.llms_index.clone().flatten()
    }

    async fn apply_tdm_rules(&mut self, page: &Url) -> Result<(), Error> {
        let is_needed = self.options.purpose == Some(Use::TrainAi);
        if is_needed || self.lookup != SiteFileLookup::OnlyIfNeeded {
            let wait = if is_needed { WaitPolicy::Full } else { self.fetcher.brief_wait() };
            match self.fetcher.site_files.tdm_rules(page, wait).await {
                Ok(rules) => rules.iter().for_each(|rules| self.terms.add_tdm_rules(rules, page)),
                Err(error) if is_needed => {
                    self.notes
                        .push(format!("whether mining rights are reserved is unknown: {error}"));
                }
                Err(_) => {}
            }
        }
        self.check_purpose(page)
    }

    /// Builds the result from the alternate, or else from the page's own response.
    async fn finish(mut self, fetched: Option<FetchedAlternate>) -> Result<Page, Error> {
        let final_url = self.final_url().clone();
        let original = self.response.take().map(|response| response.and_then(|it| it.page));
        let mut page = match fetched {
            Some(fetched) => {
                let (url, original) = (final_url.clone(), original.and_then(Result::ok));
                run_blocking(move || fetched.into_page(url, original)).await
            }
            None => original.expect("the page itself is requested last")?,
        };
        self.apply_tdm_rules(&final_url).await?;
        let came_from_cached_index =
            self.llms_index.is_none() && self.signals.is_none() && page.route == Route::LlmsTxt;
        let index = if came_from_cached_index {
            self.fetcher.site_files.cached_llms_index(&final_url).await
        } else {
            self.find_llms_index(&final_url).await
        };
        if page.content.len() > MAX_COUNTED_BYTES {
            self.notes
                .push("it is over 8 MiB, so the tokens of the whole are estimated".to_owned());
        }
        self.notes.extend(self.fetcher.client.cache_problem().cloned());
        page.notes.splice(0..0, self.notes);
        (page.url, page.terms) = (self.url, self.terms);
        page.llms_txt = index.map(|index| index.url.clone());
        Ok(page)
    }
}

/// A page that is missing or broken may still have an alternate. A page that the site refused is
/// not fetched by another route.
fn may_try_alternates(error: &Error) -> bool {
    matches!(error, Error::Status { retry_after: None, .. })
        && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ServerError)
}
