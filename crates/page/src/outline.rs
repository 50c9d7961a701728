//! The headings of a Markdown text, and the section under each.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const TITLE_WITHIN_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Heading {
    pub level: usize,
    pub title: String,
    /// The bytes from the heading to the next one of its level or above.
    pub section: Range<usize>,
}

/// A parser of the Markdown that we write, for as much of `markdown` as is within the limit on marks.
pub fn markdown_parser(markdown: &str) -> Parser<'_> {
    let mut options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    options.insert(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    Parser::new_ext(gatepost_text::parsable_start(markdown), options)
}

pub fn headings(markdown: &str) -> Vec<Heading> {
    let (mut headings, mut is_inside) = (Vec::<Heading>::new(), false);
    // The headings whose sections are open, and for each open block quote, its end and the length
    // of `open` at its start.
    let (mut open, mut quotes) = (Vec::<usize>::new(), Vec::<(usize, usize)>::new());
    for (event, range) in markdown_parser(markdown).into_offset_iter() {
        match (event, headings.last_mut().filter(|_| is_inside)) {
            (Event::Start(Tag::BlockQuote(_)), _) => quotes.push((range.end, open.len())),
            (Event::End(TagEnd::BlockQuote(_)), _) => {
                open.truncate(quotes.pop().unwrap_or_default().1)
            }
            (Event::Start(Tag::Heading { level, .. }), _) => {
                let (level, start) = (level as usize, line_start(markdown, range.start));
                // A heading in a quote ends no section outside it, and its own ends with the quote.
                let (end, outside) = quotes.last().copied().unwrap_or((markdown.len(), 0));
                while open.len() > outside
                    && let Some(ended) = open.pop_if(|nth| headings[*nth].level >= level)
                {
                    headings[ended].section.end = start;
                }
                open.push(headings.len());
                headings.push(Heading { level, title: String::new(), section: start..end });
                is_inside = true;
            }
            (Event::End(TagEnd::Heading(_)), _) => is_inside = false,
            (Event::Text(text) | Event::Code(text), Some(heading)) => heading.title.push_str(&text),
            (Event::SoftBreak, Some(heading)) => heading.title.push(' '),
            _ => {}
        }
    }
    headings
}

/// The title in a text's front matter, or else its first heading.
pub fn title(markdown: &str) -> Option<String> {
    let start = &markdown[..markdown.floor_char_boundary(TITLE_WITHIN_BYTES)];
    let front_matter = start.strip_prefix("---").and_then(|it| it.split_once("\n---"));
    let stated =
        front_matter.and_then(|(it, _)| it.lines().find_map(|it| it.strip_prefix("title:")));
    let stated = stated.map(|title| title.trim().trim_matches(['"', '\'']).to_owned());
    stated.or_else(|| Some(headings(start).into_iter().next()?.title)).filter(|it| !it.is_empty())
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at.min(text.len())]).map_or(0, |end| end + 1)
}
