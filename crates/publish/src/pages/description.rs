//! Finds the line that describes a page in llms.txt.

use gatepost_page::markdown_parser;
use pulldown_cmark::{Event, Tag, TagEnd};

const MAX_DESCRIPTION_CHARS: usize = 160;
/// A shorter text is likely a byline or a label.
const MIN_SENTENCE_BYTES: usize = 40;
/// Whether a page is mostly links is judged by this much of its text.
const SAMPLE_BYTES: usize = 4000;

/// How a page's Markdown begins, as plain text.
#[derive(Default)]
pub(super) struct Opening {
    pub heading: Option<String>,
    /// The first paragraph of prose that is in no list and no quote.
    paragraph: Option<String>,
    pub is_mostly_links: bool,
}

impl Opening {
    pub(super) fn of(markdown: &str) -> Self {
        let (mut opening, mut text, mut depth) = (Self::default(), String::new(), 0);
        let (mut is_in_link, mut linked, mut all) = (false, 0, 0);
        for event in markdown_parser(markdown) {
            match event {
                Event::Start(Tag::Heading { .. } | Tag::Paragraph) => text.clear(),
                Event::Start(Tag::BlockQuote(_) | Tag::List(_) | Tag::FootnoteDefinition(_)) => {
                    depth += 1
                }
                Event::End(
                    TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::FootnoteDefinition,
                ) => depth -= 1,
                Event::Start(Tag::Link { .. }) => is_in_link = true,
                Event::End(TagEnd::Link) => is_in_link = false,
                Event::Text(words) | Event::Code(words) => {
                    text.push_str(&words);
                    all += words.len();
                    linked += if is_in_link { words.len() } else { 0 };
                }
                Event::SoftBreak | Event::HardBreak => text.push(' '),
                Event::End(TagEnd::Heading(_)) => {
                    _ = opening.heading.get_or_insert_with(|| text.clone())
                }
                Event::End(TagEnd::Paragraph) if depth == 0 && is_prose(&text) => {
                    opening.paragraph.get_or_insert_with(|| text.clone());
                }
                _ => {}
            }
            if opening.paragraph.is_some() && all > SAMPLE_BYTES {
                break;
            }
        }
        Self { is_mostly_links: linked * 2 > all, ..opening }
    }

    pub(super) fn first_sentence(&self) -> Option<String> {
        self.paragraph.as_deref().map(|text| as_description(first_sentence(text)))
    }

    /// Some generators fill a page's meta description with the start of its text, heading and all.
    /// That gives `None`, since the first sentence reads better.
    pub(super) fn description_from(&self, meta: &str) -> Option<String> {
        let after_heading = self.heading.as_ref().and_then(|heading| meta.strip_prefix(heading));
        let has_heading = after_heading.is_some_and(|rest| {
            let is_paragraph = |text: &String| {
                rest.trim_start().starts_with(&text[..text.floor_char_boundary(20)])
            };
            rest.trim_start().starts_with(['#', '¶'])
                || self.paragraph.as_ref().is_some_and(is_paragraph)
        });
        let is_excerpt = meta.chars().count() > MAX_DESCRIPTION_CHARS
            && self.paragraph.as_deref().is_some_and(|text| meta.starts_with(first_sentence(text)));
        (!has_heading && !is_excerpt).then(|| as_description(meta))
    }
}

/// Whether a paragraph is made of sentences, and is not a byline, a formula or a grammar rule.
fn is_prose(text: &str) -> bool {
    let ends_as_a_sentence =
        text.trim_end_matches(['"', '”', ')']).ends_with(['.', '!', '?', ':', '。']);
    text.len() >= MIN_SENTENCE_BYTES && ends_as_a_sentence && !text.contains(['→', '|'])
}

/// A full stop ends the sentence only before a capital letter, so that "e.g. this" does not.
fn first_sentence(text: &str) -> &str {
    let mut ends = text.match_indices(['.', '!', '?', '。']).map(|(at, mark)| at + mark.len());
    let is_end = |&end: &usize| {
        let mut after = text[end..].chars();
        end >= MIN_SENTENCE_BYTES
            && (text[..end].ends_with('。')
                || after.next() == Some(' ') && after.next().is_some_and(char::is_uppercase))
    };
    &text[..ends.find(is_end).unwrap_or(text.len())]
}

/// Puts `text` on one line, and cuts it between two words if it is too long for a description.
fn as_description(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    let Some((end, _)) = text.char_indices().nth(MAX_DESCRIPTION_CHARS) else {
        return text.trim_end_matches(':').to_owned();
    };
    let whole_words = text[..end].rsplit_once(' ').map_or(&text[..end], |(words, _)| words);
    format!("{}…", whole_words.trim_end_matches([',', ';', ':']))
}
