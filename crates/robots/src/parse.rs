//! Fills the tables from a file's text, in one pass.

use std::ops::Range;

use crate::dialect::{AgentMatch, Escapes, Traits};
use crate::syntax::{self, Key, Line};
use crate::table::{AgentSlot, GroupSlot, RecordSlot, RuleSlot, Shape, Span, Tables};
use crate::{escape, path, scan};

pub(crate) fn parse(text: &[u8], traits: &'static Traits) -> Tables {
    let mut parser = Parser {
        text,
        traits,
        tables: Tables::default(),
        rewritten: Vec::new(),
        place: Place::Outside,
        line: 0,
    };
    // Most lines are rules, and few of those are shorter than this.
    parser.tables.rules.reserve(text.len() / 24);
    let mut start = 0;
    while start < text.len() {
        parser.line += 1;
        let end = parser.plain_rule(start).unwrap_or_else(|| parser.any_line(start));
        start = syntax::next_line(text, end);
    }
    parser.finish()
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    AmongAgents,
    AmongRules,
}

struct Parser<'a> {
    text: &'a [u8],
    traits: &'static Traits,
    tables: Tables,
    /// Patterns that differ from their source; they will follow the text in one buffer.
    rewritten: Vec<u8>,
    place: Place,
    line: u32,
}

impl Parser<'_> {
    /// Takes the line at `start` if it is a rule written the usual way that needs no rewriting,
    /// as nine lines in ten are, and returns its end.
    #[inline(always)]
    fn plain_rule(&mut self, start: usize) -> Option<usize> {
        let (allows, from) = match self.text[start..].first_chunk::<10>()? {
            b"Disallow: " => (false, start + 10),
            [b'A', b'l', b'l', b'o', b'w', b':', b' ', ..] if self.traits.has_allow => {
                (true, start + 7)
            }
            _ => return None,
        };
        let (end, shape) = self.plain_pattern(from)?;
        if end - start > self.traits.max_line {
            return None;
        }
        self.push_rule(allows, Span::new(from..end), shape);
        Some(end)
    }

    /// The end and shape of a pattern that runs to the end of its line and is fine as written.
    #[inline(always)]
    fn plain_pattern(&self, from: usize) -> Option<(usize, Shape)> {
        let ends_line = |at: usize| matches!(self.text.get(at), None | Some(b'\n' | b'\r'));
        let (mut shape, mut has_query) = (Shape::Prefix, false);
        let mut at = scan::special(self.text, from);
        while !ends_line(at) {
            match self.text[at] {
                b'*' if self.traits.has_wildcards => shape = Shape::Glob,
                b'$' if self.traits.has_wildcards && ends_line(at + 1) => shape = Shape::Glob,
                b'?' => has_query = true,
                byte if path::is_plain(byte) => {}
                _ => return None,
            }
            at = scan::special(self.text, at + 1);
        }
        Some((at, if has_query { shape_of(&self.text[from..at], self.traits) } else { shape }))
    }

    fn any_line(&mut self, start: usize) -> usize {
        let end = scan::line_end(self.text, start);
        if self.text[start] == b'#' {
            return end;
        }
        let line = Line::read(self.line as usize, &self.text[start..end], self.traits);
        let Some(field) = line.field else {
            if self.traits.blank_line_ends_group && line.text.trim_ascii().is_empty() {
                self.end_record();
            }
            return end;
        };
        let value = start + field.value.start..start + field.value.end;
        match field.key {
            Key::UserAgent => self.agents(value),
            Key::Disallow => self.rule(false, value),
            Key::Allow if self.traits.has_allow => self.rule(true, value),
            Key::Allow => {
                self.record(Key::Unknown, start + field.name.start..start + field.name.end, value)
            }
            key => self.record(key, start + field.name.start..start + field.name.end, value),
        }
        end
    }

    fn agents(&mut self, value: Range<usize>) {
        if self.place != Place::AmongAgents {
            let Tables { agents, rules, groups, .. } = &mut self.tables;
            groups.push(GroupSlot {
                first_agent: agents.len() as u32,
                first_rule: rules.len() as u32,
            });
            self.place = Place::AmongAgents;
        }
        let written = &self.text[value.clone()];
        // A comma in a whole User-Agent string, as in "(KHTML, like Gecko)", separates nothing.
        if self.traits.agents != AgentMatch::Word
            || !written.contains(&b',')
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

    fn push_agent(&mut self, value: Range<usize>) {
        let written = &self.text[value.clone()];
        let in_token = |&&byte: &&u8| match self.traits.agents {
            AgentMatch::Word => syntax::is_word_byte(byte),
            AgentMatch::CutToken => syntax::is_word_byte(byte) && !byte.is_ascii_digit(),
            AgentMatch::Substring => byte != b'/',
        };
        let is_default = match written {
            [b'*'] => true,
            [b'*', b' ' | b'\t'..=b'\r', ..] => self.traits.agents != AgentMatch::Substring,
            // A no-break space in Latin-1.
            [b'*', 0xA0] => self.traits.reads_editor_artefacts,
            _ => false,
        };
        self.tables.agents.push(AgentSlot {
            token_len: written.iter().take(u16::MAX.into()).take_while(in_token).count() as u16,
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
        if self.place == Place::Outside {
            return;
        }
        self.place = Place::AmongRules;
        let second = second_byte(self.pattern(pattern));
        self.tables.rules.push(RuleSlot {
            pattern,
            line: self.line,
            allows,
            shape,
            second,
            is_implied: false,
        });
        if allows && self.traits.index_allows_directory {
            self.allow_directory_of_index(pattern);
        }
    }

    fn allow_directory_of_index(&mut self, index: Span) {
        let index = self.pattern(index);
        let Some(slash) =
            memchr::memrchr(b'/', index).filter(|&at| index[at..].starts_with(b"/index.htm"))
        else {
            return;
        };
        let directory = [&index[..=slash], b"$"].concat();
        let start = self.rewritten.len();
        self.rewritten.extend(&directory);
        let (pattern, second) = (self.rewritten_since(start), second_byte(&directory));
        self.tables.rules.push(RuleSlot {
            pattern,
            line: self.line,
            allows: true,
            shape: Shape::Glob,
            second,
            is_implied: true,
        });
    }

    fn record(&mut self, key: Key, name: Range<usize>, value: Range<usize>) {
        let group = (self.place != Place::Outside).then(|| self.tables.groups.len() as u32 - 1);
        if key == Key::ContentUsage && self.traits.usage_is_rule && group.is_some() {
            self.place = Place::AmongRules;
        }
        self.tables.records.push(RecordSlot {
            key,
            name: Span::new(name),
            value: Span::new(value),
            line: self.line,
            group,
        });
    }

    /// Ends a 1994 record. One without a `Disallow` is no record, and names nobody.
    fn end_record(&mut self) {
        let Tables { agents, groups, records, .. } = &mut self.tables;
        if self.place == Place::AmongAgents
            && let Some(group) = groups.pop()
        {
            agents.truncate(group.first_agent as usize);
            let dropped = Some(groups.len() as u32);
            records
                .iter_mut()
                .rev()
                .take_while(|record| record.group == dropped)
                .for_each(|record| record.group = None);
        }
        self.place = Place::Outside;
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
        tables.text = [self.text, &self.rewritten].concat();
        tables.groups.shrink_to_fit();
        tables.agents.shrink_to_fit();
        tables.rules.shrink_to_fit();
        tables.records.shrink_to_fit();
        tables
    }
}

pub(crate) fn shape_of(pattern: &[u8], traits: &Traits) -> Shape {
    let query = scan::byte(pattern, 0, b'?');
    if traits.escapes == Escapes::Canonical && scan::any_of(pattern, query, *b"/::") < pattern.len()
    {
        Shape::QuerySeparators
    } else if pattern.ends_with(b"$") || pattern.contains(&b'*') {
        Shape::Glob
    } else {
        Shape::Prefix
    }
}

#[inline(always)]
fn second_byte(pattern: &[u8]) -> u8 {
    match *pattern {
        [b'/', second, ..] if !matches!(second, b'*' | b'$') => second,
        _ => 0,
    }
}
