//! The client, and the questions that it answers.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use gatepost_net::Settings;
use gatepost_text::shorten;
use url::Url;

use crate::fetch::Fetch;
use crate::site::{Patience, Web};
use crate::{ClientBuilder, Error, FetchOptions, Page, Refusal, Terms};

const MAX_URL_BYTES: usize = 8192;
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
        Box::pin(Fetch::new(&self.0, web_address(url)?, *options, true).run()).await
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
        let mut url = web_address(url)?;
        let guide = if url.path().ends_with(".txt") {
            self.0.guide_at(&url, Patience::Full, LLMS_TXT_MAX_AGE).await?
        } else {
            // Whoever says `/docs` means the directory too.
            if url
                .path()
                .rsplit('/')
                .next()
                .is_some_and(|name| !name.is_empty() && !name.contains('.'))
            {
                url.set_path(&format!("{}/", url.path()));
            }
            self.0.find_guide(&url, None, Patience::Full, LLMS_TXT_MAX_AGE).await?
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
    let text = text.trim();
    let invalid = |problem: &str| Error::Invalid(format!("{:?} {problem}", shorten(text, 100)));
    if text.len() > MAX_URL_BYTES {
        return Err(invalid("is longer than the limit of 8 KiB for a URL"));
    }
    // `host:8080/a` would parse as a scheme.
    let has_scheme = text
        .split(['/', '?'])
        .next()
        .and_then(|start| start.split_once(':'))
        .is_some_and(|(host, port)| port.parse::<u16>().is_err() && !host.starts_with('['));
    let url = Url::parse(&if has_scheme { text.to_owned() } else { format!("https://{text}") });
    let is_path = text.starts_with(['/', '.', '~']) || !has_scheme && !text.contains(['.', ':']);
    let mut url = url
        .ok()
        .filter(|_| !is_path)
        .ok_or_else(|| invalid("is no URL; give one like https://example.com/page"))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(invalid("cannot be fetched: only http:// and https:// URLs can"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::Invalid(
            "a URL with a user name or password is not supported; remove them".to_owned(),
        ));
    }
    url.set_fragment(None);
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_domain_means_https_and_nothing_else_is_fetched() {
        let address = |text| web_address(text).map(String::from).ok();
        assert_eq!(
            address(" a.test:8443/b?to=http://c#d").unwrap(),
            "https://a.test:8443/b?to=http://c"
        );
        assert_eq!(address("HTTP://A.test").unwrap(), "http://a.test/");
        for text in [
            "",
            "page",
            "./a.html",
            "/etc/hosts",
            "file:///a",
            "data:text/html,a",
            "ftp://a.test",
            "https://u:p@a.test",
        ] {
            assert_eq!(address(text), None, "{text}");
        }
    }
}
