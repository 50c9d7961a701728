//! The `[policy]` section of `gatepost.toml`. What it leaves out is not stated.

mod values;

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use gatepost_crawlers::{Crawler, Purpose, Registry, Token};
use gatepost_page::CssSelector;
use gatepost_robots::{UsageField, Use};
use serde::Deserialize;
use url::Url;

pub(crate) use self::values::{Access, Address, Line, PathPattern, SomFormatName, SomScopeName};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    pub(crate) training: Option<Access>,
    pub(crate) search: Option<Access>,
    pub(crate) user_fetch: Option<Access>,
    /// Every crawler that nothing else here speaks of, search engines among them.
    pub(crate) others: Option<Access>,
    pub(crate) closed: Vec<PathPattern>,
    /// Within the closed ones.
    pub(crate) open: Vec<PathPattern>,
    pub(crate) sitemaps: Vec<Address>,
    /// Whether servers refuse the crawlers that are blocked.
    pub enforce: bool,
    pub(crate) require_signature: Vec<PathPattern>,
    pub(crate) exceptions: BTreeMap<Token, Access>,
    pub(crate) usage: Usage,
    pub(crate) som: Option<Som>,
    pub(crate) llms: Llms,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Usage {
    train_ai: Option<Access>,
    ai_use: Option<Access>,
    search: Option<Access>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Som {
    pub endpoint: Address,
    #[serde(default)]
    pub format: SomFormatName,
    pub scope: Option<SomScopeName>,
    /// In seconds.
    pub freshness: Option<u32>,
    pub token_budget: Option<NonZeroU32>,
    /// Left out of every twin and SOM.
    #[serde(default)]
    pub exclude: Vec<CssSelector>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Llms {
    pub title: Option<Line>,
    pub summary: Option<Line>,
    pub sections: Vec<Section>,
    pub optional: Vec<PathPattern>,
    /// Outside Optional.
    pub max_links: Option<NonZeroUsize>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section {
    pub name: Line,
    pub paths: Vec<PathPattern>,
}

impl Policy {
    pub(crate) fn speaks_to_crawlers(&self) -> bool {
        let has_access =
            [self.training, self.search, self.user_fetch, self.others].iter().any(Option::is_some);
        has_access || self.closed.len() + self.exceptions.len() + self.usage.stated().len() > 0
    }

    pub(crate) fn excluded(&self) -> &[CssSelector] {
        self.som.as_ref().map_or(&[], |som| &som.exclude)
    }

    /// A page is the same with a query, or under its folder's name.
    pub(crate) fn needs_signature(&self, url: &Url) -> bool {
        let path = url.path();
        let folder = path.strip_suffix("index.html").filter(|rest| rest.ends_with('/'));
        let forms = [Some(url.as_str()), Some(path), folder].into_iter().flatten();
        self.require_signature.iter().any(|pattern| forms.clone().any(|form| pattern.matches(form)))
    }

    /// As in robots.txt, the longest pattern decides, and of equals the open one.
    pub(crate) fn closes(&self, url: &Url) -> bool {
        let longest = |patterns: &[PathPattern]| {
            patterns.iter().filter(|it| it.matches(url)).map(|it| it.len()).max()
        };
        longest(&self.closed) > longest(&self.open)
    }

    pub(crate) fn for_others(&self) -> Access {
        self.others.unwrap_or(Access::Allow)
    }

    /// Those that a server is to refuse. A control token is in no request.
    pub(crate) fn refused_tokens<'a>(&'a self, registry: &'a Registry) -> Vec<&'a str> {
        let known = registry.iter().filter(|it| {
            it.purpose != Purpose::ControlToken
                && self.stated_for(it).unwrap_or(self.for_others()) == Access::Block
        });
        let strangers = self
            .exceptions
            .iter()
            .filter(|(token, access)| **access == Access::Block && registry.get(token).is_none());
        known
            .map(|crawler| &crawler.token)
            .chain(strangers.map(|(token, _)| token))
            .filter(|_| self.enforce)
            .map(|token| &**token)
            .collect()
    }

    pub(crate) fn exception_for(&self, token: &str) -> Option<Access> {
        self.exceptions
            .iter()
            .find(|(named, _)| named.eq_ignore_ascii_case(token))
            .map(|(_, &access)| access)
    }

    /// `None` if it is left to the rules for everyone.
    pub(crate) fn stated_for(&self, crawler: &Crawler) -> Option<Access> {
        self.exception_for(&crawler.token).or(match crawler.serves() {
            Purpose::Training => self.training,
            Purpose::Search => self.search,
            Purpose::UserFetch => self.user_fetch,
            _ => None,
        })
    }
}

impl Usage {
    /// The value of a record or a header.
    pub(crate) fn statement(&self, field: UsageField) -> Option<String> {
        let words = if field == UsageField::ContentUsage { ["y", "n"] } else { ["yes", "no"] };
        let pairs = self
            .stated()
            .into_iter()
            .map(|(kind, access)| format!("{}={}", kind.label_in(field), words[access as usize]));
        pairs.reduce(|one, other| format!("{one}, {other}"))
    }

    pub(crate) fn stated(&self) -> Vec<(Use, Access)> {
        let all =
            [(Use::TrainAi, self.train_ai), (Use::AiUse, self.ai_use), (Use::Search, self.search)];
        all.into_iter().filter_map(|(kind, access)| Some((kind, access?))).collect()
    }
}
