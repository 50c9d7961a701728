//! Borrowed views of a parsed file's parts.

use std::borrow::Cow;
use std::fmt;

use crate::table::{AgentSlot, RecordSlot, RuleSlot};
use crate::{Key, Robots};

impl Robots {
    /// Every group, in file order.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Group<'_>> + Clone {
        (0..self.tables.groups.len()).map(|group| Group::new(self, group))
    }

    /// Every field that is not a `User-agent`, `Allow` or `Disallow`, in file order.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        (0..self.tables.records.len()).map(|record| Record::new(self, record))
    }
}

/// One or more `User-agent` lines, and the rules and records below them.
#[derive(Clone, Copy)]
pub struct Group<'r> {
    robots: &'r Robots,
    index: usize,
}

impl<'r> Group<'r> {
    pub(crate) fn new(robots: &'r Robots, index: usize) -> Self {
        Self { robots, index }
    }

    /// The line of the group's first `User-agent`, from 1.
    pub fn line(&self) -> usize {
        self.agents().next().map_or(0, |agent| agent.line())
    }

    /// The crawlers that the group names.
    pub fn agents(&self) -> impl Iterator<Item = AgentLine<'r>> + Clone + use<'r> {
        let robots = self.robots;
        robots.tables.agents_of(self.index).map(move |agent| AgentLine::new(robots, agent))
    }

    /// The group's `Allow` and `Disallow` rules.
    pub fn rules(&self) -> impl Iterator<Item = Rule<'r>> + Clone + use<'r> {
        self.rules_with_implied().filter(|rule| !rule.slot.is_implied)
    }

    pub(crate) fn rules_with_implied(&self) -> impl Iterator<Item = Rule<'r>> + Clone + use<'r> {
        let robots = self.robots;
        robots.tables.rules_of(self.index).map(move |rule| Rule::new(robots, rule))
    }

    /// The group's other fields, such as `Crawl-delay`.
    pub fn records(&self) -> impl Iterator<Item = Record<'r>> + Clone + use<'r> {
        let Self { robots, index } = *self;
        let (records, line) = (&robots.tables.records, self.line());
        (records.partition_point(|record| (record.line as usize) < line)..records.len())
            .take_while(move |&record| records[record].group == Some(index as u32))
            .map(move |record| Record::new(robots, record))
    }
}

impl fmt::Debug for Group<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.agents()).entries(self.rules()).finish()
    }
}

/// A crawler's name on a `User-agent` line.
#[derive(Clone, Copy)]
pub struct AgentLine<'r> {
    robots: &'r Robots,
    slot: &'r AgentSlot,
}

impl<'r> AgentLine<'r> {
    pub(crate) fn new(robots: &'r Robots, index: usize) -> Self {
        Self { robots, slot: &robots.tables.agents[index] }
    }

    /// The name as written, such as `FooBot/2.1`.
    pub fn value(&self) -> Cow<'r, str> {
        String::from_utf8_lossy(self.slot.value.of(&self.robots.tables.text))
    }

    /// The product token that the dialect reads in the name, such as `FooBot`, or `*`.
    pub fn token(&self) -> Cow<'r, str> {
        let value = self.slot.value.of(&self.robots.tables.text);
        let token = self.robots.dialect().traits().agents.token(value);
        if self.slot.is_default { "*".into() } else { String::from_utf8_lossy(token) }
    }

    /// Whether this is `*`, for crawlers that are not named.
    pub fn is_default(&self) -> bool {
        self.slot.is_default
    }

    /// The line's number, from 1.
    pub fn line(&self) -> usize {
        self.slot.line as usize
    }

    /// The group that the line belongs to.
    pub fn group(&self) -> Group<'r> {
        Group::new(self.robots, self.slot.group as usize)
    }
}

impl fmt::Debug for AgentLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: User-agent: {}", self.line(), self.value())
    }
}

/// An `Allow` or `Disallow` rule. It displays as a line of robots.txt.
#[derive(Clone, Copy)]
pub struct Rule<'r> {
    robots: &'r Robots,
    slot: &'r RuleSlot,
}

impl<'r> Rule<'r> {
    #[inline]
    pub(crate) fn new(robots: &'r Robots, index: usize) -> Self {
        Self { robots, slot: &robots.tables.rules[index] }
    }

    /// True for `Allow`, false for `Disallow`.
    #[inline]
    pub fn allows(&self) -> bool {
        self.slot.allows
    }

    /// The pattern as it is compared, which is percent-encoded and so always ASCII.
    pub fn pattern(&self) -> &'r str {
        str::from_utf8(self.slot.pattern.of(&self.robots.tables.text)).unwrap_or_default()
    }

    /// The line's number, from 1.
    pub fn line(&self) -> usize {
        self.slot.line as usize
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if self.pattern().is_empty() { "" } else { " " };
        write!(f, "{}:{gap}{}", if self.allows() { "Allow" } else { "Disallow" }, self.pattern())
    }
}

impl fmt::Debug for Rule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.line())
    }
}

/// A field that is not a `User-agent`, `Allow` or `Disallow`.
#[derive(Clone, Copy)]
pub struct Record<'r> {
    robots: &'r Robots,
    slot: &'r RecordSlot,
}

impl<'r> Record<'r> {
    pub(crate) fn new(robots: &'r Robots, index: usize) -> Self {
        Self { robots, slot: &robots.tables.records[index] }
    }

    /// Which field this is.
    pub fn key(&self) -> Key {
        self.slot.key
    }

    /// The name as written.
    pub fn name(&self) -> Cow<'r, str> {
        String::from_utf8_lossy(self.slot.name.of(&self.robots.tables.text))
    }

    /// The value as written, without its comment. Bytes that are not UTF-8 become U+FFFD.
    pub fn value(&self) -> Cow<'r, str> {
        String::from_utf8_lossy(self.value_bytes())
    }

    pub(crate) fn value_bytes(&self) -> &'r [u8] {
        self.slot.value.of(&self.robots.tables.text)
    }

    /// The line's number, from 1.
    pub fn line(&self) -> usize {
        self.slot.line as usize
    }

    /// The group that the record is written in. Some records, such as `Sitemap`, apply to the whole
    /// file wherever they are.
    pub fn group(&self) -> Option<Group<'r>> {
        self.slot.group.map(|group| Group::new(self.robots, group as usize))
    }

    /// Whether the record applies to the whole file, and not to one group.
    #[doc(hidden)]
    pub fn is_global(&self) -> bool {
        self.slot.group.is_none()
            || matches!(
                self.key(),
                Key::Sitemap
                    | Key::Agentmap
                    | Key::Schemamap
                    | Key::Host
                    | Key::CleanParam
                    | Key::Som
            )
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.line(), self.name(), self.value())
    }
}
