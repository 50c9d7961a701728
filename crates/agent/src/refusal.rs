//! A site's refusal to let a page be fetched, or used for the stated purpose.

use std::fmt;

use gatepost_robots::{Preference, Statement, Use};
use url::Url;

use crate::terms::Terms;

/// A site's refusal. It displays as one line that names the rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// What was refused: the URL that was asked for, or one that it redirects to.
    pub url: Url,
    /// Whether access or a use was refused.
    pub kind: RefusalKind,
    /// The rule or statement, such as `Disallow: /cart`, or how the request for robots.txt failed.
    pub rule: String,
    /// The rule's line, if it stands in robots.txt.
    pub line: Option<usize>,
    /// The page's terms, as far as they were known at the refusal.
    pub terms: Terms,
    pub(crate) message: String,
}

/// The grounds of a [`Refusal`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum RefusalKind {
    /// A rule of robots.txt disallows the URL.
    Disallowed,
    /// robots.txt is a 5xx or a 429, or gives no answer, which disallows everything.
    RobotsUnreachable,
    /// The site does not want the page used for the stated purpose.
    Purpose,
}

impl RefusalKind {
    /// The name in JSON: `disallowed`, `robots-unreachable` or `purpose`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Disallowed => "disallowed",
            Self::RobotsUnreachable => "robots-unreachable",
            Self::Purpose => "purpose",
        }
    }
}

impl Refusal {
    pub(crate) fn disallowed(url: Url, agent: &str, rule: String, line: usize) -> Self {
        let message = format!("robots.txt disallows it for {agent} by `{rule}` on line {line}");
        let (kind, terms) = (RefusalKind::Disallowed, Terms::default());
        Self { url, kind, rule, line: Some(line), terms, message }
    }

    pub(crate) fn robots_unreachable(url: Url, problem: String) -> Self {
        let message = format!(
            "robots.txt is unreachable ({problem}), which disallows everything; try again later"
        );
        let (kind, terms) = (RefusalKind::RobotsUnreachable, Terms::default());
        Self { url, kind, rule: problem, line: None, terms, message }
    }

    /// The refusal that `terms` amount to for `purpose`, if they disallow it.
    pub(crate) fn of_purpose(url: &Url, purpose: Option<Use>, terms: &Terms) -> Option<Self> {
        let purpose = purpose?;
        let is_disallowed = terms.usage.preference(purpose) == Preference::Disallow;
        let rule = match (terms.usage.source(purpose), purpose) {
            (Some(statement), _) if is_disallowed => {
                return Some(Self::by_statement(url.clone(), purpose, statement, terms.clone()));
            }
            (_, Use::TrainAi) if terms.tdm_reservation == Some(true) => "tdm-reservation: 1",
            (_, Use::TrainAi) if terms.noai => "noai",
            (_, Use::TrainAi) if terms.no_ai_training => "ai-training:disallow",
            (_, Use::AiUse) if terms.no_ai_grounding => "ai-grounding:disallow",
            (_, Use::Search) if terms.noindex => "noindex",
            _ => return None,
        };
        Some(Self::by_rule(url.clone(), purpose, rule.to_owned(), None, terms.clone()))
    }

    pub(crate) fn by_statement(
        url: Url,
        purpose: Use,
        statement: &Statement,
        terms: Terms,
    ) -> Self {
        let rule = format!("{}: {}", statement.field.name(), statement.text);
        Self::by_rule(url, purpose, rule, statement.line, terms)
    }

    fn by_rule(url: Url, purpose: Use, rule: String, line: Option<usize>, terms: Terms) -> Self {
        let place = line.map(|line| format!(" on line {line} of robots.txt")).unwrap_or_default();
        let message = format!("the site disallows {purpose} by `{rule}`{place}");
        Self { url, kind: RefusalKind::Purpose, rule, line, terms, message }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.url, self.message)
    }
}
