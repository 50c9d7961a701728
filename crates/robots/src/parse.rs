//! Fills the tables from a file's text, in one pass.

use std::ops::Range;

use crate::dialect::{AgentMatch, Escapes, Traits};
use crate::syntax::{self, Key, Line};
use crate::table::{
    ANY_PATH, ANY_QUERY, AgentSlot, GroupSlot, RecordSlot, RuleSlot, Shape, Span, Tables,
};
use crate::{escape, path, scan};

pub(crate) fn parse(text: &[u8], traits: &'static Traits) -> Tables {
    let (tables, rewritten) = (Tables::default(), Vec::new());
    let mut parser =
        Parser { text, traits, tables, rewritten, position: Position::Outside, line: 0 };
    // Most lines are rules, and few of those are shorter than this.
    parser.tables.rules.reserve(text.len() / 24);
    let mut start = 0;
    while start < text.len() {
        parser.line += 1;
        let end = parser.fast_line(start).unwrap_or_else(|| parser.slow_line(start));
        start = syntax::next_line(text, end);
    }
    parser.finish()
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Outside,
    AmongAgents,
    AmongRules,
}

struct Parser<'a> {
    text: &'a [u8],
    traits: &'static Traits,
    tables: Tables,
    /// The patterns whose normalised form differs from the file's. They are appended to the text at the end.
    rewritten: Vec<u8>,
    position: Position,
    line: u32,
}

impl Parser<'_> {
    /// The fast path. It parses the line at `start` and returns its end, if the line needs no
    /// trimming or rewriting, which is true of nine lines in ten.
    #[inline(always)]
    fn fast_line(&mut self, start: usize) -> Option<usize> {
        let line = self.text[start..].first_chunk::<12>()?;
        // Setting this bit lowers a letter's case, and makes no other byte a letter.
        let word = u64::from_le_bytes(*line.first_chunk()?) | u64::from_le_bytes([0x20; 8]);
        let (key, name_len) = match &word.to_le_bytes() {
            b"disallow" => (Key::Disallow, 8),
            [b'a', b'l', b'l', b'o', b'w', ..] if self.traits.has_allow => (Key::Allow, 5),
            b"user-age" if line[4] == b'-' && line[8..10] == *b"nt" => (Key::UserAgent, 10),
            [b's', b'i', b't', b'e', b'm', b'a', b'p', _] => (Key::Sitemap, 7),
            _ if self.traits.blank_line_ends_group => return None,
            _ => return matches!(line[0], b'\n' | b'\r').then_some(start),
        };
        if line[name_len] != b':' {
            return None;
        }
        let from = start + name_len + 1 + usize::from(line[name_len + 1] == b' ');
        let (end, shape) =
            self.plain_value(from).filter(|(end, _)| end - start <= self.traits.max_line)?;
        match key {
            Key::UserAgent => self.agents(from..end),
            Key::Sitemap => self.record(key, start..start + name_len, from..end),
            _ => self.push_rule(key == Key::Allow, Span::new(from..end), shape),
        }
        Some(end)
    }

    /// Returns the end of a value and its shape as a pattern, if it runs to the end of its line and
    /// needs no rewriting.
    #[inline(always)]
    fn plain_value(&self, from: usize) -> Option<(usize, Shape)> {
        let (text, mut features) = (self.text, PatternFeatures::default());
        let ends_line = |at: usize| matches!(text.get(at), None | Some(b'\n' | b'\r'));
        let end = scan::special(
            text,
            from,
            #[inline(always)]
            |at| {
                let byte = text[at];
                if byte < b' ' {
                    return true;
                }
                // These tests avoid branches, which would be mispredicted.
                let is_wildcard = self.traits.has_wildcards
                    & ((byte == b'*') | (byte == b'$') & ends_line(at + 1));
                features.has_wildcard |= is_wildcard;
                features.has_ampersand |= byte == b'&';
                features.query = features.query.or((byte == b'?').then_some(at));
                !(is_wildcard | path::is_plain(byte) || escape::is_canonical_escape(&text[at..]))
            },
        );
        ends_line(end).then(|| (end, features.shape(&text[..end], self.traits)))
    }

    #[inline(never)]
    fn slow_line(&mut self, start: usize) -> usize {
        let end = scan::line_end(self.text, start);
        // A comment, or a line of the HTML that many sites serve here.
        if self.text[start..end].trim_ascii_start().first().is_some_and(u8::is_ascii_punctuation) {
            return end;
        }
        let line = Line::read(self.line as usize, &self.text[start..end], self.traits);
        let Some(field) = line.field else {
            if self.traits.blank_line_ends_group && line.text.trim_ascii().is_empty() {
                self.end_record();
            }
            return end;
        };
        let name = start + field.name.start..start + field.name.end;
        let value = start + field.value.start..start + field.value.end;
        match field.key {
            Key::UserAgent => self.agents(value),
            Key::Disallow => self.rule(false, value),
            Key::Allow if self.traits.has_allow => self.rule(true, value),
            Key::Allow => self.record(Key::Unknown, name, value),
            key => self.record(key, name, value),
        }
        end
    }

    fn agents(&mut self, value: Range<usize>) {
        if self.position != Position::AmongAgents {
            let Tables { agents, rules, groups, .. } = &mut self.tables;
            if groups.len() == groups.inline_size() {
                // A file with a third group tends to have many.
                groups.reserve(30);
                agents.reserve(60);
            }
            let (first_agent, first_rule) = (agents.len() as u32, rules.len() as u32);
            groups.push(GroupSlot { first_agent, first_rule });
            self.position = Position::AmongAgents;
        }
        let written = &self.text[value.clone()];
        // A comma in a whole User-Agent string, as in "(KHTML, like Gecko)", separates nothing.
        if self.traits.agents != AgentMatch::Word
            || scan::byte(&self.text[..value.end], value.start, b',') == value.end
            || written.contains(&b'(')
        {
            return self.push_agent(value);
        }
        let mut start = value.start;
        for name in written.split(|&byte| byte == b',') {
            self.push_agent(syntax::trim(self.text, start..start + name.len(), self.traits));
            start += name.len() + 1;
        }
    }

    #[inline(always)]
    fn push_agent(&mut self, value: Range<usize>) {
        let written = &self.text[value.clone()];
        let is_default = match written {
            [b'*'] => true,
            [b'*', b' ' | b'\t'..=b'\r', ..] => self.traits.agents != AgentMatch::Substring,
            // A no-break space in Latin-1.
            [b'*', 0xA0] => self.traits.reads_editor_artefacts,
            _ => false,
        };
        self.tables.agents.push(AgentSlot {
            initial: written.first().map_or(0, u8::to_ascii_lowercase),
            is_default,
            value: Span::new(value),
            line: self.line,
            group: self.tables.groups.len() as u32 - 1,
        });
    }

    fn rule(&mut self, allows: bool, value: Range<usize>) {
        let written = &self.text[value.clone()];
        let start = self.rewritten.len();
        escape::push_pattern(&mut self.rewritten, written, self.traits);
        let shape = shape_of(&self.rewritten[start..], self.traits);
        let pattern = if self.rewritten[start..] == *written {
            self.rewritten.truncate(start);
            Span::new(value)
        } else {
            self.rewritten_since(start)
        };
        self.push_rule(allows, pattern, shape);
    }

    #[inline(always)]
    fn push_rule(&mut self, allows: bool, pattern: Span, shape: Shape) {
        if self.position == Position::Outside {
            return;
        }
        self.position = Position::AmongRules;
        let (line, tag) = (self.line, tag(self.pattern(pattern), shape));
        self.tables.rules.push(RuleSlot { pattern, line, allows, shape, tag, is_implied: false });
        if allows && self.traits.index_allows_directory {
            self.allow_directory_of_index(pattern);
        }
    }

    fn allow_directory_of_index(&mut self, index: Span) {
        let index = self.pattern(index);
        let slash =
            memchr::memrchr(b'/', index).filter(|&at| index[at..].starts_with(b"/index.htm"));
        let Some(slash) = slash else { return };
        let directory = [&index[..=slash], b"$"].concat();
        let start = self.rewritten.len();
        self.rewritten.extend(&directory);
        let (pattern, line, shape) = (self.rewritten_since(start), self.line, Shape::Glob);
        let tag = tag(&directory, shape);
        let rule = RuleSlot { pattern, line, allows: true, shape, tag, is_implied: true };
        self.tables.rules.push(rule);
    }

    fn record(&mut self, key: Key, name: Range<usize>, value: Range<usize>) {
        let group =
            (self.position != Position::Outside).then(|| self.tables.groups.len() as u32 - 1);
        if key == Key::ContentUsage && self.traits.usage_is_rule && group.is_some() {
            self.position = Position::AmongRules;
        }
        let (name, value) = (Span::new(name), Span::new(value));
        self.tables.records.push(RecordSlot { key, name, value, line: self.line, group });
    }

    /// Ends a record of the 1994 dialect. A record without a `Disallow` is invalid, so its agents are dropped.
    fn end_record(&mut self) {
        let Tables { agents, groups, records, .. } = &mut self.tables;
        if self.position == Position::AmongAgents
            && let Some(group) = groups.pop()
        {
            agents.truncate(group.first_agent as usize);
            let dropped = Some(groups.len() as u32);
            for record in records.iter_mut().rev().take_while(|record| record.group == dropped) {
                record.group = None;
            }
        }
        self.position = Position::Outside;
    }

    fn rewritten_since(&self, start: usize) -> Span {
        Span::new(self.text.len() + start..self.text.len() + self.rewritten.len())
    }

    #[inline(always)]
    fn pattern(&self, span: Span) -> &[u8] {
        match span.start.checked_sub(self.text.len() as u32) {
            None => span.of(self.text),
            Some(start) => Span { start, ..span }.of(&self.rewritten),
        }
    }

    fn finish(mut self) -> Tables {
        if self.traits.blank_line_ends_group {
            self.end_record();
        }
        let mut tables = self.tables;
        tables.source_len = self.text.len();
        tables.text.reserve_exact(self.text.len() + self.rewritten.len() + tables.rules.len());
        tables.text.extend_from_slice(self.text);
        tables.text.extend_from_slice(&self.rewritten);
        tables.text.extend(tables.rules.iter().map(|rule| rule.tag));
        tables.groups.shrink_to_fit();
        tables.agents.shrink_to_fit();
        tables.rules.shrink_to_fit();
        tables.records.shrink_to_fit();
        tables
    }
}

/// What a pattern's shape depends on.
#[derive(Default)]
struct PatternFeatures {
    has_wildcard: bool,
    has_ampersand: bool,
    /// Where the first `?` is.
    query: Option<usize>,
}

impl PatternFeatures {
    /// `text` ends with the pattern.
    #[inline(always)]
    fn shape(&self, text: &[u8], traits: &Traits) -> Shape {
        let has_separator = |query| scan::any_of(text, query, *b"/::") < text.len();
        match self.query {
            Some(query) if traits.escapes == Escapes::Canonical && has_separator(query) => {
                Shape::QuerySeparators
            }
            _ if !self.has_wildcard => Shape::Prefix,
            None if !self.has_ampersand => Shape::Glob,
            _ => Shape::QueryGlob,
        }
    }
}

pub(crate) fn shape_of(pattern: &[u8], traits: &Traits) -> Shape {
    let find = |byte| Some(scan::byte(pattern, 0, byte)).filter(|&at| at < pattern.len());
    let has_wildcard = pattern.ends_with(b"$") || find(b'*').is_some();
    PatternFeatures { has_wildcard, has_ampersand: find(b'&').is_some(), query: find(b'?') }
        .shape(pattern, traits)
}

#[inline(always)]
fn tag(pattern: &[u8], shape: Shape) -> u8 {
    match (pattern, shape) {
        (&[b'/', second, ..], _) if !matches!(second, b'*' | b'$') => second,
        (_, Shape::QueryGlob | Shape::QuerySeparators) => ANY_QUERY,
        (_, Shape::Prefix | Shape::Glob) => ANY_PATH,
    }
}
