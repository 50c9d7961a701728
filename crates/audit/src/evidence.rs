//! Everything that a check has fetched or read. Rules read this and nothing else.

use std::collections::{BTreeMap, HashMap, HashSet};

use gatepost_crawlers::Registry;
use gatepost_evidence::{
    Cause, Exchange, FileKind, Headers, Probe, Reason, Verdict, resolve_links,
};
use gatepost_llms::{Link, LlmsTxt};
use gatepost_robots::{Options, Robots, Usage};
use gatepost_text::{Decoded, decode};
use url::{Origin, ParseError, Url};

use crate::audited_site::AuditedSite;
use crate::error::CheckError;
use crate::negotiation::Negotiation;
use crate::twins::TwinComparison;
use crate::url_check::{UrlCheck, UrlStatus};

pub struct Evidence<'a> {
    /// The maximum links and characters that an llms.txt may have outside `Optional`.
    pub(crate) max_links: usize,
    pub(crate) max_chars: usize,
    pub registry: &'a Registry,
    pub(crate) site: AuditedSite,
    /// It is `None` if the target is a single llms.txt.
    pub robots: Option<RobotsFile>,
    /// The llms.txt that covers the target, followed by any others of a folder.
    pub llms: Vec<LlmsFile>,
    /// The further indexes that those link to, such as `llms-api.txt`. Only their links are judged.
    pub(crate) linked_indexes: Vec<LlmsFile>,
    /// The page that the target names. It is also in `checked_urls`.
    pub page: Option<Url>,
    /// That page's file, if the target is a folder.
    pub page_path: Option<String>,
    /// The results for links, sitemaps and link relations, by URL without fragment.
    pub(crate) checked_urls: HashMap<Url, UrlCheck>,
    /// The robots.txt of the site's other origins: the other scheme, `www.` and other subdomains.
    pub sibling_robots: HashMap<Origin, RobotsFile>,
    /// The response to a request with each crawler's token, where it differs from the response to
    /// ours.
    pub crawler_probes: Vec<(String, Probe)>,
    /// The SOM endpoint's answer for the target page.
    pub som_answer: Option<Exchange>,
    pub(crate) twin_comparisons: Vec<TwinComparison>,
    pub(crate) negotiation: Negotiation,
    pub(crate) unlisted: Option<UnlistedPages>,
    /// The URLs that were not requested because they match `--ignore-url`.
    pub(crate) ignored_urls: HashSet<Url>,
    /// Says, for each step that reached a limit, how much of the site it looked at.
    pub(crate) sampled: Vec<String>,
}

/// The pages that an index should have and that none has.
pub(crate) struct UnlistedPages {
    pub missing: Vec<Url>,
    /// How many pages should be in an index, these included.
    pub expected: usize,
    /// Where they were found, as in `the folder's`.
    pub source: &'static str,
}

/// A robots.txt or llms.txt, with its response and the verdict on that response.
pub struct FetchedFile {
    pub probe: Probe,
    pub verdict: Verdict,
    /// The file's URL, or its path if the site's URL is not known.
    pub url: String,
    pub path: Option<String>,
    pub decoded: Decoded,
    line_starts: Vec<usize>,
}

impl FetchedFile {
    pub(crate) fn new(probe: Probe, site: &AuditedSite, path: Option<String>) -> Self {
        let body = probe.file.response.as_ref().filter(|response| response.is_success());
        let decoded = body.map_or(decode(b"", None), |it| decode(&it.body, it.headers.charset()));
        let after_breaks = decoded.text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = [0].into_iter().chain(after_breaks).collect();
        let url = path.clone().filter(|_| !site.has_address());
        let url = url.unwrap_or_else(|| probe.file.request.url.to_string());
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

    /// The path or URL that the user would open to fix the file.
    pub(crate) fn name(&self) -> &str {
        self.path.as_deref().unwrap_or(self.exchange().final_url().as_str())
    }

    /// The line with this number, counted from 1. It is empty if there is no such line.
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
    /// The rules that a compliant crawler follows after this response, even a failed one.
    pub policy: Robots,
}

impl RobotsFile {
    pub(crate) fn new(file: FetchedFile) -> Self {
        Self { policy: file.probe.crawl_policy(Options::new()), file }
    }

    /// It is false if the fetch failed on our side, since crawlers may then see a file that we did not.
    pub fn is_policy_known(&self) -> bool {
        !self.file.exchange().cause().is_some_and(Cause::is_on_our_side)
    }
}

/// The most memory that one file's links may take as whole URLs.
const MAX_TARGET_BYTES: usize = 32 << 20;

pub struct LlmsFile {
    pub file: FetchedFile,
    /// It is empty unless the file is present.
    pub document: LlmsTxt,
    /// Where each of the document's links leads.
    targets: Vec<Result<Url, ParseError>>,
}

impl LlmsFile {
    pub(crate) fn new(file: FetchedFile) -> Result<Self, CheckError> {
        let document = file.verdict.is_present().then(|| LlmsTxt::parse(&file.decoded.text));
        Self::with_document(file, document.unwrap_or_default())
    }

    /// A file that is read for its links, whatever the verdict on it as an llms.txt.
    pub(crate) fn linked_index(file: FetchedFile) -> Result<Self, CheckError> {
        let document = LlmsTxt::parse(&file.decoded.text);
        Self::with_document(file, document)
    }

    fn with_document(file: FetchedFile, document: LlmsTxt) -> Result<Self, CheckError> {
        let targets = resolve_links(&document, file.exchange().final_url(), MAX_TARGET_BYTES);
        if targets.len() < document.links().count() {
            return Err(CheckError::TooLongLinks(file.url));
        }
        Ok(Self { file, document, targets })
    }

    /// Points the links that name the production site at its preview.
    pub(crate) fn redirect_to_preview(&mut self, site: &AuditedSite) {
        self.targets.iter_mut().flatten().for_each(|url| *url = site.to_preview(url));
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (&Link, Result<&Url, ParseError>)> {
        let targets = self.targets.iter().map(|target| target.as_ref().map_err(|error| *error));
        self.document.links().zip(targets)
    }

    /// The links that can be requested, which excludes `mailto:` and anchors in the file itself.
    pub(crate) fn web_links(&self) -> impl Iterator<Item = (&Link, Url)> {
        self.links().filter_map(|(link, target)| {
            let url = target.ok().filter(|url| is_http(url) && !link.url.starts_with('#'))?;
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

/// A link of an llms.txt, with the result of requesting it.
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
            linked_indexes: Vec::new(),
            twin_comparisons: Vec::new(),
            negotiation: Negotiation::default(),
            unlisted: None,
            ignored_urls: HashSet::new(),
            sampled: Vec::new(),
        }
    }

    pub(crate) fn check_of(&self, url: &Url) -> Option<&UrlCheck> {
        self.checked_urls.get(&without_fragment(&self.site.to_preview(url)))
    }

    /// The checked URLs that work and end on the audited site.
    pub(crate) fn own_pages(&self) -> impl Iterator<Item = &UrlCheck> {
        self.checked_urls.values().filter(|it| it.is_working() && self.site.owns(&it.final_url))
    }

    /// The robots.txt and every llms.txt, present or not.
    pub fn files(&self) -> impl Iterator<Item = &FetchedFile> {
        self.robots.iter().map(|robots| &robots.file).chain(self.llms.iter().map(|llms| &llms.file))
    }

    /// The files that are present on a live site, with their response headers.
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

    /// Every file whose links are judged.
    pub(crate) fn indexes(&self) -> impl Iterator<Item = &LlmsFile> {
        self.present_llms().chain(&self.linked_indexes)
    }

    /// The usage preferences in the response headers of the site's pages and files, by URL.
    pub(crate) fn header_usages(&self) -> BTreeMap<Url, Usage> {
        let of_files = self.served_files().map(|(file, headers)| {
            let mut usage = Usage::default();
            usage.add_headers(headers.iter());
            (file.exchange().final_url().clone(), usage)
        });
        let of_pages = self.own_pages().map(|page| (page.final_url.clone(), page.usage.clone()));
        of_pages.chain(of_files).collect()
    }

    /// The robots.txt that governs `url`, if it is the owner's and is present.
    pub(crate) fn robots_for(&self, url: &Url) -> Option<&RobotsFile> {
        let own = self.robots.as_ref().filter(|_| self.site.owns(url));
        self.sibling_robots.get(&url.origin()).or(own).filter(|it| it.file.verdict.is_present())
    }

    /// The links of llms.txt that gave no clear answer.
    pub fn unconfirmed_links(&self) -> impl Iterator<Item = String> {
        let links = self.links().filter(|it| {
            matches!(it.check.status, UrlStatus::Unconfirmed(_) | UrlStatus::Refused(_))
        });
        links.map(|link| link.shown)
    }

    /// The links that were not requested, because of the settings or a limit.
    pub fn unchecked_links(&self) -> impl Iterator<Item = String> {
        let is_unchecked = |url: &Url| {
            self.checked_urls.get(url).is_none_or(|it| matches!(it.status, UrlStatus::NotChecked))
        };
        let urls = self.indexes().flat_map(|llms| llms.web_links()).map(|(_, url)| url);
        urls.filter(is_unchecked).map(|url| self.site.show(&url))
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = CheckedLink<'_>> {
        self.indexes().flat_map(move |llms| {
            llms.web_links().filter_map(move |(link, url)| {
                let (check, shown) = (self.checked_urls.get(&url)?, self.site.show(&url));
                Some(CheckedLink { file: &llms.file, written: link, url, shown, check })
            })
        })
    }
}
