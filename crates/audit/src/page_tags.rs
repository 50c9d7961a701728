//! The rules that one page gives in `X-Robots-Tag` headers and robots meta elements.

use gatepost_evidence::{BodyFormat, Content, Response, RobotsTag};
use gatepost_page::Document;

/// Meta elements are looked for in this many bytes at the start of a page.
const MAX_HEAD_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PageTags {
    pub for_all: RobotsTag,
    /// Bing defines rules about AI of its own, which sites address to it by name.
    pub for_bing: RobotsTag,
}

impl PageTags {
    pub(crate) fn of(response: &Response, content: &Content<'_>) -> Self {
        let mut values = Vec::from_iter(response.headers.all("x-robots-tag").map(str::to_owned));
        let start = &content.text[..content.text.floor_char_boundary(MAX_HEAD_BYTES)];
        let head = start.split("</head>").next().unwrap_or_default().to_ascii_lowercase();
        // Most pages have no such rule, and a substring search is cheaper than parsing them.
        let words = ["noai", "noindex", "none", "ai-training", "ai-grounding"];
        if content.format == BodyFormat::Html
            && (head.contains("robots") || head.contains("bingbot"))
            && words.iter().any(|word| head.contains(word))
            && let Ok(document) = Document::parse(&head, &response.url)
        {
            let metas = document.head.metas.iter();
            values.extend(metas.filter_map(|(name, rules)| RobotsTag::header_of_meta(name, rules)));
        }
        let tag_for = |token| {
            values
                .iter()
                .map(|it| RobotsTag::parse(it, token))
                .fold(RobotsTag::default(), RobotsTag::or)
        };
        Self { for_all: tag_for("*"), for_bing: tag_for("bingbot") }
    }
}
