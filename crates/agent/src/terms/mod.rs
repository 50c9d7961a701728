//! What a site says about the use of a page. All of it is a wish, and none a control.

mod marks;
mod tdm;

use std::fmt;

use gatepost_evidence::{Headers, RobotsTag};
use gatepost_robots::{AgentRules, Preference, Usage, Use};
use serde_json::{Value, json};
use url::Url;

pub(crate) use self::marks::Marks;
pub(crate) use self::tdm::TdmRules;
use crate::{Refusal, RefusalKind};

const MAX_LICENSES: usize = 16;

/// What a site says about the use of a page. It displays as one line, which is empty if it says nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Terms {
    /// `Content-Usage` and `Content-Signal`, from robots.txt and from headers.
    pub usage: Usage,
    /// By TDMRep, whether the rights of text and data mining are reserved.
    pub tdm_reservation: Option<bool>,
    /// Where the terms for those rights are.
    pub tdm_policy: Option<Url>,
    /// `noai` in `X-Robots-Tag` or a robots meta element, for every agent or for ours.
    pub noai: bool,
    /// `noimageai`, likewise.
    pub noimageai: bool,
    /// `noindex` or `none`, likewise.
    pub noindex: bool,
    /// RSL licences that robots.txt or the page links to. They are not fetched.
    pub licenses: Vec<Url>,
}

impl Terms {
    /// Adds the keys that `gatepost fetch` and the MCP server share.
    #[doc(hidden)]
    pub fn add_to_json(&self, object: &mut Value) {
        object["usage"] = Use::ALL
            .iter()
            .map(|&kind| (kind.label(), self.usage.preference(kind).name()))
            .collect();
        object["tdm_reservation"] = json!(self.tdm_reservation);
        object["tdm_policy"] = json!(self.tdm_policy);
        object["noai"] = json!(self.noai);
        object["noimageai"] = json!(self.noimageai);
        object["noindex"] = json!(self.noindex);
        object["licenses"] = json!(self.licenses);
    }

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

    /// Copies are often kept out of search so as not to rival their page, and lift none of its reservations.
    pub(crate) fn add_headers_of_a_copy(&mut self, headers: &Headers, url: &Url, token: &str) {
        let (noindex, reservation) = (self.noindex, self.tdm_reservation);
        self.add_headers(headers, url, token);
        (self.noindex, self.tdm_reservation) = (noindex, self.tdm_reservation.max(reservation));
    }

    pub(crate) fn add_marks(&mut self, marks: &Marks, url: &Url, token: &str) {
        self.add_headers(&marks.headers.iter().cloned().collect(), url, token);
        self.add_licenses(marks.licenses.iter().cloned());
    }

    /// The site's file has a say only where the page has none.
    pub(crate) fn add_tdm_rules(&mut self, rules: &TdmRules, url: &Url) {
        if let Some(rule) = rules.first_for(url) {
            self.tdm_reservation.get_or_insert(rule.is_reserved);
            self.tdm_policy =
                self.tdm_policy.take().or_else(|| url.join(rule.policy.as_ref()?).ok());
        }
        self.tdm_policy.take_if(|_| self.tdm_reservation == Some(false));
    }

    /// An error if the site does not want `url` used for `purpose`.
    pub(crate) fn permit(&self, purpose: Option<Use>, url: &Url) -> Result<(), Box<Refusal>> {
        let Some(purpose) = purpose else { return Ok(()) };
        let statement = self
            .usage
            .source(purpose)
            .filter(|_| self.usage.preference(purpose) == Preference::Disallow);
        let (rule, line) = match (statement, purpose) {
            (Some(statement), _) => {
                (format!("{}: {}", statement.field.name(), statement.text), statement.line)
            }
            (None, Use::TrainAi) if self.tdm_reservation == Some(true) => {
                ("tdm-reservation: 1".to_owned(), None)
            }
            (None, Use::TrainAi) if self.noai => ("noai".to_owned(), None),
            (None, Use::Search) if self.noindex => ("noindex".to_owned(), None),
            _ => return Ok(()),
        };
        let place = line.map(|line| format!(" on line {line} of robots.txt")).unwrap_or_default();
        let message = format!("the site disallows {purpose} by `{rule}`{place}");
        Err(Box::new(Refusal {
            url: url.clone(),
            kind: RefusalKind::Purpose,
            rule,
            line,
            terms: self.clone(),
            message,
        }))
    }

    /// A later source overrides an earlier one, but silence resets nothing.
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
        let marks = [
            (self.tdm_reservation == Some(true), "text and data mining reserved"),
            (self.noai, "noai"),
            (self.noimageai, "noimageai"),
            (self.noindex, "noindex"),
        ];
        let marks =
            marks.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name.to_owned());
        let policy = self.tdm_policy.iter().map(|url| format!("mining policy {url}"));
        let licenses = self.licenses.iter().map(|url| format!("licence {url}"));
        f.write_str(
            &Vec::from_iter(preferences.chain(marks).chain(policy).chain(licenses)).join(", "),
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
            ("otherbot: noai, FooBot: none", "noindex"),
            ("unavailable_after: Friday, 25-Jun-27 15:00:00 GMT, noimageai", "noimageai"),
        ] {
            let mut terms = Terms::default();
            terms.add_robots_tag(tag, "foobot");
            assert_eq!(terms.to_string(), expected);
        }
    }
}
