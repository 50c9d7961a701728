//! The order in which a page's forms are tried. Our own extraction from the HTML always comes last.

use crate::options::{FetchOptions, Form, Prefer};
use crate::page::Source;

/// A step is one place where a fetch looks for the page in Markdown or SOM.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// The `SOM-Endpoint` of robots.txt, if it gives this form.
    Endpoint(Source),
    /// A twin that a cached llms.txt lists, which saves the request for the page.
    CachedLlmsTxt,
    /// The response from the page's own URL, unless that is HTML.
    PageItself,
    /// An alternate in this form that the page links to.
    Linked(Source),
    /// A twin that the page's llms.txt lists.
    LlmsTxt,
}

impl Step {
    pub(super) fn order(options: &FetchOptions) -> &'static [Self] {
        use Source::{Markdown, Som};
        use Step::{CachedLlmsTxt, Endpoint, Linked, LlmsTxt, PageItself};
        match options.prefer {
            _ if options.form != Form::Markdown => &[],
            Some(Prefer::Html) => &[],
            None => &[
                Endpoint(Markdown),
                CachedLlmsTxt,
                PageItself,
                Linked(Markdown),
                LlmsTxt,
                Endpoint(Som),
                Linked(Som),
            ],
            Some(Prefer::Markdown) => &[
                CachedLlmsTxt,
                PageItself,
                Linked(Markdown),
                LlmsTxt,
                Endpoint(Markdown),
                Endpoint(Som),
                Linked(Som),
            ],
            Some(Prefer::Som) => &[
                Endpoint(Som),
                Endpoint(Markdown),
                PageItself,
                Linked(Som),
                Linked(Markdown),
                LlmsTxt,
            ],
        }
    }

    /// The form that the step looks for.
    pub(super) fn source(self) -> Source {
        match self {
            Self::Endpoint(source) | Self::Linked(source) => source,
            _ => Source::Markdown,
        }
    }
}
