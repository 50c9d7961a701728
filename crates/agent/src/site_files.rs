//! Finds and caches the site-wide files llms.txt and tdmrep.json. A missing file is cached too.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gatepost_evidence::{
    Content, FileKind, Probe, Request, State, guess_directory, llms_txt_urls, resolve_links,
};
use gatepost_llms::{LlmsTxt, twins};
use gatepost_net::control_request;
use gatepost_polite::{
    Cacheable, Denied, DenyReason, HeapSize, Lookup, PoliteClient, TtlCache, WaitPolicy,
};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::error::Error;
use crate::terms::TdmRules;

/// The memory limit for one file's links as absolute URLs. Later links are not searched for twins.
pub(crate) const MAX_LINK_BYTES: usize = 16 << 20;
const MAX_TDM_BYTES: usize = 512 << 10;

/// An llms.txt, as an index of the Markdown twins that it lists.
#[derive(Deserialize, Serialize)]
pub(crate) struct LlmsIndex {
    /// The file's URL after redirects.
    pub url: Url,
    pub text: String,
    redirects: Vec<Url>,
    #[serde(skip)]
    markdown_links: OnceLock<HashSet<Url>>,
}

impl LlmsIndex {
    /// The Markdown twin of `page`, if the file lists one.
    pub(crate) fn twin_of(&self, page: &Url) -> Option<Url> {
        let links = self.markdown_links.get_or_init(|| {
            let file = LlmsTxt::parse(&self.text);
            let urls = resolve_links(&file, &self.url, MAX_LINK_BYTES).into_iter().flatten();
            urls.filter(|url| url.path().ends_with(".md")).collect()
        });
        // Many sites serve a page both with and without its final slash.
        let mut other = page.clone();
        let path = page.path();
        other.set_path(&path.strip_suffix('/').map_or_else(|| format!("{path}/"), str::to_owned));
        twins(page).into_iter().chain(twins(&other)).find(|twin| links.contains(twin))
    }
}

impl HeapSize for LlmsIndex {
    fn heap_size(&self) -> usize {
        2 * self.text.len()
    }
}

impl Cacheable for LlmsIndex {
    fn redirects(&self) -> &[Url] {
        &self.redirects
    }
}

pub(crate) struct SiteFiles {
    client: Arc<PoliteClient>,
    llms: TtlCache<LlmsIndex>,
    tdm: TtlCache<TdmRules>,
}

impl SiteFiles {
    pub(crate) fn new(client: &Arc<PoliteClient>) -> Self {
        let (llms, tdm) = (TtlCache::new(Arc::clone(client)), TtlCache::new(Arc::clone(client)));
        Self { client: Arc::clone(client), llms, tdm }
    }

    /// The llms.txt that covers `page`: the `declared` one, or else that of the nearest directory
    /// that has one. If none is found, the result is that of the last URL tried, at the root.
    pub(crate) async fn find_llms_index(
        &self,
        page: &Url,
        declared: Option<&Url>,
        wait: WaitPolicy,
        max_age: Duration,
    ) -> Result<Option<Arc<LlmsIndex>>, Error> {
        let mut outcome = Ok(None);
        for url in declared.cloned().into_iter().chain(llms_txt_urls(page)) {
            outcome = self.llms_index_at(&url, wait, max_age).await;
            if let Ok(Some(_)) | Err(Error::TooSoon { .. }) = outcome {
                break;
            }
        }
        outcome
    }

    /// The file that `url` names if it ends in `.txt`, or else the llms.txt of the site or the
    /// directory that a user means by it. Many companies have one only for their documentation.
    pub(crate) async fn llms_index_of_site(
        &self,
        url: &Url,
        max_age: Duration,
    ) -> Result<Option<Arc<LlmsIndex>>, Error> {
        if url.path().ends_with(".txt") {
            return self.llms_index_at(url, WaitPolicy::Full, max_age).await;
        }
        let found =
            self.find_llms_index(&guess_directory(url), None, WaitPolicy::Full, max_age).await;
        if url.path() == "/"
            && matches!(found, Ok(None) | Err(Error::Refused(_) | Error::Unreadable { .. }))
            && let Ok(in_docs) = url.join("/docs/llms.txt")
            && let Ok(Some(index)) = self.llms_index_at(&in_docs, WaitPolicy::Full, max_age).await
        {
            return Ok(Some(index));
        }
        found
    }

    pub(crate) async fn llms_index_at(
        &self,
        url: &Url,
        wait: WaitPolicy,
        max_age: Duration,
    ) -> Result<Option<Arc<LlmsIndex>>, Error> {
        let lookup = self.llms.get_or_fetch(url, wait, max_age, self.fetch_llms_index(url, wait));
        self.found(url, lookup.await)
    }

    /// The nearest llms.txt of `page` that is in the cache.
    pub(crate) async fn cached_llms_index(&self, page: &Url) -> Option<Arc<LlmsIndex>> {
        for url in llms_txt_urls(page) {
            if let Some(index) = self.llms.get(&url, Duration::MAX).await {
                return Some(index);
            }
        }
        None
    }

    pub(crate) async fn tdm_rules(
        &self,
        page: &Url,
        wait: WaitPolicy,
    ) -> Result<Option<Arc<TdmRules>>, Error> {
        let url = page.join(TdmRules::PATH).unwrap_or_else(|_| page.clone());
        let fetch = async {
            let request =
                Request { accept: "application/json", ..Request::get(url.clone(), MAX_TDM_BYTES) };
            let exchange = self.client.try_fetch(request, wait.into()).await?;
            if exchange.is_retryable() {
                return Ok(Err("the site fails to give it".to_owned()));
            }
            Ok(Ok(exchange.success().and_then(|it| TdmRules::parse(&Content::of(it).text))))
        };
        self.found(&url, self.tdm.get_or_fetch(&url, wait, Duration::MAX, fetch).await)
    }

    async fn fetch_llms_index(
        &self,
        url: &Url,
        wait: WaitPolicy,
    ) -> Result<Lookup<LlmsIndex>, Box<Denied>> {
        let file = self.client.try_fetch(Probe::request(url.clone()), wait.into()).await?;
        let mut probe = Probe::new(FileKind::Llms, file);
        if probe.needs_control() {
            let control = control_request(&probe.file.request);
            probe.control = self.client.try_fetch(control, wait.into()).await.ok();
        }
        let (verdict, file) = (probe.verdict(), probe.file);
        Ok(match (verdict.state, file.response, file.failure) {
            (State::Present, Some(response), _) => Ok(Some(LlmsIndex {
                text: Content::of(&response).text,
                url: response.url,
                redirects: file.hops.into_iter().filter_map(|hop| hop.target).collect(),
                markdown_links: OnceLock::new(),
            })),
            (State::Absent, ..) => Ok(None),
            (_, _, Some(failure)) if failure.cause.is_on_our_side() => {
                return Err(Denied::new(url, DenyReason::Failed(failure)));
            }
            (_, _, Some(failure)) => Err(failure.detail),
            _ => Err(format!("the site does not give it ({})", verdict.reason)),
        })
    }

    fn found<T>(
        &self,
        url: &Url,
        lookup: Result<Lookup<T>, Box<Denied>>,
    ) -> Result<Option<T>, Error> {
        let lookup = lookup.map_err(|denied| Error::denied(*denied, self.client.agent()))?;
        lookup.map_err(|problem| Error::unreadable(url, problem))
    }
}
