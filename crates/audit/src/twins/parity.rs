//! Finds what a twin lacks of its page's main content.
//!
//! A twin is often the page's source, which has the same words in other markup. So only words are
//! compared, in runs of three, and a block is missing if the twin has less than half of its runs.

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
    fn add(&mut self, block: &Block, size: usize, is_missing: bool) {
        self.of += size;
        if is_missing {
            self.count += size;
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
        for (nth, block) in expected.blocks.iter().enumerate() {
            let words = word_hashes(&block.text);
            match block.kind {
                _ if words.is_empty() => {}
                // A source has its title in front matter, or leaves it to the navigation.
                BlockKind::Heading(level) if level == 1 || nth == 0 => {}
                BlockKind::Heading(_) => {
                    comparison.headings.add(block, 1, !index.has_heading(&block.text))
                }
                BlockKind::Code => comparison.code_blocks.add(block, 1, !index.has_most_of(&words)),
                BlockKind::Text => {
                    comparison.text.add(block, words.len(), !index.has_most_of(&words))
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
}

impl TwinIndex {
    fn new(twin: &PlainText) -> Self {
        let words = Vec::from_iter(twin.blocks.iter().flat_map(|block| word_hashes(&block.text)));
        let runs = (1..=RUN_WORDS).flat_map(|length| words.windows(length)).map(run_hash).collect();
        let mut headings = HashSet::new();
        for Block { kind, text } in &twin.blocks {
            // A source may have a heading as a line in bold, or as a component's attribute. It may
            // also follow one with an id or a badge.
            let names: Vec<&str> = match kind {
                BlockKind::Heading(_) => text.split(['{', '<']).take(1).chain([&**text]).collect(),
                _ => text
                    .lines()
                    .flat_map(|line| line.split('"').skip(1).step_by(2).chain([line]))
                    .collect(),
            };
            headings.extend(
                names
                    .into_iter()
                    .filter(|it| it.len() < 300 || *kind != BlockKind::Text)
                    .map(heading_key),
            );
        }
        Self { runs, headings }
    }

    fn has_heading(&self, text: &str) -> bool {
        self.headings.contains(&heading_key(text))
    }

    fn has_most_of(&self, words: &[u64]) -> bool {
        let runs = words.windows(RUN_WORDS.min(words.len()));
        let all = runs.len();
        runs.filter(|run| self.runs.contains(&run_hash(run))).count() * 2 >= all
    }
}

fn run_hash(words: &[u64]) -> u64 {
    words.iter().fold(0, |hash, word| hash.rotate_left(21) ^ word)
}

/// A heading's letters and digits, without the number that a generator may have put before it.
fn heading_key(text: &str) -> String {
    let unnumbered = text.trim_start_matches(|c: char| !c.is_alphabetic());
    let name = if unnumbered.is_empty() { text } else { unnumbered };
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
