//! The client, which is the crate's entry point.

mod builder;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::guess_directory;
use gatepost_net::Settings;
use gatepost_polite::WaitPolicy;
use url::Url;

pub use self::builder::ClientBuilder;
use crate::error::Error;
use crate::fetch::{Fetcher, PageFetch, SiteFileLookup};
use crate::options::{FetchOptions, Form};
use crate::page::Page;
use crate::refusal::Refusal;
use crate::terms::Terms;

/// A caller who asks for the llms.txt itself gets no cached copy that is older than this.
const LLMS_TXT_MAX_AGE: Duration = Duration::from_secs(60);

/// A polite client. Clones share its caches and its rate limit for each site.
///
/// A URL may be a bare domain, which means `https://`.
#[derive(Clone)]
pub struct Client {
    pub(crate) fetcher: Arc<Fetcher>,
}

/// What a site permits for one URL, as far as its robots.txt and tdmrep.json tell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Permission {
    /// Why the URL may not be fetched, or `None` if it may.
    pub refusal: Option<Refusal>,
    /// What the site says about using the page. The page's own headers may add to this.
    pub terms: Terms,
    /// The pause that robots.txt asks for between two requests.
    pub crawl_delay: Option<Duration>,
    /// Notes on the files that could not be read.
    pub notes: Vec<String>,
}

/// An llms.txt as it was served. [`LlmsTxt::parse`](crate::LlmsTxt::parse) reads it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LlmsFile {
    /// The file's URL after redirects.
    pub url: Url,
    /// The file's content, decoded.
    pub text: String,
}

impl Client {
    /// Starts to build a client, with the default settings.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::on(Settings::default())
    }

    /// The product token that the client obeys robots.txt as.
    pub fn agent(&self) -> &str {
        self.fetcher.agent()
    }

    /// Fetches a page as Markdown, if the site allows it.
    pub async fn fetch(&self, url: &str) -> Result<Page, Error> {
        self.fetch_with(url, &FetchOptions::default()).await
    }

    /// Like [`Self::fetch`], for a stated purpose or in another form.
    pub async fn fetch_with(&self, url: &str, options: &FetchOptions) -> Result<Page, Error> {
        let address = web_address(url)?;
        let fetch = PageFetch::new(&self.fetcher, address, options.clone(), SiteFileLookup::Always);
        let mut page = Box::pin(fetch.run()).await?;
        if options.form == Form::Markdown {
            page.notes.extend(page.note_on_fragment(url));
        }
        Ok(page)
    }

    /// Asks what the site permits for `url`, without requesting that URL.
    pub async fn permission(&self, url: &str) -> Result<Permission, Error> {
        let (url, fetcher) = (web_address(url)?, &self.fetcher);
        let (robots, mut terms) = (fetcher.rules(&url).await?.robots, Terms::default());
        let refusal = match fetcher.permit(&url).await {
            Ok(_) => None,
            Err(Error::Refused(refusal)) => Some(*refusal),
            Err(error) => return Err(error),
        };
        let tdm_rules = fetcher.site_files.tdm_rules(&url, fetcher.brief_wait()).await;
        let rules = robots.for_agent(self.agent());
        terms.add_robots(&rules, &url);
        tdm_rules.iter().flatten().for_each(|rules| terms.add_tdm_rules(rules, &url));
        let note = tdm_rules.err().map(|error| format!("tdmrep.json was not read: {error}"));
        let crawl_delay = rules.crawl_delay().filter(|delay| !delay.is_zero());
        Ok(Permission { refusal, terms, crawl_delay, notes: Vec::from_iter(note) })
    }

    /// Fetches the file that `url` names, if it ends in `.txt`, or else the llms.txt that covers it.
    pub async fn llms_txt(&self, url: &str) -> Result<Option<LlmsFile>, Error> {
        let (url, files, wait) = (web_address(url)?, &self.fetcher.site_files, WaitPolicy::Full);
        let index = if url.path().ends_with(".txt") {
            files.llms_index_at(&url, wait, LLMS_TXT_MAX_AGE).await?
        } else {
            files.find_llms_index(&guess_directory(&url), None, wait, LLMS_TXT_MAX_AGE).await?
        };
        Ok(index.map(|index| LlmsFile { url: index.url.clone(), text: index.text.clone() }))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("agent", &self.agent()).finish_non_exhaustive()
    }
}

pub(crate) fn web_address(text: &str) -> Result<Url, Error> {
    gatepost_evidence::web_address(text).map_err(|error| Error::Invalid(error.to_string()))
}
