//! Writes links, and resolves the destinations of links and images.

use url::{ParseError, Position, Url};

use super::{Renderer, destination, escape};
use crate::tree::Element;

/// How many targets are remembered. Another link to one of them is written as plain text.
const RECENT_TARGETS: usize = 4;
/// A longer target is data, not an address.
const MAX_URL_BYTES: usize = 2048;
/// Past this much output, links lose their targets, which could otherwise multiply a page's size.
const TARGETS_UNTIL_BYTES: usize = 24 << 20;

impl Renderer<'_> {
    pub(super) fn link(&mut self, link: &Element<'_>) {
        let target = link.attribute("href").and_then(|href| self.target(href));
        // A link from an image to a larger copy of it is of no use to a reader of text.
        let is_worth_writing = |target: &String| {
            !self.writer.is_in_span("[")
                && !self.recent_targets.contains(target)
                && (link.stats.text > 0 || !is_image_file(target))
        };
        let Some(target) = target.filter(is_worth_writing) else { return self.children(link) };
        let start = self.writer.len();
        self.writer.begin_link(&target);
        self.children(link);
        self.writer.end_span();
        if self.writer.len() > start && link.stats.text > 0 {
            self.recent_targets.truncate(RECENT_TARGETS - 1);
            self.recent_targets.push_front(target);
        }
    }

    /// The destination of a link or an image, unless it is this page or no address.
    pub(super) fn target(&self, reference: &str) -> Option<String> {
        let reference = reference.trim();
        if reference.starts_with('#') && self.base == self.page
            || self.written_before + self.writer.len() > TARGETS_UNTIL_BYTES
        {
            return None;
        }
        match absolute(self.base, reference) {
            Some(url) => (url[..Position::AfterQuery] != self.page[..Position::AfterQuery])
                .then(|| destination(&url)),
            None => (self.base.cannot_be_a_base()
                && (1..MAX_URL_BYTES).contains(&reference.len())
                && Url::parse(reference) == Err(ParseError::RelativeUrlWithoutBase))
            .then(|| escape::relative_destination(reference)),
        }
    }
}

/// The URL that a reference leads to, unless that is a script or data.
pub(crate) fn absolute(base: &Url, reference: &str) -> Option<Url> {
    let url =
        (1..MAX_URL_BYTES).contains(&reference.len()).then(|| base.join(reference).ok())??;
    matches!(url.scheme(), "http" | "https" | "mailto" | "tel" | "ftp").then_some(url)
}

fn is_image_file(target: &str) -> bool {
    let path = target.split(['?', '#']).next().unwrap_or_default();
    [".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg"].iter().any(|end| path.ends_with(end))
}
