//! What a site says about the use of a page. These are preferences: nothing enforces them.

mod signals;
mod tdm;

use std::fmt;

use gatepost_evidence::{Headers, RobotsTag};
use gatepost_robots::{AgentRules, Usage, Use};
use url::Url;

pub(crate) use self::signals::{PageSignals, terms_headers};
pub(crate) use self::tdm::TdmRules;

const MAX_LICENSES: usize = 16;

/// What a site says about the use of a page. It displays as one line, which is empty if it says nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Terms {
    /// The preferences of `Content-Usage`, `Content-Signal` and the training opt-out, from robots.txt
    /// and from headers.
    pub usage: Usage,
    /// Whether TDMRep reserves the rights of text and data mining.
    pub tdm_reservation: Option<bool>,
    /// The URL of the terms on which those rights can be had.
    pub tdm_policy: Option<Url>,
    /// Whether `X-Robots-Tag` or a robots meta element says `noai`, to every agent or to ours.
    pub noai: bool,
    /// Whether either says `noimageai`.
    pub noimageai: bool,
    /// Whether either says `noindex` or `none`.
    pub noindex: bool,
    /// Whether either says `ai-training:disallow`, a rule that Bing defines.
    pub no_ai_training: bool,
    /// Whether either says `ai-grounding:disallow` or `ai-grounding:disallowextended`, which Bing defines.
    pub no_ai_grounding: bool,
    /// RSL licences that robots.txt or the page links to. They are not fetched.
    pub licenses: Vec<Url>,
    /// Whether the page says `nofollow` or `none`, which only a crawl needs to know.
    pub(crate) nofollow: bool,
}

impl Terms {
    pub(crate) fn add_robots(&mut self, rules: &AgentRules<'_>, url: &Url) {
        self.usage.merge(rules.usage(url.as_str()));
        self.add_licenses(rules.licenses().iter().filter_map(|license| url.join(license).ok()));
    }

    fn add_headers(&mut self, headers: &Headers, url: &Url, token: &str) {
        let mut usage = Usage::default();
        usage.add_headers(headers.iter());
        self.usage.merge(usage);
        self.set_tdm(headers.get("tdm-reservation"), headers.get("tdm-policy"), url);
        headers.all("x-robots-tag").for_each(|rules| self.add_robots_tag(rules, token));
    }

    /// Sites mark alternates `noindex` so that they do not compete with the page in search, so an
    /// alternate's `noindex` and `nofollow` are ignored. An alternate may add a TDM reservation, but cannot lift
    /// the page's.
    pub(crate) fn add_headers_of_alternate(&mut self, headers: &Headers, url: &Url, token: &str) {
        let Self { noindex, nofollow, tdm_reservation, .. } = *self;
        self.add_headers(headers, url, token);
        (self.noindex, self.nofollow) = (noindex, nofollow);
        self.tdm_reservation = self.tdm_reservation.max(tdm_reservation);
    }

    pub(crate) fn add_signals(&mut self, signals: &PageSignals, url: &Url, token: &str) {
        self.add_headers(&signals.headers.iter().cloned().collect(), url, token);
        self.add_licenses(signals.licenses.iter().cloned());
    }

    /// tdmrep.json only fills in what the page's own headers and meta elements leave unsaid.
    pub(crate) fn add_tdm_rules(&mut self, rules: &TdmRules, url: &Url) {
        if let Some(rule) = rules.first_for(url) {
            self.tdm_reservation.get_or_insert(rule.is_reserved);
            self.tdm_policy =
                self.tdm_policy.take().or_else(|| url.join(rule.policy.as_ref()?).ok());
        }
        self.tdm_policy.take_if(|_| self.tdm_reservation == Some(false));
    }

    /// A later value overrides an earlier one. A missing value leaves the earlier one in place.
    fn set_tdm(&mut self, reservation: Option<&str>, policy: Option<&str>, base: &Url) {
        let reservation = reservation.filter(|value| ["0", "1"].contains(value));
        self.tdm_reservation = reservation.map(|value| value == "1").or(self.tdm_reservation);
        self.tdm_policy =
            policy.and_then(|policy| base.join(policy).ok()).or(self.tdm_policy.take());
    }

    fn add_robots_tag(&mut self, rules: &str, token: &str) {
        let tag = RobotsTag::parse(rules, token);
        self.noai |= tag.noai;
        self.noimageai |= tag.noimageai;
        self.noindex |= tag.noindex;
        self.nofollow |= tag.nofollow;
        self.no_ai_training |= tag.no_ai_training;
        self.no_ai_grounding |= tag.no_ai_grounding;
    }

    fn add_licenses(&mut self, licenses: impl Iterator<Item = Url>) {
        for license in licenses {
            if self.licenses.len() < MAX_LICENSES && !self.licenses.contains(&license) {
                self.licenses.push(license);
            }
        }
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stated = Use::ALL.iter().filter(|&&kind| self.usage.source(kind).is_some());
        let preferences = stated.map(|&kind| format!("{kind}: {}", self.usage.preference(kind)));
        let flags = [
            (self.tdm_reservation == Some(true), "text and data mining reserved"),
            (self.noai, "noai"),
            (self.noimageai, "noimageai"),
            (self.noindex, "noindex"),
            (self.no_ai_training, "ai-training:disallow"),
            (self.no_ai_grounding, "ai-grounding:disallow"),
        ];
        let flags =
            flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name.to_owned());
        let policy = self.tdm_policy.iter().map(|url| format!("mining policy {url}"));
        let licenses = self.licenses.iter().map(|url| format!("licence {url}"));
        f.write_str(
            &Vec::from_iter(preferences.chain(flags).chain(policy).chain(licenses)).join(", "),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_robots_tag_counts_if_it_is_for_every_agent_or_for_ours() {
        for (tag, expected) in [
            ("NoAI, max-image-preview: none", "noai"),
            ("otherbot: noindex, noai", ""),
            ("ai-training:disallow, noindex", "noindex, ai-training:disallow"),
            ("noai AI-Grounding : DisallowExtended", "noai, ai-grounding:disallow"),
            ("FooBot: ai-training: disallow, ai-grounding:allow", "ai-training:disallow"),
            ("Bingbot: ai-training:disallow, ai-grounding:disallow, noindex", ""),
            ("otherbot: noai, FooBot: none", "noindex"),
            ("unavailable_after: Friday, 25-Jun-27 15:00:00 GMT, noimageai", "noimageai"),
        ] {
            let mut terms = Terms::default();
            terms.add_robots_tag(tag, "foobot");
            assert_eq!(terms.to_string(), expected);
        }
    }
}
