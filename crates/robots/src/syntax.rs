//! Splits a file into lines and fields, without regard to groups.

use std::ops::Range;

use crate::dialect::{KeyMatch, Traits};
use crate::scan;

/// The kind of a field, by its name.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Key {
    /// `User-agent`
    UserAgent,
    /// `Allow`
    Allow,
    /// `Disallow`
    Disallow,
    /// `Sitemap`
    Sitemap,
    /// `Crawl-delay`
    CrawlDelay,
    /// `Request-rate`
    RequestRate,
    /// `Host`, Yandex's preferred host name.
    Host,
    /// `Clean-param`, Yandex's list of parameters that do not alter a page.
    CleanParam,
    /// `License`, from Really Simple Licensing.
    License,
    /// `Content-Usage`, from the IETF AI Preferences drafts.
    ContentUsage,
    /// `Content-Signal`, from Cloudflare's Content Signals.
    ContentSignal,
    /// Any name that starts with `SOM-`.
    Som,
    /// Any other name.
    Unknown,
    /// `Agentmap`, the URL of a site's catalogue for Agentic Resource Discovery.
    Agentmap,
    /// `Schemamap`, the URL of an index of a site's structured data.
    Schemamap,
}

const NAMES: [(&str, Key); 13] = [
    ("Disallow", Key::Disallow),
    ("User-agent", Key::UserAgent),
    ("Allow", Key::Allow),
    ("Sitemap", Key::Sitemap),
    ("Crawl-delay", Key::CrawlDelay),
    ("Request-rate", Key::RequestRate),
    ("Host", Key::Host),
    ("Clean-param", Key::CleanParam),
    ("License", Key::License),
    ("Content-Usage", Key::ContentUsage),
    ("Content-Signal", Key::ContentSignal),
    ("Agentmap", Key::Agentmap),
    ("Schemamap", Key::Schemamap),
];

/// The misspellings that Google's matcher accepts. It has none for `Allow`.
const MISSPELLINGS: [(&str, Key); 8] = [
    ("useragent", Key::UserAgent),
    ("user agent", Key::UserAgent),
    ("dissallow", Key::Disallow),
    ("dissalow", Key::Disallow),
    ("disalow", Key::Disallow),
    ("diasllow", Key::Disallow),
    ("disallaw", Key::Disallow),
    ("site-map", Key::Sitemap),
];

/// Other obvious misspellings, which Google does not accept.
const FURTHER_MISSPELLINGS: [(&str, Key); 3] = [
    ("user_agent", Key::UserAgent),
    ("user-agents", Key::UserAgent),
    ("crawldelay", Key::CrawlDelay),
];

impl Key {
    /// The usual spelling; `None` for [`Key::Som`] and [`Key::Unknown`], which have many.
    pub fn name(self) -> Option<&'static str> {
        NAMES.iter().find(|(_, key)| *key == self).map(|(name, _)| *name)
    }

    fn of(name: &[u8], matching: KeyMatch) -> Self {
        let equals = |(known, _): &&(&str, Key)| name.eq_ignore_ascii_case(known.as_bytes());
        let is_prefix = |(known, _): &&(&str, Key)| starts_with(name, known.as_bytes());
        let found = NAMES.iter().find(equals).or_else(|| match matching {
            KeyMatch::Exact => None,
            KeyMatch::Forgiving => MISSPELLINGS.iter().chain(&FURTHER_MISSPELLINGS).find(equals),
            KeyMatch::Prefix => NAMES[..4].iter().chain(&MISSPELLINGS).find(is_prefix),
        });
        match found {
            Some(&(_, key)) => key,
            None if starts_with(name, b"som-") => Self::Som,
            None => Self::Unknown,
        }
    }
}

/// One line of a file, for tools that show or lint it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line<'a> {
    /// The line's number, from 1.
    pub number: usize,
    /// The line's bytes, without its line end.
    pub text: &'a [u8],
    /// The range of `text` that is left without the comment and the outer white space.
    pub content: Range<usize>,
    /// The content, if it has the form of a field.
    pub field: Option<Field>,
}

/// A `name: value` pair. Its ranges index [`Line::text`].
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// What the name means in the file's dialect.
    pub key: Key,
    /// The name as written.
    pub name: Range<usize>,
    /// The value as written.
    pub value: Range<usize>,
    /// False where white space stood in for the colon.
    pub has_colon: bool,
}

impl<'a> Line<'a> {
    pub(crate) fn read(number: usize, text: &'a [u8], traits: &Traits) -> Self {
        let seen = &text[..text.len().min(traits.max_line)];
        let content = trim(text, 0..scan::any_of(seen, 0, *b"#\0\0"), traits);
        let field =
            if content.is_empty() { None } else { Field::read(text, content.clone(), traits) };
        Self { number, text, content, field }
    }
}

impl Field {
    fn read(text: &[u8], content: Range<usize>, traits: &Traits) -> Option<Self> {
        let field = |name_end: usize, has_colon: bool| {
            let name = trim(text, content.start..name_end, traits);
            let value = trim(text, name_end + 1..content.end, traits);
            Self { key: Key::of(&text[name.clone()], traits.keys), name, value, has_colon }
        };
        let two_words = || {
            let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t');
            let field =
                field(content.start + text[content.clone()].iter().position(is_gap)?, false);
            (field.key != Key::Unknown && !text[field.value.clone()].iter().any(is_gap))
                .then_some(field)
        };
        let colon = scan::byte(&text[..content.end], content.start, b':');
        if colon == content.end {
            return if traits.keys == KeyMatch::Exact { None } else { two_words() };
        }
        let field = field(colon, true);
        if field.key != Key::Unknown || is_field_name(&text[field.name.clone()]) {
            Some(field)
        } else if traits.keys == KeyMatch::Forgiving {
            // In `Sitemap https://…` the only colon belongs to the value.
            two_words()
        } else {
            None
        }
    }
}

/// Keeps prose and markup that happen to hold a colon from passing as unknown records.
fn is_field_name(name: &[u8]) -> bool {
    name.first().is_some_and(u8::is_ascii_alphabetic)
        && name.iter().all(|&b| is_word_byte(b) || b == b'.')
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

pub(crate) fn starts_with(text: &[u8], prefix: &[u8]) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// No-break space, zero-width space, and a byte-order mark that was once read as Latin-1.
const INVISIBLES: [&[u8]; 3] = ["\u{A0}".as_bytes(), "\u{200B}".as_bytes(), "ï»¿".as_bytes()];

#[inline]
pub(crate) fn trim(text: &[u8], range: Range<usize>, traits: &Traits) -> Range<usize> {
    let is_space = |byte: u8| matches!(byte, b' ' | b'\t'..=b'\r');
    let Range { mut start, mut end } = range;
    loop {
        start += text[start..end].iter().take_while(|&&byte| is_space(byte)).count();
        end -= text[start..end].iter().rev().take_while(|&&byte| is_space(byte)).count();
        let rest = &text[start..end];
        if rest.is_empty()
            || (rest[0] | rest[rest.len() - 1]).is_ascii()
            || !traits.reads_editor_artefacts
        {
            return start..end;
        }
        let leading = INVISIBLES.iter().find(|mark| rest.starts_with(mark));
        match (leading, INVISIBLES.iter().find(|mark| rest.ends_with(mark))) {
            (Some(mark), _) => start += mark.len(),
            (None, Some(mark)) => end -= mark.len(),
            (None, None) => return start..end,
        }
    }
}

/// Where the line after the one that ends at `end` starts. CR, LF and CRLF each end a line.
#[inline(always)]
pub(crate) fn next_line(text: &[u8], end: usize) -> usize {
    if text.get(end..end + 2) == Some(b"\r\n") { end + 2 } else { end + 1 }
}

pub(crate) fn lines<'a>(text: &'a [u8], traits: &'static Traits) -> impl Iterator<Item = Line<'a>> {
    let mut start = 0;
    (1..).map_while(move |number| {
        text.get(start)?;
        let end = scan::line_end(text, start);
        let line = Line::read(number, &text[start..end], traits);
        start = next_line(text, end);
        Some(line)
    })
}
