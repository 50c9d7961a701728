//! What a page's own response says, beside its content.

use gatepost_evidence::Headers;
use gatepost_llms::Relations;
use gatepost_page::Head;
use serde::{Deserialize, Serialize};
use url::Url;

const HEADERS: [&str; 5] =
    ["content-signal", "content-usage", "tdm-policy", "tdm-reservation", "x-robots-tag"];
const MAX_HEADERS: usize = 100;

/// It is stored in this form.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Marks {
    /// Meta elements are here as the headers that they stand for, and come first, since they override them.
    pub(super) headers: Vec<(String, String)>,
    pub(super) licenses: Vec<Url>,
    /// By `describedby`.
    pub llms_txt: Option<Url>,
}

impl Marks {
    pub(crate) fn of(
        headers: &Headers,
        head: Option<&Head>,
        relations: &Relations,
        token: &str,
    ) -> Self {
        let metas =
            head.iter().flat_map(|head| &head.metas).filter_map(|(name, content)| {
                match name.as_str() {
                    name if name == "robots" || name.eq_ignore_ascii_case(token) => {
                        Some(("x-robots-tag", content.as_str()))
                    }
                    name => name.starts_with("tdm-").then_some((name, content.as_str())),
                }
            });
        let headers = metas
            .take(MAX_HEADERS)
            .chain(headers.iter())
            .filter(|(name, _)| HEADERS.contains(name));
        Self {
            headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            licenses: relations.licenses.clone(),
            llms_txt: relations.llms_txt.first().cloned(),
        }
    }
}
