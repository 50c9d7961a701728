//! The headers, meta elements and links with which a page's own response states its terms.

use gatepost_evidence::Headers;
use gatepost_llms::Relations;
use gatepost_page::Head;
use gatepost_polite::HeapSize;
use serde::{Deserialize, Serialize};
use url::Url;

const HEADERS: [&str; 5] =
    ["content-signal", "content-usage", "tdm-policy", "tdm-reservation", "x-robots-tag"];
const MAX_HEADERS: usize = 100;

/// This is the form that is stored on disk.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct PageSignals {
    /// A meta element is held as the header that it stands for. Meta elements come first, since
    /// they override headers.
    pub(super) headers: Vec<(String, String)>,
    pub(super) licenses: Vec<Url>,
    /// The llms.txt that the page links to with `rel="describedby"`.
    pub llms_txt: Option<Url>,
}

impl HeapSize for PageSignals {
    fn heap_size(&self) -> usize {
        self.headers.iter().map(|(name, value)| name.len() + value.len()).sum()
    }
}

impl PageSignals {
    pub(crate) fn of(
        headers: &Headers,
        head: Option<&Head>,
        relations: &Relations,
        agent: &str,
    ) -> Self {
        let metas = head.iter().flat_map(|head| &head.metas).filter_map(|(name, content)| {
            let is_robots = name == "robots" || name.eq_ignore_ascii_case(agent);
            let header = if is_robots { "x-robots-tag" } else { name };
            (is_robots || name.starts_with("tdm-")).then_some((header, content.as_str()))
        });

        Self {
            headers: terms_headers(metas.take(MAX_HEADERS).chain(headers.iter())),
            licenses: relations.licenses.clone(),
            llms_txt: relations.llms_txt.first().cloned(),
        }
    }
}

/// Those of `headers` that state terms.
pub(crate) fn terms_headers<'h>(
    headers: impl Iterator<Item = (&'h str, &'h str)>,
) -> Vec<(String, String)> {
    let kept = headers.filter(|(name, _)| HEADERS.contains(name));
    kept.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}
