//! The options of one fetch.

use gatepost_page::Coverage;
use gatepost_robots::Use;

/// How to fetch a page. Start from the default, and set fields.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct FetchOptions {
    /// What the page is for. It is refused if the site disallows that use, and the page itself is
    /// always requested, so that its headers are seen.
    pub purpose: Option<Use>,
    /// Which form to try first. By default: a Markdown endpoint, the publisher's Markdown, the site's
    /// SOM, and last our own extraction.
    pub prefer: Option<Prefer>,
    /// Whether to keep navigation, sidebars and footer. Forms that lack them are then skipped.
    pub full_page: bool,
    /// The format of [`Page::content`](crate::Page::content).
    pub form: Form,
    /// Whether the page's links are wanted, which takes its HTML even if it has a better form.
    pub(crate) reads_links: bool,
}

/// The form of a page to try first.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Prefer {
    /// The publisher's own Markdown.
    Markdown,
    /// The site's Semantic Object Model.
    Som,
    /// Our extraction from the HTML, and no other.
    Html,
}

/// The format in which an HTML page is returned.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Form {
    /// Markdown, from whichever source.
    #[default]
    Markdown,
    /// The HTML as it came, decoded. A PDF or another binary file is in [`Page::bytes`](crate::Page::bytes).
    Raw,
    /// A Semantic Object Model that we compile from the HTML, as JSON.
    Som,
}

impl FetchOptions {
    /// Whether the page's own URL must answer, so that its headers or its links are seen.
    pub(crate) fn needs_own_response(&self) -> bool {
        self.purpose.is_some() || self.reads_links
    }

    pub(crate) fn coverage(&self) -> Coverage {
        if self.full_page { Coverage::FullPage } else { Coverage::MainContent }
    }
}
