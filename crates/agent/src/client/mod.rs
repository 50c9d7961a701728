//! The client, which is the crate's entry point.

mod builder;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use gatepost_net::Settings;
use url::Url;

pub use self::builder::ClientBuilder;
use crate::error::Error;
use crate::fetch::{Fetcher, SiteFileLookup};
use crate::options::{FetchOptions, Form};
use crate::page::Page;
use crate::refusal::Refusal;
use crate::terms::Terms;

/// A caller who asks for the llms.txt itself gets no cached copy that is older than this.
pub(crate) const LLMS_TXT_MAX_AGE: Duration = Duration::from_secs(60);

/// A polite client. Clones share its caches and its rate limit for each site.
///
/// A URL may be a bare domain, which means `https://`.
#[derive(Clone)]
pub struct Client {
    pub(crate) fetcher: Arc<Fetcher>,
    #[cfg(feature = "search")]
    pub(crate) last_corpus: Arc<crate::passages::CorpusCache>,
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
        let mut page = self.fetcher.page(address, options.clone(), SiteFileLookup::Always).await?;
        if options.form == Form::Markdown {
            page.notes.extend(page.note_on_fragment(url));
        }
        Ok(page)
    }

    /// Asks what the site permits for `url`, without requesting that URL.
    pub async fn permission(&self, url: &str) -> Result<Permission, Error> {
        let (url, fetcher) = (web_address(url)?, &self.fetcher);
        let robots = fetcher.rules(&url).await?.robots;
        let refusal = match fetcher.permit(&url).await {
            Ok(_) => None,
            Err(Error::Refused(refusal)) => Some(*refusal),
            Err(error) => return Err(error),
        };
        let (terms, tdm_error) = fetcher.site_terms(&url).await?;
        let note = tdm_error.map(|error| format!("tdmrep.json was not read: {error}"));
        let crawl_delay = robots.for_agent(self.agent()).crawl_delay().filter(|it| !it.is_zero());
        Ok(Permission { refusal, terms, crawl_delay, notes: Vec::from_iter(note) })
    }

    /// Fetches the file that `url` names, if it ends in `.txt`, or else the llms.txt that covers it.
    /// For a bare domain that has none at its root, that may be `/docs/llms.txt`.
    pub async fn llms_txt(&self, url: &str) -> Result<Option<LlmsFile>, Error> {
        let index = self
            .fetcher
            .site_files
            .llms_index_of_site(&web_address(url)?, LLMS_TXT_MAX_AGE)
            .await?;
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
