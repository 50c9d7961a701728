//! The `Accept` headers that a fetch sends.

pub(super) const MARKDOWN_FIRST: &str = "text/markdown, text/html;q=0.9, */*;q=0.8";
pub(super) const HTML_FIRST: &str = "text/html, application/xhtml+xml, */*;q=0.8";
pub(super) const MARKDOWN: &str = "text/markdown, text/plain;q=0.9, */*;q=0.1";
pub(super) const SOM: &str = "application/som+json, application/json;q=0.9, */*;q=0.1";

pub(super) const ALL: [&str; 4] = [MARKDOWN_FIRST, HTML_FIRST, MARKDOWN, SOM];

pub(super) fn is_for_alternate(accept: &str) -> bool {
    [MARKDOWN, SOM].contains(&accept)
}
