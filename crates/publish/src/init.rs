//! `gatepost init`: a first `gatepost.toml`, from a preset or from the robots.txt that a site has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gatepost_crawlers::{Purpose, Registry, Token, agent_name};
use gatepost_robots::{AgentRules, Preference, Robots, Use};
use gatepost_text::join_some;
use serde_json::json;
use url::Url;

use crate::generate::write_atomically;
use crate::policy::{Access, Address, PathPattern};
use crate::{Policy, PublishError, robots_txt};

const PURPOSES: [(Purpose, &str, &str); 3] = [
    (Purpose::Training, "training", "collects text to train models on"),
    (Purpose::Search, "search", "indexes for an answer engine"),
    (Purpose::UserFetch, "user-fetch", "fetches a page because a user asked"),
];

#[derive(Clone, Copy, Debug, Default, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Preset {
    /// States nothing, and shows what could be.
    #[default]
    Neutral,
    Open,
    NoTraining,
    NoAi,
}

/// What the file is to say. All else is written as a comment.
#[derive(Default)]
pub struct Starter {
    purposes: [Option<Access>; 3],
    others: Option<Access>,
    closed: Vec<String>,
    open: Vec<String>,
    sitemaps: Vec<String>,
    exceptions: BTreeMap<String, Access>,
    usage: [Option<Access>; 3],
    som: Option<gatepost_robots::Som>,
    /// What a robots.txt says that a policy cannot.
    pub losses: Vec<String>,
}

impl Starter {
    pub fn of_preset(preset: Preset) -> Self {
        let (allow, block) = (Some(Access::Allow), Some(Access::Block));
        let (purposes, usage) = match preset {
            Preset::Neutral => ([None; 3], [None; 3]),
            Preset::Open => ([allow; 3], [allow; 3]),
            Preset::NoTraining => ([block, allow, allow], [block, allow, allow]),
            Preset::NoAi => ([block; 3], [block, block, allow]),
        };
        Self { purposes, usage, ..Self::default() }
    }

    pub fn of_robots(robots: &Robots, registry: &Registry) -> Self {
        let access = |rules: &AgentRules<'_>| {
            if rules.stance().access == gatepost_robots::Access::Blocked {
                Access::Block
            } else {
                Access::Allow
            }
        };
        let everyone = robots.for_agent("*");
        let others = access(&everyone);
        let tokens = BTreeSet::from_iter(
            robots.groups().flat_map(|group| group.agents()).map(|agent| agent_name(&agent)),
        );
        let named = Vec::from_iter(
            tokens
                .into_iter()
                .filter(|token| Token::try_from(token.clone()).is_ok())
                .take(gatepost_crawlers::MAX_NAMED),
        );
        // The shared rules are those of everyone, or if they are kept out, of the first who is let in.
        let readers =
            [everyone].into_iter().chain(named.iter().map(|token| robots.for_agent(token)));
        let model = readers.into_iter().find(|rules| access(rules) == Access::Allow);
        let mut starter = model.map(|rules| Self::of_group(&rules)).unwrap_or_default();
        starter.others = (others == Access::Block).then_some(others);
        starter.purposes = PURPOSES.map(|(purpose, ..)| {
            let mut crawlers = registry.iter().filter(|crawler| crawler.serves() == purpose);
            crawlers
                .all(|crawler| access(&crawler.rules(robots)) != others)
                .then_some(if others == Access::Allow { Access::Block } else { Access::Allow })
        });
        for token in
            named.iter().map(String::as_str).chain(registry.iter().map(|crawler| &*crawler.token))
        {
            let (known, found) = (registry.get(token), access(&registry.rules_for(token, robots)));
            let by_purpose = known.and_then(|it| {
                starter.purposes
                    [PURPOSES.iter().position(|(purpose, ..)| *purpose == it.serves())?]
            });
            if found != by_purpose.unwrap_or(others) {
                starter.exceptions.insert(known.map_or(token, |it| &it.token).to_owned(), found);
            }
        }
        starter.sitemaps = robots
            .sitemaps()
            .map(String::from)
            .filter(|url| Address::try_from(url.clone()).is_ok())
            .collect();
        starter.som = robots.som().filter(|som| Address::try_from(som.endpoint.clone()).is_ok());
        starter.losses = starter.compare_with(robots, registry);
        starter
    }

    fn of_group(rules: &AgentRules<'_>) -> Self {
        let paths =
            |allows: bool| {
                let patterns =
                    rules.rules().filter(|rule| rule.allows() == allows).map(|rule| rule.pattern());
                let patterns = patterns
                    .map(|it| if it.starts_with('*') { format!("/{it}") } else { it.to_owned() });
                Vec::from_iter(BTreeSet::from_iter(patterns.filter(|it| {
                    PathPattern::try_from(it.clone()).is_ok() && !(allows && it == "/")
                })))
            };
        // A closed path has no preference, so an open one is asked.
        let sample = rules
            .rules()
            .filter(|rule| rule.allows())
            .map(|rule| rule.pattern().trim_end_matches('$'));
        let usage = rules.usage(
            ["/", "/any"]
                .into_iter()
                .chain(sample)
                .find(|path| rules.is_allowed(path))
                .unwrap_or("/"),
        );
        let usage =
            [Use::TrainAi, Use::AiUse, Use::Search].map(|kind| match usage.preference(kind) {
                Preference::Unknown => None,
                Preference::Allow => Some(Access::Allow),
                Preference::Disallow => Some(Access::Block),
            });
        Self { closed: paths(false), open: paths(true), usage, ..Self::default() }
    }

    fn compare_with(&self, robots: &Robots, registry: &Registry) -> Vec<String> {
        #[derive(serde::Deserialize)]
        struct File {
            policy: Policy,
        }
        let (Ok(File { policy }), Ok(base)) =
            (toml::from_str(&self.text()), Url::parse("https://site.invalid"))
        else {
            return vec!["the policy cannot be read back, so check it by hand".to_owned()];
        };
        let differences =
            registry.diff(robots, &Robots::parse(robots_txt(&policy, registry, &base, None)));
        let agents = Vec::from_iter(differences.groups.into_iter().flat_map(|group| group.agents));
        let has_delay =
            robots.records().any(|record| record.key() == gatepost_robots::Key::CrawlDelay);
        let losses = [
            (!agents.is_empty()).then(|| {
                format!(
                    "a policy has one set of paths for all, so it differs for {}",
                    join_some(&agents, 5)
                )
            }),
            (differences.uncompared > 0).then(|| {
                "it names too many crawlers for all to be kept, so check the policy by hand"
                    .to_owned()
            }),
            has_delay.then(|| "a policy has no Crawl-delay".to_owned()),
        ];
        losses.into_iter().flatten().collect()
    }

    pub fn text(&self) -> String {
        let access = |key: &str, access: Option<Access>, example: &str| {
            line(key, access.map(|it| json!(it.to_string())), example)
        };
        let list = |key: &str, items: &[String], example: &str| {
            line(key, (!items.is_empty()).then(|| json!(items)), example)
        };
        let purposes = PURPOSES.iter().zip(self.purposes).map(|((_, key, what), stated)| {
            format!("{:25} # {what}\n", access(key, stated, r#""allow""#))
        });
        let exceptions = self.exceptions.iter().map(|(token, access)| {
            format!(
                "{} = \"{access}\"\n",
                if token.contains('.') { json!(token).to_string() } else { token.clone() }
            )
        });
        let usage = Use::ALL.iter().zip(self.usage).map(|(kind, stated)| {
            access(kind.label(), stated, r#""allow""#).replace("block", "disallow") + "\n"
        });
        format!(
            include_str!("init.toml"),
            purposes = String::from_iter(purposes),
            others = access("others", self.others, r#""allow""#),
            closed = list("closed", &self.closed, r#"["/admin/", "/*.pdf$"]"#),
            open = list("open", &self.open, r#"["/admin/help"]"#),
            sitemaps = list("sitemaps", &self.sitemaps, r#"["/sitemap.xml"]"#),
            exceptions = if self.exceptions.is_empty() {
                "# CCBot = \"block\"\n".to_owned()
            } else {
                exceptions.collect()
            },
            usage = String::from_iter(usage),
            som = self.som_section(),
        )
    }

    pub fn write(&self, path: &Path, force: bool) -> Result<(), PublishError> {
        if path.exists() && !force {
            Err(PublishError::Exists(path.to_owned()))
        } else {
            write_atomically(path, &self.text())
        }
    }

    fn som_section(&self) -> String {
        let som = self.som.as_ref();
        let format = som
            .and_then(|som| som.format.as_ref())
            .filter(|it| !matches!(it, gatepost_robots::SomFormat::Other(_)));
        let lines = [
            if som.is_some() { "[policy.som]" } else { "# [policy.som]" }.to_owned(),
            line("endpoint", som.map(|som| json!(som.endpoint)), r#""/som""#),
            line("format", format.map(|format| json!(format.name())), r#""markdown""#),
            line("scope", som.map(|som| json!(som.scope.name())), r#""main-content""#),
            line(
                "freshness",
                som.map(|som| json!(som.freshness.as_secs().min(u32::MAX.into()))),
                "3600",
            ),
            line(
                "token-budget",
                som.and_then(|som| som.token_budget)
                    .filter(|it| (1..=u32::MAX.into()).contains(it))
                    .map(|it| json!(it)),
                "8000",
            ),
        ];
        lines.join("\n")
    }
}

/// JSON's strings, numbers and lists are TOML's too.
fn line(key: &str, value: Option<serde_json::Value>, example: &str) -> String {
    match value {
        Some(value) if value.as_array().is_some_and(|items| items.len() > 3) => {
            format!("{key} = {value:#}")
        }
        Some(value) => format!("{key} = {value}"),
        None => format!("# {key} = {example}"),
    }
}
