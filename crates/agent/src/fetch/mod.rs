//! One fetch: the forms of a page in order, until one will do.

mod offer;
mod reading;
mod shortcut;
mod step;

use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{Headers, Request};
use gatepost_page::{MAX_COUNTED_BYTES, MAX_HTML_BYTES};
use gatepost_text::MAX_INPUT_BYTES;
use url::Url;

use self::offer::{Offer, says_nothing};
use self::reading::Reading;
pub(crate) use self::shortcut::Shortcut;
use self::step::Step;
use crate::site::{Errand, Guide, Patience, Web};
use crate::terms::Marks;
use crate::{Error, FetchOptions, Form, Page, Prefer, Route, Source, Terms, Use};

const MARKDOWN_FIRST: &str = "text/markdown, text/html;q=0.9, */*;q=0.8";
const HTML_FIRST: &str = "text/html, application/xhtml+xml, */*;q=0.8";
/// Of the forms of one kind that a page announces.
const MAX_OFFERS: usize = 2;
const MAX_REFRESHES: usize = 3;

pub(crate) struct Fetch<'w> {
    web: &'w Web,
    url: Url,
    options: FetchOptions,
    /// Whether to look for the llms.txt and tdmrep.json that cover it.
    looks_around: bool,
    /// The answer to its own URL, once that has been asked.
    own: Option<Result<Reading, Error>>,
    guide: Option<Option<Arc<Guide>>>,
    /// What its own response says, or said lately.
    marks: Option<Marks>,
    terms: Terms,
    tried: Vec<Url>,
    notes: Vec<String>,
}

/// Content from somewhere else than the page's own URL.
struct Taken {
    offer: Offer,
    content: String,
    status: u16,
    headers: Headers,
}

impl Taken {
    /// `own` is the page as its own URL gave it, if that was asked.
    fn into_page(self, url: Url, own: Option<Page>) -> Page {
        let mut page = Page::new(url, self.offer.source, self.content);
        if let Some(own) = own {
            page.anchors = own.anchors.moved(&own.content, &page.content);
            (page.title, page.lang, page.canonical) = (own.title, own.lang, own.canonical);
            page.original = own.original;
        }
        page.set_response(self.status, &self.headers);
        (page.content_url, page.route) = (self.offer.url, self.offer.route);
        (page.token_budget, page.freshness) = (self.offer.token_budget, self.offer.freshness);
        page
    }
}

impl<'w> Fetch<'w> {
    pub(crate) fn new(web: &'w Web, url: Url, options: FetchOptions, looks_around: bool) -> Self {
        let guide = (!looks_around).then_some(None);
        Self {
            web,
            url,
            options,
            looks_around,
            own: None,
            guide,
            marks: None,
            terms: Terms::default(),
            tried: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub(crate) async fn run(mut self) -> Result<Page, Error> {
        self.add_robots_terms(self.url.clone()).await?;
        if self.options.purpose == Some(Use::TrainAi) {
            // First, so that after a long pause the next fetch gets further.
            if let Err(error @ Error::TooSoon { .. }) =
                self.web.tdm_rules(&self.url, Patience::Full).await
            {
                return Err(error);
            }
        }
        if self.options.purpose.is_some() {
            self.ask_for_page().await?;
        }
        if let Some(taken) = self.try_shortcut().await? {
            return self.finish(Some(taken)).await;
        }
        for &step in Step::order(&self.options) {
            if step == Step::AsServed {
                self.ask_for_page().await?;
                if self.reading().is_some_and(|reading| reading.source != Source::Html) {
                    break;
                }
            }
            for offer in self.offers(step).await {
                if let Some(taken) = self.try_offer(offer).await? {
                    self.keep_shortcut(&taken.offer).await;
                    return self.finish(Some(taken)).await;
                }
            }
        }
        self.ask_for_page().await?;
        self.finish(None).await
    }

    fn reading(&self) -> Option<&Reading> {
        self.own.as_ref()?.as_ref().ok()
    }

    fn final_url(&self) -> &Url {
        self.reading().map_or(&self.url, |reading| &reading.url)
    }

    /// An error if robots.txt refuses `url`, whichever form of it would be fetched.
    async fn add_robots_terms(&mut self, url: Url) -> Result<(), Error> {
        let (rules, token) = (self.web.rules(&url, Patience::Full).await?, &self.web.token);
        rules.permit(token, &url).map_err(Error::Refused)?;
        self.terms.add_robots(&rules.robots.for_agent(token), &url);
        self.terms.permit(self.options.purpose, &url).map_err(Error::Refused)
    }

    /// Once. It is an error only if no other form may be tried instead.
    async fn ask_for_page(&mut self) -> Result<(), Error> {
        if self.own.is_some() {
            return Ok(());
        }
        let reading = match self.read_page().await {
            Ok(reading) => reading,
            Err(error) if self.options.purpose.is_none() && may_have_another_form(&error) => {
                self.own = Some(Err(error));
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        let marks =
            Marks::of(&reading.headers, reading.head.as_ref(), &reading.relations, &self.web.token);
        self.terms.add_marks(self.marks.insert(marks), &reading.url, &self.web.token);
        self.add_robots_terms(reading.url.clone()).await?;
        self.own = Some(Ok(reading));
        Ok(())
    }

    /// Past any page that only sends a browser on, as static sites have in place of redirects.
    async fn read_page(&self) -> Result<Reading, Error> {
        let mut reading = self.negotiate(&self.url).await?;
        for _ in 0..MAX_REFRESHES {
            let Some(target) =
                reading.refresh_target().filter(|_| self.options.form == Form::Markdown)
            else {
                break;
            };
            reading = self.negotiate(&target).await?;
        }
        Ok(reading)
    }

    async fn negotiate(&self, url: &Url) -> Result<Reading, Error> {
        let FetchOptions { prefer, form, full_page, .. } = self.options;
        if form == Form::Markdown && !full_page && matches!(prefer, None | Some(Prefer::Markdown)) {
            let is_junk = |it: &Reading| {
                it.page.as_ref().is_ok_and(|page| page.is_not_found || says_nothing(&page.content))
            };
            match self.read_as(url, MARKDOWN_FIRST).await {
                Ok(reading) if reading.source == Source::Markdown && is_junk(&reading) => {}
                Err(Error::Status { status: 400 | 406 | 415 | 500 | 501, .. }) => {}
                outcome => return outcome,
            }
        }
        self.read_as(url, HTML_FIRST).await
    }

    async fn read_as(&self, url: &Url, accept: &'static str) -> Result<Reading, Error> {
        // An llms-full.txt can be larger than any page.
        let is_text = [".txt", ".md"].iter().any(|end| url.path().ends_with(end));
        let request = Request {
            accept,
            ..Request::get(url.clone(), if is_text { MAX_INPUT_BYTES } else { MAX_HTML_BYTES })
        };
        let (options, errand) = (
            self.options.clone(),
            Errand { purpose: self.options.purpose, patience: Patience::Full },
        );
        let exchange = self.web.get(request, errand).await?;
        off_the_runtime(move || Reading::of(&exchange, &options)).await
    }

    async fn offers(&mut self, step: Step) -> Vec<Offer> {
        let page = self.final_url().clone();
        let directives =
            self.web.rules(&page, Patience::Full).await.ok().and_then(|rules| rules.som_for(&page));
        let listed =
            |guide: &Guide| guide.twin_of(&page).map(|twin| Offer::twin(twin, Route::LlmsTxt));
        let mut offers = match step {
            Step::Endpoint(_) => {
                Vec::from_iter(directives.and_then(|som| Offer::of_endpoint(&som, &page)))
            }
            Step::KnownTwin if self.own.is_none() => {
                Vec::from_iter(self.web.known_guide(&page).await.and_then(|guide| listed(&guide)))
            }
            Step::ListedTwin => {
                Vec::from_iter(self.guide_of(&page).await.and_then(|guide| listed(&guide)))
            }
            Step::Linked(_) if let Some(Reading { relations, head, .. }) = self.reading() => {
                let twins =
                    relations.twins.iter().map(|twin| Offer::twin(twin.clone(), Route::Link));
                let freshness = directives.map(|som| som.freshness);
                let described = head.iter().flat_map(|head| Offer::in_json_ld(head, freshness));
                twins
                    .chain(relations.som.iter().cloned().map(Offer::linked_som))
                    .chain(described)
                    .collect()
            }
            _ => Vec::new(),
        };
        let source = if let Step::Endpoint(source) | Step::Linked(source) = step {
            source
        } else {
            Source::Markdown
        };
        offers.retain(|offer| {
            offer.source == source && offer.covers(self.options.coverage()) && offer.url != page
        });
        offers.truncate(MAX_OFFERS);
        offers
    }

    /// What goes wrong is a note, and the next form is tried. Only a no to our purpose ends the fetch.
    async fn try_offer(&mut self, offer: Offer) -> Result<Option<Taken>, Error> {
        if self.tried.contains(&offer.url) {
            return Ok(None);
        }
        self.tried.push(offer.url.clone());
        let patience = if self.own.is_none() { Patience::Once } else { Patience::brief(self.web) };
        let outcome = async {
            let exchange = self
                .web
                .get(offer.request(), Errand { purpose: self.options.purpose, patience })
                .await?;
            let (names, coverage) =
                ([self.url.clone(), self.final_url().clone()], self.options.coverage());
            let own = self
                .reading()
                .filter(|_| offer.source == Source::Som)
                .and_then(|it| Some(it.page.as_ref().ok()?.content.clone()));
            off_the_runtime(move || {
                Ok::<_, Error>((
                    offer.read(&exchange, &names, coverage, own.as_deref())?,
                    offer,
                    exchange,
                ))
            })
            .await
        };
        let (content, offer, exchange) = match outcome.await {
            Ok(taken) => taken,
            Err(error) => {
                self.notes.push(format!("passed over: {error}"));
                return Ok(None);
            }
        };
        let Some(response) = exchange.response else { return Ok(None) };
        self.terms.add_headers_of_a_copy(&response.headers, &response.url, &self.web.token);
        self.add_robots_terms(response.url).await?;
        Ok(Some(Taken { offer, content, status: response.status, headers: response.headers }))
    }

    async fn try_shortcut(&mut self) -> Result<Option<Taken>, Error> {
        let Some(shortcut) = Shortcut::recall(self.web, &self.url, &self.options).await else {
            return Ok(None);
        };
        let taken = self.try_offer(shortcut.offer.clone()).await?;
        match taken {
            Some(_) => self.terms.add_marks(
                self.marks.insert(shortcut.marks.clone()),
                &self.url,
                &self.web.token,
            ),
            None => Shortcut::keep(None, self.web, &self.url, &self.options).await,
        }
        Ok(taken)
    }

    /// Only if the page had to be asked, and not past a redirect, whose hops would go unchecked.
    async fn keep_shortcut(&self, offer: &Offer) {
        if let Some(marks) = self.marks.clone().filter(|_| *self.final_url() == self.url) {
            Shortcut::keep(
                Some(Shortcut { offer: offer.clone(), marks }),
                self.web,
                &self.url,
                &self.options,
            )
            .await;
        }
    }

    async fn guide_of(&mut self, page: &Url) -> Option<Arc<Guide>> {
        if self.guide.is_none() {
            let announced = self.marks.as_ref().and_then(|marks| marks.llms_txt.as_ref());
            let found = self
                .web
                .find_guide(page, announced, Patience::brief(self.web), Duration::MAX)
                .await;
            if let Err(Error::TooSoon { .. }) = found {
                self.notes.push(
                    "llms.txt was not looked for, since the site asks for long pauses".to_owned(),
                );
            }
            self.guide = Some(found.ok().flatten());
        }
        self.guide.clone().flatten()
    }

    async fn add_tdm_terms(&mut self, page: &Url) -> Result<(), Error> {
        let has_a_say = self.options.purpose == Some(Use::TrainAi);
        if has_a_say || self.looks_around {
            match self
                .web
                .tdm_rules(page, if has_a_say { Patience::Full } else { Patience::brief(self.web) })
                .await
            {
                Ok(rules) => rules.iter().for_each(|rules| self.terms.add_tdm_rules(rules, page)),
                Err(error) if has_a_say => self
                    .notes
                    .push(format!("whether mining rights are reserved is unknown: {error}")),
                Err(_) => {}
            }
        }
        self.terms.permit(self.options.purpose, page).map_err(Error::Refused)
    }

    async fn finish(mut self, taken: Option<Taken>) -> Result<Page, Error> {
        let final_url = self.final_url().clone();
        let own = self.own.take().map(|own| own.and_then(|reading| reading.page));
        let mut page = match taken {
            Some(taken) => {
                let (url, own) = (final_url.clone(), own.and_then(Result::ok));
                off_the_runtime(move || taken.into_page(url, own)).await
            }
            None => own.expect("the page is the last form to be tried")?,
        };
        self.add_tdm_terms(&final_url).await?;
        let is_by_known_twin =
            self.guide.is_none() && self.marks.is_none() && page.route == Route::LlmsTxt;
        let guide = if is_by_known_twin {
            self.web.known_guide(&final_url).await
        } else {
            self.guide_of(&final_url).await
        };
        if page.content.len() > MAX_COUNTED_BYTES {
            self.notes
                .push("it is over 8 MiB, so the tokens of the whole are estimated".to_owned());
        }
        self.notes.extend(self.web.disk.as_ref().and_then(|disk| disk.problem().cloned()));
        page.notes.splice(0..0, self.notes);
        (page.url, page.terms) = (self.url, self.terms);
        page.llms_txt = guide.map(|guide| guide.url.clone());
        Ok(page)
    }
}

/// A page that is missing or broken may still have a copy. One that we were kept from is not got another way.
fn may_have_another_form(error: &Error) -> bool {
    matches!(error, Error::Status { reason: "not-found" | "server-error", retry_after: None, .. })
}

/// Parsing a large page takes long enough to hold up other tasks.
pub(crate) async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
