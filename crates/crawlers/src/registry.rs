//! The built-in list of crawlers, with any that the user adds.

use gatepost_files::{Input, SettingsError, Version, read_settings};
use gatepost_robots::{AgentRules, Robots};
use serde::{Deserialize, Serialize};

use crate::Crawler;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Registry {
    crawlers: Vec<Crawler>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RegistryFile {
    #[serde(default, rename = "version")]
    _version: Version,
    #[serde(default)]
    crawler: Vec<Crawler>,
}

impl Registry {
    pub fn builtin() -> Self {
        let file: RegistryFile = toml::from_str(include_str!("../crawlers.toml"))
            .expect("the built-in registry is tested");
        Self { crawlers: file.crawler }
    }

    /// Adds the crawlers of a user's file. One with a known token replaces the built-in entry.
    pub fn extend_from(&mut self, input: &Input) -> Result<(), SettingsError> {
        for crawler in read_settings::<RegistryFile>(input)?.crawler {
            let is_same = |known: &&mut Crawler| known.token.eq_ignore_ascii_case(&crawler.token);
            match self.crawlers.iter_mut().find(is_same) {
                Some(known) => *known = crawler,
                None => self.crawlers.push(crawler),
            }
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Crawler> + Clone {
        self.crawlers.iter()
    }

    pub fn major(&self) -> impl Iterator<Item = &Crawler> + Clone {
        self.iter().filter(|crawler| crawler.major)
    }

    /// The crawler with this token, in any case.
    pub fn get(&self, token: &str) -> Option<&Crawler> {
        self.iter().find(|crawler| crawler.token.eq_ignore_ascii_case(token))
    }

    /// Finds a major crawler whose token is one typo away, as from `GTPBot` or `Claude-Bot`.
    pub fn near_miss(&self, value: &str) -> Option<&str> {
        let written = Some(value.to_lowercase())
            .filter(|written| (6..40).contains(&written.len()) && self.get(written).is_none())?;
        // The first letter must match, since `Ringbot` is another crawler and no typo for `bingbot`.
        let is_near = |token: &&str| {
            token.as_bytes()[0].eq_ignore_ascii_case(&written.as_bytes()[0])
                && strsim::damerau_levenshtein(&token.to_lowercase(), &written) == 1
        };
        self.major().map(|crawler| &*crawler.token).find(is_near)
    }

    /// The token whose permission `crawler` shares, since it is a branch of that crawler, as
    /// Googlebot-Image is of Googlebot. Applebot obeys Googlebot's group too, but is no branch of it.
    pub fn parent_of<'c>(&self, crawler: &'c Crawler) -> Option<&'c str> {
        crawler.fallback.as_deref().filter(|token| {
            self.get(token)
                .is_none_or(|it| it.operator == crawler.operator && it.serves() == crawler.serves())
        })
    }

    /// The groups that `token` obeys, by way of its fallback if it has one.
    pub fn rules_for<'r>(&self, token: &str, robots: &'r Robots) -> AgentRules<'r> {
        self.get(token).map_or_else(|| robots.for_agent(token), |crawler| crawler.rules(robots))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Purpose;

    fn extended(toml: &str) -> Result<Registry, SettingsError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, toml).unwrap();
        let mut registry = Registry::builtin();
        registry.extend_from(&Input::named(&file)).map(|()| registry)
    }

    #[test]
    fn the_builtin_registry_is_consistent() {
        let registry = Registry::builtin();
        for crawler in registry.iter() {
            assert_eq!(registry.get(&crawler.token), Some(crawler), "listed twice");
            assert!(crawler.successor.iter().all(|token| registry.get(token).is_some()));
            assert!(crawler.aliases.iter().all(|alias| registry.get(alias).is_none()));
            assert_eq!(crawler.controls.is_some(), crawler.purpose == Purpose::ControlToken);
        }
    }

    #[test]
    fn a_crawler_obeys_its_own_group_then_its_fallbacks_and_then_the_default() {
        let registry = Registry::builtin();
        for (token, fallback) in [
            ("applebot", "Googlebot"),
            ("Googlebot-Image", "Googlebot"),
            ("Googlebot-News", "Googlebot"),
            ("Googlebot-Video", "Googlebot"),
            ("Google-CloudVertexBot", "Googlebot"),
            ("GoogleOther-Image", "GoogleOther"),
            ("GoogleOther-Video", "GoogleOther"),
            ("ImagesiftBot", "Googlebot"),
            ("Kagibot", "Googlebot"),
            ("YandexBot", "Yandex"),
            ("bingbot", "msnbot"),
        ] {
            let mut text = String::new();
            for (line, agent) in [(2, "*"), (4, fallback), (6, token)] {
                text += &format!("User-agent: {agent}\nDisallow: /\n");
                let robots = Robots::parse(&text);
                assert_eq!(
                    registry.rules_for(token, &robots).decide("/a").line(),
                    Some(line),
                    "{token}"
                );
            }
        }
        let robots = Robots::parse("User-agent: Googlebot\nUser-agent: Yandex\nDisallow: /");
        for token in ["Applebot-Extended", "Google-Extended", "GoogleOther", "YandexAdditional"] {
            assert!(registry.rules_for(token, &robots).is_allowed("/a"), "{token}");
        }
    }

    #[test]
    fn a_users_file_adds_and_replaces() {
        let entry = |token: &str| {
            format!(
                "[[crawler]]\r\ntoken = '{token}'\r\noperator = 'Acme'\r\npurpose = 'search'\r\n"
            )
        };
        let registry =
            extended(&format!("\u{feff}{}{}", entry("AcmeBot"), entry("gptbot"))).unwrap();
        assert_eq!(registry.iter().count(), Registry::builtin().iter().count() + 1);
        assert_eq!(registry.get("GPTBot").unwrap().operator, "Acme");
    }

    #[test]
    fn a_mistake_is_reported_at_its_line() {
        let error = |toml| extended(toml).unwrap_err().to_string();
        assert!(
            error("[[crawler]]\ntoken = 'A/1'").contains("line 2: \"A/1\" is not a product token")
        );
        assert!(
            error("[[crawler]]\ntoken = 'A'\npurpose = 'fun'")
                .contains("line 3: unknown variant `fun`")
        );
        assert!(error("version = 2").contains("upgrade"));
    }
}
