//! Everything that a check has seen. Rules read this and nothing else.

use std::collections::{BTreeMap, HashMap};

use gatepost_crawlers::Registry;
use gatepost_evidence::{Exchange, FileKind, Headers, Probe, Reason, Verdict, resolve_links};
use gatepost_llms::{Link, LlmsTxt};
use gatepost_robots::{Options, Robots, Usage};
use gatepost_text::{Decoded, decode};
use url::{Origin, ParseError, Url};

use crate::audited_site::AuditedSite;
use crate::error::CheckError;
use crate::url_check::{UrlCheck, UrlStatus};

pub struct Evidence<'a> {
    /// The most links and characters that an llms.txt may have outside `Optional`.
    pub(crate) max_links: usize,
    pub(crate) max_chars: usize,
    pub registry: &'a Registry,
    pub(crate) site: AuditedSite,
    /// `None` if the target is a single llms.txt.
    pub robots: Option<RobotsFile>,
    /// The one that covers the target, then any others of a folder.
    pub llms: Vec<LlmsFile>,
    /// The page that the target names, which is among the checked_urls.
    pub page: Option<Url>,
    /// Its file, in a folder.
    pub page_path: Option<String>,
    /// Links, sitemaps and announced relations, by URL without fragment.
    pub(crate) checked_urls: HashMap<Url, UrlCheck>,
    /// The robots.txt of the site's other origins: the other scheme, `www.` and other subdomains.
    pub sibling_robots: HashMap<Origin, RobotsFile>,
    /// The files as served to requests that carry a crawler's token.
    pub crawler_probes: Vec<(String, Probe)>,
    /// The SOM endpoint's answer for the target page.
    pub som_answer: Option<Exchange>,
}

/// Either file, as it was answered.
pub struct FetchedFile {
    pub probe: Probe,
    pub verdict: Verdict,
    /// The URL, or else the path.
    pub url: String,
    pub path: Option<String>,
    pub decoded: Decoded,
    line_starts: Vec<usize>,
}

impl FetchedFile {
    pub(crate) fn new(probe: Probe, site: &AuditedSite, path: Option<String>) -> Self {
        let body = probe.file.response.as_ref().filter(|response| response.is_success());
        let decoded = body.map_or_else(
            || decode(b"", None),
            |response| decode(&response.body, response.headers.charset()),
        );
        let line_starts = std::iter::once(0)
            .chain(decoded.text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        let url = path
            .clone()
            .filter(|_| !site.has_address())
            .unwrap_or_else(|| probe.file.request.url.to_string());
        Self { verdict: probe.verdict(), probe, url, path, decoded, line_starts }
    }

    pub fn kind(&self) -> FileKind {
        self.probe.kind
    }

    pub fn exchange(&self) -> &Exchange {
        &self.probe.file
    }

    /// Whether the answer is a 404, or the 403 that S3 gives for a key that it does not have.
    pub fn is_missing(&self) -> bool {
        self.verdict.reason == Reason::NotFound
            || self.verdict.reason == Reason::Forbidden && self.verdict.kind == Some("s3-error")
    }

    /// How the request ended, as the rest of a sentence that starts with the file's name.
    pub fn answer(&self) -> String {
        describe_answer(self.exchange())
    }

    /// What the user would open to mend it.
    pub(crate) fn name(&self) -> &str {
        self.path.as_deref().unwrap_or(self.exchange().final_url().as_str())
    }

    /// Empty if there is no such line.
    pub(crate) fn line(&self, number: usize) -> &str {
        let start = number.checked_sub(1).and_then(|nth| self.line_starts.get(nth));
        start.and_then(|&start| self.decoded.text[start..].split('\n').next()).unwrap_or_default()
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.decoded.text.split('\n'))
    }
}

pub struct RobotsFile {
    pub file: FetchedFile,
    /// What a compliant crawler is left with.
    pub policy: Robots,
}

impl RobotsFile {
    pub(crate) fn new(file: FetchedFile) -> Self {
        Self { policy: file.probe.crawl_policy(Options::new()), file }
    }

    /// False if it was we who stopped short of the file, so that crawlers may well see it.
    pub fn is_policy_known(&self) -> bool {
        !self.file.exchange().failure.as_ref().is_some_and(|failure| failure.cause.is_on_our_side())
    }
}

/// The most memory that one file's links may take as whole URLs.
const MAX_TARGET_BYTES: usize = 32 << 20;

pub struct LlmsFile {
    pub file: FetchedFile,
    /// Empty unless the file is present.
    pub document: LlmsTxt,
    /// Where each of the document's links leads.
    targets: Vec<Result<Url, ParseError>>,
}

impl LlmsFile {
    pub(crate) fn new(file: FetchedFile) -> Result<Self, CheckError> {
        let document = if file.verdict.is_present() {
            LlmsTxt::parse(&file.decoded.text)
        } else {
            LlmsTxt::default()
        };
        let targets = resolve_links(&document, file.exchange().final_url(), MAX_TARGET_BYTES);
        if targets.len() < document.links().count() {
            return Err(CheckError::TooLongLinks(file.url));
        }
        Ok(Self { file, document, targets })
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (&Link, Result<&Url, ParseError>)> {
        self.document
            .links()
            .zip(self.targets.iter().map(|target| target.as_ref().map_err(|error| *error)))
    }

    /// What there is to request: not `mailto:` and its like, nor a place in the file itself.
    pub(crate) fn web_links(&self) -> impl Iterator<Item = (&Link, Url)> {
        self.links().filter_map(|(link, target)| {
            let url = target.ok().filter(|url| {
                matches!(url.scheme(), "http" | "https") && !link.url.starts_with('#')
            })?;
            Some((link, without_fragment(url)))
        })
    }
}

/// How a request ended, as the rest of a sentence that starts with its URL.
pub(crate) fn describe_answer(exchange: &Exchange) -> String {
    match &exchange.failure {
        Some(failure) => format!("cannot be fetched ({failure})"),
        None => format!("answers {}", exchange.status().unwrap_or_default()),
    }
}

pub(crate) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

pub(crate) fn parse_http_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(is_http)
}

pub(crate) fn without_fragment(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    url
}

/// A link of an llms.txt, with what was found at its end.
pub(crate) struct CheckedLink<'a> {
    pub file: &'a FetchedFile,
    pub written: &'a Link,
    pub url: Url,
    /// The URL as messages give it.
    pub shown: String,
    pub check: &'a UrlCheck,
}

impl<'a> Evidence<'a> {
    /// Evidence of a site of which nothing has been seen yet.
    pub(crate) fn new(
        site: AuditedSite,
        registry: &'a Registry,
        max_links: usize,
        max_chars: usize,
    ) -> Self {
        Self {
            max_links,
            max_chars,
            registry,
            site,
            robots: None,
            llms: Vec::new(),
            page: None,
            page_path: None,
            checked_urls: HashMap::new(),
            sibling_robots: HashMap::new(),
            crawler_probes: Vec::new(),
            som_answer: None,
        }
    }

    pub(crate) fn check_of(&self, url: &Url) -> Option<&UrlCheck> {
        self.checked_urls.get(&without_fragment(url))
    }

    /// The checked URLs that work and end on the audited site.
    pub(crate) fn own_pages(&self) -> impl Iterator<Item = &UrlCheck> {
        self.checked_urls.values().filter(|it| it.is_working() && self.site.owns(&it.final_url))
    }

    /// Both files, whatever their state.
    pub fn files(&self) -> impl Iterator<Item = &FetchedFile> {
        self.robots.iter().map(|robots| &robots.file).chain(self.llms.iter().map(|llms| &llms.file))
    }

    /// The files that a server really gave, with their headers.
    pub fn served_files(&self) -> impl Iterator<Item = (&FetchedFile, &Headers)> {
        let served = self.files().filter(|file| self.site.is_live && file.verdict.is_present());
        served.filter_map(|file| Some((file, &file.exchange().response.as_ref()?.headers)))
    }

    pub(crate) fn present_robots(&self) -> Option<&RobotsFile> {
        self.robots.as_ref().filter(|robots| robots.file.verdict.is_present())
    }

    pub fn present_llms(&self) -> impl Iterator<Item = &LlmsFile> {
        self.llms.iter().filter(|llms| llms.file.verdict.is_present())
    }

    /// What the headers of the owner's pages and files say of usage, by URL.
    pub(crate) fn header_usages(&self) -> BTreeMap<Url, Usage> {
        let of_files = self.served_files().map(|(file, headers)| {
            let mut usage = Usage::default();
            usage.add_headers(headers.iter());
            (file.exchange().final_url().clone(), usage)
        });
        let pages = self
            .checked_urls
            .values()
            .filter(|checked| checked.is_working() && self.site.owns(&checked.final_url));
        pages
            .map(|checked| (checked.final_url.clone(), checked.usage.clone()))
            .chain(of_files)
            .collect()
    }

    /// The robots.txt that governs `url`, if it is the owner's and is present.
    pub(crate) fn robots_for(&self, url: &Url) -> Option<&RobotsFile> {
        let own = || self.robots.as_ref().filter(|_| self.site.owns(url));
        self.sibling_robots
            .get(&url.origin())
            .or_else(own)
            .filter(|robots| robots.file.verdict.is_present())
    }

    /// The links of llms.txt that gave no clear answer.
    pub fn unconfirmed_links(&self) -> impl Iterator<Item = String> {
        let links = self.links().filter(|it| matches!(it.check.status, UrlStatus::Unconfirmed(_)));
        links.map(|link| link.shown)
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = CheckedLink<'_>> {
        self.llms.iter().flat_map(move |llms| {
            llms.web_links().filter_map(move |(link, url)| {
                let (check, shown) = (self.checked_urls.get(&url)?, self.site.show(&url));
                Some(CheckedLink { file: &llms.file, written: link, url, shown, check })
            })
        })
    }
}
