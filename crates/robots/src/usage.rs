//! Combines the usage preferences that apply to one URL.

use std::collections::HashSet;

use crate::path::Path;
use crate::pattern::matches_path;
use crate::{AgentRules, Key, Preference, Record, Statement, UsageField, Use, escape};

/// A site's preferences for how one page may be used, with the statements that they come from.
/// Preferences do not restrict fetching.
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
    /// Adds the statements in a response's headers. Other headers are ignored, so all may be given.
    /// Repeated lines of one header make one statement.
    pub fn add_headers<'h>(&mut self, headers: impl IntoIterator<Item = (&'h str, &'h str)>) {
        let headers: Vec<(&str, &str)> = headers.into_iter().collect();
        for field in UsageField::LABELLED {
            let lines = headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case(field.name()));
            let values: Vec<&str> =
                lines.map(|(_, value)| value.trim()).filter(|value| !value.is_empty()).collect();
            if !values.is_empty() {
                self.statements.push(Statement::parse(field, &values.join(", ")));
            }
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
        let preference = Some(self.preference(kind)).filter(|&it| it != Preference::Unknown)?;
        self.statements.iter().find(|statement| statement.preference(kind) == preference)
    }

    /// Every statement that applies.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }
}

impl<'r> AgentRules<'r> {
    /// The preferences that robots.txt states for `url`.
    ///
    /// `Content-Usage` and `Content-Signal` come from the crawler's own groups, and apply only if it
    /// may fetch `url`. For each of the two, only the statements with the longest matching path apply.
    /// A shorter path does not fill in the labels that they leave out.
    ///
    /// The [training opt-out](crate::TRAINING_OPT_OUT) applies to every crawler and every URL.
    pub fn usage(&self, url: &str) -> Usage {
        let mut statements = self.record_statements(url);
        let opt_out = self.robots.training_opt_out().and_then(|rules| rules.decide(url).rule());
        statements.extend(opt_out.map(Statement::of_opt_out_rule));
        Usage { statements }
    }

    fn record_statements(&self, url: &str) -> Vec<Statement> {
        let traits = self.robots.dialect().traits();
        let path = Path::of(url.as_bytes(), traits);
        let matches = |(_, pattern): &(_, String)| matches_path(pattern.as_bytes(), &path, traits);
        let mut matching = Vec::from_iter(self.usage_patterns().filter(matches));
        if matching.is_empty() || self.is_opt_out || !self.is_allowed(url) {
            return Vec::new();
        }
        for key in [Key::ContentUsage, Key::ContentSignal] {
            let of_field = matching.iter().filter(|(record, _)| record.key() == key);
            let longest = of_field.map(|(_, pattern)| pattern.len()).max();
            matching
                .retain(|(record, pattern)| record.key() != key || Some(pattern.len()) == longest);
        }
        matching.iter().filter_map(|(record, _)| record.statement()).collect()
    }

    /// Each usage record with its pattern as it is compared, which is empty if it has no path.
    pub(crate) fn usage_patterns(&self) -> impl Iterator<Item = (Record<'r>, String)> {
        self.records().filter(|record| UsageField::of(record.key()).is_some()).map(|record| {
            let (mut pattern, (path, _)) = (Vec::new(), record.path_and_preferences());
            escape::push_pattern(&mut pattern, path, self.robots.dialect().traits());
            (record, String::from_utf8(pattern).unwrap_or_default())
        })
    }
}
