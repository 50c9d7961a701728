//! The usage preferences that hold for one URL.

use std::collections::HashSet;

use crate::path::Path;
use crate::pattern::matches_path;
use crate::{AgentRules, Preference, Record, Statement, UsageField, Use, escape};

/// What a site wishes to be done with one page, and who says so. It is a wish and not a control.
///
/// ```
/// use gatepost_robots::{Preference, Robots, Use};
///
/// let robots = Robots::parse("User-agent: *\nContent-Usage: train-ai=y, search=y\n");
/// let mut usage = robots.for_agent("FooBot").usage("/a");
/// usage.add_headers([("Content-Signal", "ai-train=no")]);
///
/// assert_eq!(usage.preference(Use::TrainAi), Preference::Disallow);
/// assert_eq!(usage.source(Use::TrainAi).unwrap().to_string(), "the Content-Signal header");
/// assert_eq!(usage.source(Use::Search).unwrap().line, Some(2));
/// assert_eq!(usage.preference(Use::AiUse), Preference::Unknown);
/// ```
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Usage {
    statements: Vec<Statement>,
}

impl Usage {
    /// Adds what a response's headers say. Give all of them: others are passed over, and repeated
    /// lines of one header make one statement.
    pub fn add_headers<'h>(&mut self, headers: impl IntoIterator<Item = (&'h str, &'h str)>) {
        let headers: Vec<(&str, &str)> = headers.into_iter().collect();
        for field in UsageField::ALL {
            let lines = headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case(field.name()));
            let values: Vec<&str> =
                lines.map(|(_, value)| value.trim()).filter(|value| !value.is_empty()).collect();
            self.statements
                .extend((!values.is_empty()).then(|| Statement::parse(field, &values.join(", "))));
        }
    }

    /// Adds the statements about another URL of the same content, such as a page's Markdown copy.
    pub fn merge(&mut self, other: Self) {
        let key = |it: &Statement| (it.field.name(), it.line, it.path.clone(), it.text.clone());
        let mut known: HashSet<_> = self.statements.iter().map(key).collect();
        self.statements.extend(other.statements.into_iter().filter(|it| known.insert(key(it))));
    }

    /// Disallowed if any statement disallows the use, else allowed if any allows it.
    pub fn preference(&self, kind: Use) -> Preference {
        self.statements.iter().map(|statement| statement.preference(kind)).max().unwrap_or_default()
    }

    /// The first statement that gives [`Self::preference`] its value, unless that is unknown.
    pub fn source(&self, kind: Use) -> Option<&Statement> {
        let preference =
            Some(self.preference(kind)).filter(|&preference| preference != Preference::Unknown)?;
        self.statements.iter().find(|statement| statement.preference(kind) == preference)
    }

    /// Every statement that applies.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }
}

impl<'r> AgentRules<'r> {
    /// What robots.txt wishes for the content of `url`; nothing, if the crawler may not fetch it.
    ///
    /// For each of the two fields the longest matching path applies, wholly and not label by label.
    pub fn usage(&self, url: &str) -> Usage {
        let traits = self.robots.dialect().traits();
        let path = Path::of(url.as_bytes(), traits);
        let matches = |pattern: &[u8]| matches_path(pattern, &path, traits);
        let matching: Vec<(Record<'_>, usize)> = self
            .usage_patterns()
            .filter(|(_, pattern)| matches(pattern.as_bytes()))
            .map(|(record, pattern)| (record, pattern.len()))
            .collect();
        if matching.is_empty() || !self.is_allowed(url) {
            return Usage::default();
        }
        let longest = UsageField::ALL.map(|field| {
            let of_field =
                matching.iter().filter(|(record, _)| UsageField::of(record.key()) == Some(field));
            (Some(field), of_field.map(|(_, len)| *len).max())
        });
        let applying = matching
            .iter()
            .filter(|(record, len)| longest.contains(&(UsageField::of(record.key()), Some(*len))));
        Usage { statements: applying.filter_map(|(record, _)| record.statement()).collect() }
    }

    /// Each usage record with its pattern as it is compared, which is empty if it has no path.
    pub(crate) fn usage_patterns(&self) -> impl Iterator<Item = (Record<'r>, String)> {
        self.records().filter(|record| UsageField::of(record.key()).is_some()).map(|record| {
            let mut pattern = Vec::new();
            escape::push_pattern(
                &mut pattern,
                record.path_and_preferences().0,
                self.robots.dialect().traits(),
            );
            (record, String::from_utf8(pattern).unwrap_or_default())
        })
    }
}
