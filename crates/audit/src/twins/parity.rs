//! Finds what a twin lacks of its page's main content.
//!
//! A twin is often the page's source, which has the same words in other markup. So only words are
//! compared, in runs of three, and each block of the page is looked for anywhere in the twin.

use std::collections::HashSet;

use gatepost_evidence::{Content, Response};
use gatepost_page::{Coverage, Document, Selectors, decode_html};
use gatepost_site::page_key;
use gatepost_text::shorten;
use url::Url;

use super::text::{Block, BlockKind, PlainText, word_hashes};

const RUN_WORDS: usize = 3;
/// A twin lacks much text if it lacks this share of the page's words, and at least this many.
const MUCH_TEXT_PERCENT: usize = 15;
const MUCH_TEXT_WORDS: usize = 12;
const MAX_HEADING_BYTES: usize = 300;
const EXAMPLE_CHARS: usize = 50;
const MAX_EXAMPLES: usize = 3;

#[derive(Debug)]
pub(crate) struct TwinComparison {
    /// The URL at which the twin was checked.
    pub twin: Url,
    pub page: Url,
    pub headings: Missing,
    pub code_blocks: Missing,
    /// It counts words.
    pub text: Missing,
    /// The twin's links, each with whether the page has the same link.
    pub links: Vec<(Url, bool)>,
}

/// How much of one kind of content is missing.
#[derive(Debug, Default)]
pub(crate) struct Missing {
    pub count: usize,
    pub of: usize,
    /// The start of the first few missing blocks.
    pub examples: Vec<String>,
}

impl Missing {
    fn add(&mut self, block: &Block, size: usize, missing: usize) {
        self.of += size;
        if missing > 0 {
            self.count += missing;
            if self.examples.len() < MAX_EXAMPLES {
                let start =
                    Vec::from_iter(block.text.split_whitespace().take(EXAMPLE_CHARS)).join(" ");
                self.examples.push(shorten(&start, EXAMPLE_CHARS).into_owned());
            }
        }
    }
}

impl TwinComparison {
    /// Gives `None` if the page has no content to compare with.
    pub(crate) fn of(
        url: Url,
        twin: &Response,
        page: &Response,
        selectors: &Selectors,
    ) -> Option<Self> {
        let mut document =
            Document::parse(&decode_html(&page.body, page.headers.charset()), &page.url).ok()?;
        document.apply(selectors);
        let conversion =
            Some(document.convert(Coverage::MainContent)).filter(|it| !it.needs_script)?;
        let (expected, found) =
            (PlainText::of(&conversion.markdown), PlainText::of(&Content::of(twin).text));
        let page_links = expected.links.iter().filter_map(|link| page.url.join(link).ok());
        let page_links = HashSet::<String>::from_iter(page_links.map(|url| page_key(&url)));
        let twin_links = found
            .links
            .iter()
            .filter(|link| !link.starts_with('#'))
            .filter_map(|link| twin.url.join(link).ok());
        let mut seen = HashSet::new();
        let links = twin_links
            .filter(|url| seen.insert(page_key(url)))
            .map(|url| (page_links.contains(&page_key(&url)), url));
        let mut comparison = Self {
            twin: url,
            page: page.url.clone(),
            headings: Missing::default(),
            code_blocks: Missing::default(),
            text: Missing::default(),
            links: links.map(|(is_on_page, url)| (url, is_on_page)).collect(),
        };
        let index = TwinIndex::new(&found);
        let headings = expected.blocks.iter().filter(|it| matches!(it.kind, BlockKind::Heading(_)));
        let page_headings = HashSet::from_iter(headings.map(|it| heading_key(&it.text)));
        let title =
            expected.blocks.iter().position(|it| it.kind == BlockKind::Heading(1)).unwrap_or(0);
        for (nth, block) in expected.blocks.iter().enumerate() {
            let words = word_hashes(&block.text);
            match block.kind {
                _ if words.is_empty() => {}
                // A source has its title in front matter, or leaves it to the navigation.
                BlockKind::Heading(_) if nth == title => {}
                BlockKind::Heading(_) => {
                    let is_missing = !index.has_heading(&block.text, &page_headings);
                    comparison.headings.add(block, 1, usize::from(is_missing));
                }
                BlockKind::Code => {
                    comparison.code_blocks.add(block, 1, index.missing_of(&words).min(1))
                }
                BlockKind::Text => {
                    comparison.text.add(block, words.len(), index.missing_of(&words))
                }
            }
        }
        Some(comparison)
    }

    pub(crate) fn lacks_much_text(&self) -> bool {
        self.text.count >= MUCH_TEXT_WORDS
            && self.text.count * 100 >= self.text.of * MUCH_TEXT_PERCENT
    }
}

struct TwinIndex {
    /// A hash of each run of up to [`RUN_WORDS`] words.
    runs: HashSet<u64>,
    /// The texts that could be a heading, by [`heading_key`].
    headings: HashSet<String>,
    /// The same without their numbers.
    unnumbered_headings: HashSet<String>,
}

impl TwinIndex {
    fn new(twin: &PlainText) -> Self {
        let words = Vec::from_iter(twin.blocks.iter().flat_map(|block| word_hashes(&block.text)));
        let runs = (1..=RUN_WORDS).flat_map(|length| words.windows(length)).map(run_hash).collect();
        let names = Vec::from_iter(twin.blocks.iter().flat_map(possible_headings));
        Self {
            runs,
            headings: names.iter().map(|name| heading_key(name)).collect(),
            unnumbered_headings: names
                .iter()
                .map(|name| heading_key(without_number(name)))
                .collect(),
        }
    }

    /// A generator may add a number before a heading, or a badge after it. `page_headings` keeps one
    /// heading of the page from passing for another.
    fn has_heading(&self, text: &str, page_headings: &HashSet<String>) -> bool {
        let without_badge = text.trim().rsplit_once(' ').map_or(text, |(start, _)| start);
        let is_there = |key: String| self.headings.contains(&key) && !page_headings.contains(&key);
        let key = heading_key(text);
        self.headings.contains(&key)
            || self.unnumbered_headings.contains(&key)
            || [without_number(text), without_badge].map(heading_key).into_iter().any(is_there)
    }

    /// How many of a block's words the twin lacks. A few runs may differ by markup alone, and count as none.
    fn missing_of(&self, words: &[u64]) -> usize {
        let runs = words.windows(RUN_WORDS.min(words.len()));
        let all = runs.len();
        let missing = runs.filter(|run| !self.runs.contains(&run_hash(run))).count();
        let is_missing = missing * 2 > all || missing * 4 > all && missing >= MUCH_TEXT_WORDS;
        if is_missing { words.len() * missing / all } else { 0 }
    }
}

/// A source may have a heading as a line in bold, or as a component's attribute. It may also give one
/// an id, a badge or the name of an emoji.
fn possible_headings(Block { kind, text }: &Block) -> Vec<String> {
    if let BlockKind::Heading(_) = kind {
        let start = text.split(['{', '<']).next().unwrap_or_default();
        let words = start.split(' ').filter(|word| !(word.starts_with(':') && word.ends_with(':')));
        return vec![text.clone(), Vec::from_iter(words).join(" ")];
    }
    let lines = text.lines().flat_map(|line| line.split('"').skip(1).step_by(2).chain([line]));
    lines.filter(|it| it.len() <= MAX_HEADING_BYTES).map(str::to_owned).collect()
}

fn run_hash(words: &[u64]) -> u64 {
    words.iter().fold(0, |hash, word| hash.rotate_left(21) ^ word)
}

/// A heading's letters and digits.
fn heading_key(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn without_number(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphabetic())
}
