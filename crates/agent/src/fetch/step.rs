//! The order in which a page's forms are tried. Our own extraction always comes last.

use crate::{FetchOptions, Form, Prefer, Source};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Endpoint(Source),
    /// One that an llms.txt in the cache lists, which spares the request for the page.
    KnownTwin,
    /// Whatever the page's own URL gives, unless it is HTML.
    AsServed,
    Linked(Source),
    ListedTwin,
}

impl Step {
    pub(super) fn order(options: &FetchOptions) -> &'static [Self] {
        use Source::{Markdown, Som};
        use Step::{AsServed, Endpoint, KnownTwin, Linked, ListedTwin};
        match options.prefer {
            _ if options.form != Form::Markdown => &[],
            Some(Prefer::Html) => &[],
            None => &[
                Endpoint(Markdown),
                KnownTwin,
                AsServed,
                Linked(Markdown),
                ListedTwin,
                Endpoint(Som),
                Linked(Som),
            ],
            Some(Prefer::Markdown) => &[
                KnownTwin,
                AsServed,
                Linked(Markdown),
                ListedTwin,
                Endpoint(Markdown),
                Endpoint(Som),
                Linked(Som),
            ],
            Some(Prefer::Som) => &[
                Endpoint(Som),
                Endpoint(Markdown),
                AsServed,
                Linked(Som),
                Linked(Markdown),
                ListedTwin,
            ],
        }
    }
}
