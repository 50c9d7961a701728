//! A parsed file's storage: one buffer of text, and flat arrays of small slots that point into it.

use std::ops::Range;

use smallvec::SmallVec;

use crate::Key;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline(always)]
    pub(crate) fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32 }
    }

    #[inline(always)]
    pub(crate) fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..][..self.len as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    /// The file, the patterns that had to be rewritten, and each rule's tag.
    pub text: Vec<u8>,
    pub source_len: usize,
    /// Many files have one group, which then costs no allocation.
    pub groups: SmallVec<[GroupSlot; 2]>,
    pub agents: SmallVec<[AgentSlot; 1]>,
    pub rules: Vec<RuleSlot>,
    pub records: Vec<RecordSlot>,
}

/// A group's agents and rules run up to those of the next group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroupSlot {
    pub first_agent: u32,
    pub first_rule: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AgentSlot {
    pub value: Span,
    pub line: u32,
    pub group: u32,
    /// The value's first byte in lower case, which rejects most crawlers quickly.
    pub initial: u8,
    pub is_default: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RuleSlot {
    pub pattern: Span,
    pub line: u32,
    pub allows: bool,
    pub shape: Shape,
    /// The byte that must follow the path's first slash, or else [`ANY_PATH`] or [`ANY_QUERY`].
    pub tag: u8,
    /// The rule is not in the file, but is implied by the rule before it.
    pub is_implied: bool,
}

/// Tags that no ASCII byte has.
pub(crate) const ANY_PATH: u8 = 0xFF;
pub(crate) const ANY_QUERY: u8 = 0xFE;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Shape {
    /// Plain text that the path must start with.
    Prefix,
    /// Has a `*` or a closing `$`.
    Glob,
    /// A glob that has a `?` or `&`. Most globs are about queries, and most paths have none.
    QueryGlob,
    /// Has a `/` or `:` in its query, which matches the escaped form too.
    QuerySeparators,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RecordSlot {
    pub key: Key,
    pub name: Span,
    pub value: Span,
    pub line: u32,
    pub group: Option<u32>,
}

impl Tables {
    /// Where in the text the tags start. They lie side by side, so that one comparison tests
    /// sixteen rules.
    #[inline(always)]
    pub(crate) fn first_tag(&self) -> usize {
        self.text.len() - self.rules.len()
    }

    #[inline(always)]
    pub(crate) fn rules_of(&self, group: usize) -> Range<usize> {
        let end =
            self.groups.get(group + 1).map_or(self.rules.len(), |next| next.first_rule as usize);
        self.groups[group].first_rule as usize..end
    }

    pub(crate) fn agents_of(&self, group: usize) -> Range<usize> {
        let end =
            self.groups.get(group + 1).map_or(self.agents.len(), |next| next.first_agent as usize);
        self.groups[group].first_agent as usize..end
    }
}
