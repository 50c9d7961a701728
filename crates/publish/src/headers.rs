//! The headers that every way of serving a site agrees on.

pub(crate) const PLAIN: &str = "text/plain; charset=utf-8";
pub(crate) const MARKDOWN: &str = "text/markdown; charset=utf-8";
/// A change is seen within minutes, and an outage not for a day.
pub(crate) const FILE_CACHE: &str =
    "public, max-age=300, stale-while-revalidate=600, stale-if-error=86400";
/// What follows a twin's URL in `Link`.
pub(crate) const TWIN_RELATION: &str = r#"rel="alternate"; type="text/markdown""#;
pub(crate) const LLMS_LINK: &str = r#"</llms.txt>; rel="describedby""#;
