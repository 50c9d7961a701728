//! One path pattern, for other files and settings that borrow the syntax of robots.txt.

use crate::dialect::{Dialect, Traits};
use crate::path::Path;
use crate::table::Shape;
use crate::{escape, glob, parse};

/// The value of an `Allow` or `Disallow` rule: a path prefix, in which `*` stands for any text and
/// a final `$` for the end of the URL.
///
/// It matches as a rule does in [`Dialect::Rfc9309`], so percent-encoding makes no difference.
/// Unlike a whole file, a pattern makes no exception for `/robots.txt`.
///
/// ```
/// use gatepost_robots::Pattern;
///
/// let pattern = Pattern::new("/café/*.pdf$");
/// assert!(pattern.matches("https://example.test/caf%C3%A9/menu.pdf"));
/// assert!(!pattern.matches("/café/menu.pdf?page=2"));
/// assert_eq!(pattern.as_str(), "/caf%C3%A9/*.pdf$");
/// ```
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Pattern(String);

impl Pattern {
    /// Reads a pattern as the parser reads a rule's value: space around it is ignored, and `#`
    /// starts a comment. An empty pattern matches nothing.
    pub fn new(pattern: &str) -> Self {
        let value = pattern.split_once('#').map_or(pattern, |(value, _)| value).trim_ascii();
        let mut normalized = Vec::new();
        escape::push_pattern(&mut normalized, value.as_bytes(), Dialect::Rfc9309.traits());
        Self(String::from_utf8_lossy(&normalized).into_owned())
    }

    /// Whether the pattern matches the path and query of `url`, which may also be a bare path.
    pub fn matches(&self, url: &str) -> bool {
        let traits = Dialect::Rfc9309.traits();
        !self.0.is_empty()
            && matches_path(self.0.as_bytes(), &Path::of(url.as_bytes(), traits), traits)
    }

    /// The pattern with its percent-encoding normalised. Of two rules that match a URL, the one
    /// that is longer in this form decides.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Whether `pattern`, which is already normalised, matches `path`.
pub(crate) fn matches_path(pattern: &[u8], path: &Path<'_>, traits: &Traits) -> bool {
    match parse::shape_of(pattern, traits) {
        Shape::QuerySeparators => glob::matches(pattern, path.with_decoded_query()),
        _ => glob::matches(pattern, path.bytes()),
    }
}
