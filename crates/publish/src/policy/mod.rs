//! The `[policy]` section of `gatepost.toml`. What it leaves out is not stated.

mod values;

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use gatepost_crawlers::{Crawler, Purpose, Token};
use gatepost_robots::Use;
use serde::Deserialize;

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

    pub(crate) fn for_others(&self) -> Access {
        self.others.unwrap_or(Access::Allow)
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
    pub(crate) fn stated(&self) -> Vec<(Use, Access)> {
        let all =
            [(Use::TrainAi, self.train_ai), (Use::AiUse, self.ai_use), (Use::Search, self.search)];
        all.into_iter().filter_map(|(kind, access)| Some((kind, access?))).collect()
    }
}
