//! The client, and the questions that it answers.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::as_directory;
use gatepost_net::Settings;
use url::Url;

use crate::fetch::Fetch;
use crate::site::{Patience, Web};
use crate::{ClientBuilder, Error, FetchOptions, Form, Page, Refusal, Terms};

/// Whoever asks for the llms.txt itself gets no older copy.
const LLMS_TXT_MAX_AGE: Duration = Duration::from_secs(60);

/// A polite client. Clones share its caches and each site's pace.
///
/// A URL may be a bare domain, which means `https://`.
#[derive(Clone)]
pub struct Client(pub(crate) Arc<Web>);

/// What a site permits for one URL, as far as its robots.txt and tdmrep.json tell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Permission {
    /// `None` if it may be fetched.
    pub refusal: Option<Refusal>,
    /// The page's own headers may add to these.
    pub terms: Terms,
    /// Between two requests.
    pub crawl_delay: Option<Duration>,
    /// What could not be learnt.
    pub notes: Vec<String>,
}

/// An llms.txt as it was served. [`LlmsTxt::parse`](crate::LlmsTxt::parse) reads it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LlmsFile {
    /// After redirects.
    pub url: Url,
    /// Decoded.
    pub text: String,
}

impl Client {
    /// With the default settings.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::on(Settings::default())
    }

    pub(crate) fn on(web: Web) -> Self {
        Self(Arc::new(web))
    }

    /// The product token that it obeys robots.txt as.
    pub fn agent(&self) -> &str {
        &self.0.token
    }

    /// The page as Markdown, if the site allows it.
    pub async fn fetch(&self, url: &str) -> Result<Page, Error> {
        self.fetch_with(url, &FetchOptions::default()).await
    }

    /// The same for a stated purpose, or in another form.
    pub async fn fetch_with(&self, url: &str, options: &FetchOptions) -> Result<Page, Error> {
        let mut page =
            Box::pin(Fetch::new(&self.0, web_address(url)?, options.clone(), true).run()).await?;
        if options.form == Form::Markdown {
            page.notes.extend(page.note_on_fragment(url));
        }
        Ok(page)
    }

    /// It does not request `url`.
    pub async fn permission(&self, url: &str) -> Result<Permission, Error> {
        let (url, web) = (web_address(url)?, &self.0);
        let (rules, mut terms) = (web.rules(&url, Patience::Full).await?, Terms::default());
        terms.add_robots(&rules.robots.for_agent(&web.token), &url);
        let tdm_rules = web.tdm_rules(&url, Patience::brief(web)).await;
        tdm_rules.iter().flatten().for_each(|rules| terms.add_tdm_rules(rules, &url));
        Ok(Permission {
            notes: Vec::from_iter(
                tdm_rules.err().map(|error| format!("tdmrep.json was not read: {error}")),
            ),
            refusal: rules.permit(&web.token, &url).err().map(|refusal| *refusal),
            terms,
            crawl_delay: Some(rules.delay(&web.token)).filter(|delay| !delay.is_zero()),
        })
    }

    /// The file that `url` names, if it ends in `.txt`, or else the llms.txt that covers it.
    pub async fn llms_txt(&self, url: &str) -> Result<Option<LlmsFile>, Error> {
        let url = web_address(url)?;
        let guide = if url.path().ends_with(".txt") {
            self.0.guide_at(&url, Patience::Full, LLMS_TXT_MAX_AGE).await?
        } else {
            self.0.find_guide(&as_directory(&url), None, Patience::Full, LLMS_TXT_MAX_AGE).await?
        };
        Ok(guide.map(|guide| LlmsFile { url: guide.url.clone(), text: guide.text.clone() }))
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
