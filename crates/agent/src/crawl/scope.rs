//! Decides, without a request, whether a crawl may read a URL.

use gatepost_polite::Rules;
use gatepost_robots::{Pattern, Use};
use url::{Position, Url};

use super::options::CrawlOptions;
use super::summary::{Skip, SkipReason};
use crate::discovery::{SiteFile, SiteRoot, check_page_and_twin, is_asset, spellings};

pub(super) struct Scope {
    pub root: SiteRoot,
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
    rules: Rules,
    agent: String,
    pub purpose: Option<Use>,
}

impl Scope {
    pub(super) fn new(root: SiteRoot, rules: Rules, agent: &str, options: &CrawlOptions) -> Self {
        let [include, exclude] = [&options.include, &options.exclude]
            .map(|it| it.iter().map(|it| pattern(it)).collect());
        Self { root, include, exclude, rules, agent: agent.to_owned(), purpose: options.purpose }
    }

    /// A twin is included and excluded with its page.
    pub(super) fn check(&self, url: &Url) -> Result<(), Skip> {
        let matches = |patterns: &[Pattern]| {
            patterns
                .iter()
                .any(|pattern| spellings(url).iter().any(|it| pattern.matches(it.as_str())))
        };
        if !self.root.contains(url) {
            Err(SkipReason::Outside.into())
        } else if is_asset(url) || SiteFile::of(url).is_some() {
            Err(SkipReason::NotText.into())
        } else if matches(&self.exclude) || !self.include.is_empty() && !matches(&self.include) {
            Err(SkipReason::Excluded.into())
        } else {
            check_page_and_twin(&self.rules, &self.agent, url, self.purpose)
                .map_err(|it| Skip::of_error(&it))
        }
    }
}

/// Users type a path, a whole URL, or just a word.
fn pattern(text: &str) -> Pattern {
    let text = text.trim();
    match Url::parse(text).ok().filter(Url::has_host) {
        Some(url) => Pattern::new(&url[Position::BeforePath..Position::AfterQuery]),
        None if text.starts_with(['/', '*']) => Pattern::new(text),
        None => Pattern::new(&format!("*{text}")),
    }
}
