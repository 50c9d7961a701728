//! The `[policy]` section of `gatepost.toml`: what the owner lets crawlers do. A key that is left
//! out states nothing, and adds nothing to robots.txt.

mod llms;
mod values;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use gatepost_crawlers::{Crawler, Purpose, Registry, Token};
use gatepost_page::{CssSelector, Selectors};
use gatepost_robots::{SomFormat, SomScope, TRAINING_OPT_OUT, UsageField, Use, is_usage_token};
use gatepost_site::{Folder, matches_any_spelling};
use serde::Deserialize;
use url::Url;

pub(crate) use self::llms::{LlmsSettings, TwinNames};
pub(crate) use self::values::{PathPattern, Permission, UrlReference};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SitePolicy {
    training: Option<Permission>,
    search: Option<Permission>,
    user_fetch: Option<Permission>,
    /// For every crawler that no other key covers, search engines included.
    others: Option<Permission>,
    /// Paths that robots.txt disallows.
    pub(crate) closed: Vec<PathPattern>,
    /// Paths within the closed ones that robots.txt allows.
    pub(crate) open: Vec<PathPattern>,
    pub(crate) sitemaps: Vec<UrlReference>,
    /// Whether servers answer 403 to the crawlers that are blocked.
    pub enforce: bool,
    /// Paths that `serve` gives only to a request with a verified signature.
    require_signature: Vec<PathPattern>,
    /// Permissions for single crawlers. They override the permission for a crawler's purpose.
    pub(crate) exceptions: BTreeMap<Token, Permission>,
    usage: UsagePreferences,
    pub som: Option<SomSettings>,
    pub(crate) llms: LlmsSettings,
}

/// `[policy.usage]`: what may be done with a page once it is fetched.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct UsagePreferences {
    train_ai: Option<Permission>,
    ai_use: Option<Permission>,
    search: Option<Permission>,
}

/// `[policy.som]`: the endpoint that gives agents a page as Markdown or as a Semantic Object Model.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SomSettings {
    pub endpoint: UrlReference,
    #[serde(default = "default_som_format", deserialize_with = "values::som_format")]
    pub format: SomFormat,
    #[serde(default, deserialize_with = "values::som_scope")]
    pub scope: Option<SomScope>,
    /// The greatest age of a converted page, in seconds.
    pub freshness: Option<u32>,
    pub token_budget: Option<NonZeroU32>,
    /// Elements to leave out of every twin and SOM.
    #[serde(default)]
    exclude: Vec<CssSelector>,
}

/// Markdown is the only format for which agents prefer the endpoint to a twin.
fn default_som_format() -> SomFormat {
    SomFormat::Markdown
}

impl SitePolicy {
    /// Whether the policy states any permission, closed path or usage preference.
    pub fn has_crawler_rules(&self) -> bool {
        [self.training, self.search, self.user_fetch, self.others].iter().any(Option::is_some)
            || !self.closed.is_empty()
            || !self.exceptions.is_empty()
            || self.usage_statement(UsageField::ContentUsage).is_some()
    }

    /// The selectors that apply to every twin and SOM.
    pub fn selectors(&self) -> Selectors {
        let of_som = self.som.iter().flat_map(|som| &som.exclude);
        let excluded = self.llms.exclude_selectors.iter().chain(of_som).cloned().collect();
        Selectors { content: self.llms.content_selector.clone(), excluded }
    }

    pub fn has_signature_rules(&self) -> bool {
        !self.require_signature.is_empty()
    }

    /// Whether `require-signature` covers the page at `url`, under any spelling. `folder` holds the
    /// site's files, if they are known.
    pub fn needs_signature(&self, url: &Url, folder: Option<&Folder>) -> bool {
        let patterns = self.require_signature.iter().map(|path| &path.pattern);
        self.has_signature_rules() && matches_any_spelling(patterns, url, folder)
    }

    /// Whether `closed` covers `url`. As in robots.txt, the longest pattern that matches decides,
    /// and `open` wins a tie.
    pub fn is_closed(&self, url: &Url) -> bool {
        let longest = |paths: &[PathPattern]| {
            paths.iter().filter(|it| it.matches(url)).map(|it| it.pattern.as_str().len()).max()
        };
        longest(&self.closed) > longest(&self.open)
    }

    /// The User-Agent tokens that a server is to answer with 403. Control tokens, such as
    /// Google-Extended, are left out because no request carries one.
    pub fn enforced_tokens<'a>(&'a self, registry: &'a Registry) -> Vec<&'a str> {
        if !self.enforce {
            return Vec::new();
        }
        let known = registry.iter().filter(|it| {
            it.purpose != Purpose::ControlToken
                && self.stated_permission(it, registry).unwrap_or(self.default_permission())
                    == Permission::Block
        });
        let unknown = self.unknown_tokens(registry, Permission::Block);
        let names = known.flat_map(|crawler| [&crawler.token].into_iter().chain(&crawler.aliases));
        names.map(|name| &**name).chain(unknown).collect()
    }

    /// The value of a `Content-Usage` or `Content-Signal` line, if the policy states a preference.
    pub fn usage_statement(&self, field: UsageField) -> Option<String> {
        let UsagePreferences { train_ai, ai_use, search } = self.usage;
        let [yes, no] = if field == UsageField::ContentUsage { ["y", "n"] } else { ["yes", "no"] };
        [(Use::TrainAi, train_ai), (Use::AiUse, ai_use), (Use::Search, search)]
            .into_iter()
            .filter_map(|(kind, permission)| {
                let word = if permission? == Permission::Allow { yes } else { no };
                Some(format!("{}={word}", kind.label_in(field)))
            })
            .reduce(|one, other| format!("{one}, {other}"))
    }

    /// The permission of a crawler for which the policy states none.
    pub(crate) fn default_permission(&self) -> Permission {
        self.others.unwrap_or(Permission::Allow)
    }

    /// The groups that name a use, such as the shared training opt-out, with what each says of every path.
    pub(crate) fn usage_groups(&self) -> Vec<(&str, Permission)> {
        let opts_out = [self.training, self.usage.train_ai].contains(&Some(Permission::Block));
        let stated = self.exceptions.iter().map(|(token, &permission)| (&**token, permission));
        let stated = stated.filter(|(token, _)| {
            is_usage_token(token) && !(opts_out && token.eq_ignore_ascii_case(TRAINING_OPT_OUT))
        });
        opts_out
            .then_some((TRAINING_OPT_OUT, Permission::Block))
            .into_iter()
            .chain(stated)
            .collect()
    }

    /// The permission that the policy gives a crawler by its name, its parent's name, or else its purpose.
    pub(crate) fn stated_permission(
        &self,
        crawler: &Crawler,
        registry: &Registry,
    ) -> Option<Permission> {
        let of_parent = || self.exception(registry.parent_of(crawler)?);
        self.exception(&crawler.token).or_else(of_parent).or(match crawler.serves() {
            Purpose::Training => self.training,
            Purpose::Search => self.search,
            Purpose::UserFetch => self.user_fetch,
            _ => None,
        })
    }

    /// The crawlers in `exceptions` that have `permission` and that the registry does not know.
    pub(crate) fn unknown_tokens<'a>(
        &'a self,
        registry: &'a Registry,
        permission: Permission,
    ) -> impl Iterator<Item = &'a str> {
        self.exceptions.keys().map(|token| &**token).filter(move |token| {
            registry.get(token).is_none()
                && !is_usage_token(token)
                && self.exception(token) == Some(permission)
        })
    }

    fn exception(&self, token: &str) -> Option<Permission> {
        let mut exceptions = self.exceptions.iter();
        exceptions.find(|(named, _)| named.eq_ignore_ascii_case(token)).map(|(_, &it)| it)
    }
}
