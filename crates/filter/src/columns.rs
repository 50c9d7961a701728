//! Which columns of a corpus hold a row's URL and date.

use gatepost_text::join_some;

use crate::error::CorpusProblem;

/// Where corpora such as FineWeb, Dolma and RedPajama have the URL.
const URL_COLUMNS: [&str; 5] = ["url", "metadata.url", "meta.url", "uri", "metadata.uri"];

/// A column inside another is named with a dot, as in `metadata.url`. Letter case does not matter.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub url: Option<String>,
    pub date: Option<String>,
}

impl Columns {
    /// The names to try for the URL, in order.
    pub(crate) fn url_names(&self) -> impl Iterator<Item = &str> {
        self.url
            .as_deref()
            .into_iter()
            .chain(URL_COLUMNS.into_iter().filter(|_| self.url.is_none()))
    }

    pub(crate) fn no_url(&self, found: &[String]) -> CorpusProblem {
        let wanted = self.url.clone().unwrap_or("url or metadata.url".to_owned());
        CorpusProblem::NoColumn {
            what: "URL",
            wanted,
            found: join_some(found, 20),
            flag: "--url-column",
        }
    }

    pub(crate) fn no_date(&self, found: &[String]) -> CorpusProblem {
        let wanted = self.date.clone().unwrap_or_default();
        CorpusProblem::NoColumn {
            what: "date",
            wanted,
            found: join_some(found, 20),
            flag: "--date-column",
        }
    }
}
