//! Selects a part of a page: its outline, a section, or as much as fits.

use std::borrow::Cow;

use gatepost_page::{
    Heading, count_tokens, estimate_tokens, find_section, fitting_start, headings,
};
use gatepost_text::{count, grouped, join_some, parsable_start, shorten};

use crate::error::Error;
use crate::page::{Page, Source};
#[cfg(feature = "search")]
use crate::passages::{self, Passage};

const MAX_FRAGMENT_CHARS: usize = 200;

/// Which part of a page is wanted. The section is taken first, then its outline, then the cuts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// A heading's title, any id of the page, a function's name, or some words of a heading.
    pub section: Option<String>,
    /// Only the headings, each with the tokens of its section.
    pub outline: bool,
    /// How many levels of headings the outline has, from the highest that there is. It implies `outline`.
    pub outline_depth: Option<usize>,
    /// How many characters to skip.
    pub start_index: usize,
    /// The most tokens to return. The cut falls between blocks or, if no block fits, between lines or words.
    pub max_tokens: Option<usize>,
    /// The most characters to return. The cut may fall inside a word.
    pub max_chars: Option<usize>,
    /// A question, in one or more phrasings. The part is then the passages that answer it best,
    /// within `max_tokens` or 2,000. It cannot be combined with a section or an outline.
    #[cfg(feature = "search")]
    pub query: Vec<String>,
}

impl Selection {
    /// Whether the selection is the whole page.
    pub fn is_whole(&self) -> bool {
        let Self { section, outline, outline_depth, start_index, max_tokens, max_chars, .. } = self;
        let has_limit = outline_depth.or(*max_tokens).or(*max_chars).is_some();
        #[cfg(feature = "search")]
        let has_limit = has_limit || !self.query.is_empty();
        section.is_none() && !outline && *start_index == 0 && !has_limit
    }

    /// Refuses a part of a SOM. A front end calls it before it makes any request.
    #[doc(hidden)]
    pub fn check_for_som(&self) -> Result<(), Error> {
        let problem = "a SOM is one JSON document, so it cannot be outlined or cut";
        self.is_whole().then_some(()).ok_or_else(|| Error::Invalid(problem.to_owned()))
    }
}

/// A part of a page. The parts of one selection join to the whole, with nothing lost or repeated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Excerpt {
    /// The text of the part.
    pub content: String,
    /// The number of tokens in that text.
    pub tokens: usize,
    /// If it was cut, the `start_index` of the next part.
    pub next_index: Option<usize>,
    /// The number of characters in all the parts of the selection.
    pub total_chars: usize,
    /// The number of tokens in them.
    pub total_tokens: usize,
    /// The passages that the text holds, if the selection has a query.
    #[cfg(feature = "search")]
    pub passages: Option<Vec<Passage>>,
}

impl Excerpt {
    /// Says how long the whole is, for a part that was cut.
    #[doc(hidden)]
    pub fn describe_whole(&self) -> String {
        format!("{} ({})", count(self.total_chars, "character"), count(self.total_tokens, "token"))
    }

    /// Says that a query found nothing, if it did.
    #[doc(hidden)]
    #[cfg(feature = "search")]
    pub fn note_on_query(&self) -> Option<&'static str> {
        let note = "no passage matches, so try the words that the page would use, or its outline";
        self.passages.as_ref().is_some_and(Vec::is_empty).then_some(note)
    }
}

impl Page {
    /// Returns the selected part of the page. It is an error to name a section that the page lacks,
    /// to start past its end, or to select a part of a SOM document.
    pub fn excerpt(&self, selection: &Selection) -> Result<Excerpt, Error> {
        if self.is_som_json {
            selection.check_for_som()?;
        }
        let is_outline = selection.outline || selection.outline_depth.is_some();
        let needs_headings = is_outline || selection.section.is_some();
        if needs_headings && parsable_start(&self.content).len() < self.content.len() {
            let problem = "it has more than the limit of 4 million lines and marks for an outline or a section; read it in parts";
            return Err(Error::too_large(&self.url, problem));
        }
        let section = selection.section.as_ref().map(|name| self.section(name)).transpose()?;
        let mut text = Cow::Borrowed(section.unwrap_or(&self.content));
        #[cfg(feature = "search")]
        let passages = match (selection.query.is_empty(), needs_headings) {
            (true, _) => None,
            (false, false) if self.source == Source::Binary => {
                return Err(Error::unreadable(&self.url, self.content.trim_end()));
            }
            (false, false) => {
                let passages = passages::search_page(self, &selection.query, selection.max_tokens)?;
                text = passages::as_text(&passages).into();
                Some(passages)
            }
            (false, true) => {
                let problem =
                    "a query searches the whole page; leave out the section or the outline";
                return Err(Error::Invalid(problem.to_owned()));
            }
        };
        if is_outline {
            text = outline(&text, selection.outline_depth).into();
        }
        let after = |text: &str, chars: usize| text.char_indices().nth(chars).map(|(at, _)| at);
        let start = after(&text, selection.start_index);
        let Some(start) = start.or((selection.start_index == 0).then_some(0)) else {
            let length = count(text.chars().count(), "character");
            let problem = format!("there is no more content: it has {length}, so start below that");
            return Err(Error::Invalid(problem));
        };
        let rest = &text[start..];
        let by_chars = selection.max_chars.and_then(|chars| after(rest, chars.max(1)));
        let max_tokens = selection.max_tokens.or(self.token_budget);
        let by_tokens = max_tokens.map(|tokens| fitting_start(&text, start, tokens));
        let content = &rest[..by_chars.into_iter().chain(by_tokens).min().unwrap_or(rest.len())];
        let total_tokens =
            if text == self.content { self.tokens() } else { estimate_tokens(&text) };
        Ok(Excerpt {
            tokens: if content.len() == text.len() { total_tokens } else { count_tokens(content) },
            total_chars: text.chars().count(),
            total_tokens,
            #[cfg(feature = "search")]
            passages,
            next_index: (content.len() < rest.len())
                .then(|| selection.start_index + content.chars().count()),
            content: content.to_owned(),
        })
    }

    fn section(&self, name: &str) -> Result<&str, Error> {
        find_section(&self.content, &self.anchors, name).ok_or_else(|| {
            let quoted = |heading: Heading| format!("{:?}", shorten(&heading.title, 40));
            let titles = Vec::from_iter(headings(&self.content).into_iter().map(quoted));
            let has =
                if titles.is_empty() { "no headings".to_owned() } else { join_some(&titles, 8) };
            let remedy = match self.source {
                Source::Markdown | Source::Som => ". For an id that only its HTML has, prefer html",
                _ => "",
            };
            Error::Invalid(format!("no heading matches {name:?}; the page has {has}{remedy}"))
        })
    }

    /// A note on how to get the part that the fragment of `url` names, since a fetch gives the whole page.
    pub(crate) fn note_on_fragment(&self, url: &str) -> Option<String> {
        let fragment = url.trim().split_once('#').map(|(_, it)| it).filter(|it| !it.is_empty())?;
        let name = format!("#{}", shorten(fragment, MAX_FRAGMENT_CHARS));
        Some(match find_section(&self.content, &self.anchors, &name) {
            Some(_) => format!(
                "a fragment does not cut the page; --section {name:?} (section) gives that part"
            ),
            None => format!(
                "no part of the page is named {name:?}; --outline (outline) lists those that --section can give"
            ),
        })
    }
}

fn outline(text: &str, depth: Option<usize>) -> String {
    let headings = headings(text);
    let Some(top) = headings.iter().map(|heading| heading.level).min() else {
        return "The page has no headings.\n".to_owned();
    };
    let starts = headings.iter().map(|heading| heading.section.start);
    let ranges = starts.clone().zip(starts.skip(1).chain([text.len()]));
    let own = Vec::from_iter(ranges.map(|(start, end)| count_tokens(&text[start..end.max(start)])));
    let line = |(nth, heading): (usize, &Heading)| {
        let below = headings[nth + 1..].iter().take_while(|it| it.level > heading.level).count();
        let tokens = grouped(own[nth..=nth + below].iter().sum());
        format!("{} {} ({tokens} tokens)\n", "#".repeat(heading.level), heading.title)
    };
    let is_shown = |level: usize| depth.is_none_or(|depth| level - top < depth.max(1));
    headings.iter().enumerate().filter(|(_, it)| is_shown(it.level)).map(line).collect()
}
