//! The rules that one page gives in its headers and meta elements.

use gatepost_evidence::{Content, Response, RobotsTag};
use gatepost_page::Document;

/// Meta elements are looked for in this many bytes at the start of a page.
const MAX_HEAD_BYTES: usize = 256 << 10;
const TDM: &str = "tdm-reservation";

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PageTags {
    pub for_all: RobotsTag,
    /// Bing defines rules about AI of its own, which sites address to it by name.
    pub for_bing: RobotsTag,
    /// Whether TDMRep reserves the rights of text and data mining.
    pub is_tdm_reserved: bool,
}

impl PageTags {
    pub(crate) fn of(response: &Response, content: &Content<'_>) -> Self {
        let mut values = Vec::from_iter(response.headers.all("x-robots-tag").map(str::to_owned));
        let start = &content.text[..content.text.floor_char_boundary(MAX_HEAD_BYTES)];
        let head = start.split("</head>").next().unwrap_or_default().to_ascii_lowercase();
        // Most pages have no such rule, and a substring search is cheaper than parsing them.
        let words = ["noai", "noindex", "none", "ai-training", "ai-grounding"];
        let may_have_rules = (head.contains("robots") || head.contains("bingbot"))
            && words.iter().any(|word| head.contains(word));
        let mut reservation = response.headers.get(TDM).map(str::to_owned);
        if (may_have_rules || head.contains(TDM))
            && let Ok(document) = Document::parse(&head, &response.url)
        {
            for (name, value) in &document.head.metas {
                values.extend(RobotsTag::header_of_meta(name, value));
                reservation = (name == TDM).then(|| value.clone()).or(reservation);
            }
        }
        let tag_for = |token| {
            values
                .iter()
                .map(|it| RobotsTag::parse(it, token))
                .fold(RobotsTag::default(), RobotsTag::or)
        };
        Self {
            for_all: tag_for("*"),
            for_bing: tag_for("bingbot"),
            is_tdm_reserved: reservation.as_deref() == Some("1"),
        }
    }
}
