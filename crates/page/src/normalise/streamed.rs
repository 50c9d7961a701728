//! React's streamed parts. The server sends a placeholder with a fallback, such as "Loading…", and
//! later the real part in a hidden element, which a script moves to the placeholder.

use std::collections::{HashMap, HashSet};

use scraper::{ElementRef, Html};

use crate::tree::{Element, HtmlNode};

/// A segment's id is `S:n`. Its placeholder is `B:n` if that has a fallback, or else `P:n`.
pub(super) struct Segments<'h> {
    /// The segments that have not been moved yet, by number.
    waiting: HashMap<&'h str, ElementRef<'h>>,
    placeholders: HashSet<&'h str>,
}

impl<'h> Segments<'h> {
    pub(super) fn of(html: &'h Html) -> Self {
        let elements = || html.tree.nodes().filter_map(ElementRef::wrap);
        let placeholders: HashSet<_> = elements().filter_map(placeholder_number).collect();
        let segments = elements()
            .take_while(|_| !placeholders.is_empty())
            .filter_map(|it| Some((it.value().id()?.strip_prefix("S:")?, it)));
        Self { waiting: segments.collect(), placeholders }
    }

    /// Whether `element` is a segment that belongs somewhere else.
    pub(super) fn has_place(&self, element: ElementRef<'_>) -> bool {
        let number = || element.value().id()?.strip_prefix("S:");
        !self.placeholders.is_empty() && number().is_some_and(|it| self.placeholders.contains(it))
    }

    /// Whether `element` is a segment whose placeholder is missing, so that it is shown where it is.
    pub(super) fn is_unclaimed(&self, element: &Element<'_>) -> bool {
        let number = element.id.and_then(|id| id.strip_prefix("S:"));
        number.is_some_and(|number| !self.placeholders.contains(number))
    }

    /// Takes the segment of a placeholder, and skips its fallback among the `following` siblings.
    pub(super) fn claim(
        &mut self,
        placeholder: ElementRef<'h>,
        following: &mut impl Iterator<Item = HtmlNode<'h>>,
    ) -> Option<ElementRef<'h>> {
        let segment = self.waiting.remove(placeholder_number(placeholder)?)?;
        let comment = |node: HtmlNode<'h>| node.value().as_comment().map(|it| &**it);
        // Comments bracket a fallback, and those of inner boundaries may stand within it.
        let mut open = usize::from(placeholder.prev_sibling().and_then(comment) == Some("$?"));
        while open > 0 {
            match following.next().map_or(Some("/$"), comment) {
                Some("/$") => open -= 1,
                Some("$" | "$?" | "$!") => open += 1,
                _ => {}
            }
        }
        Some(segment)
    }
}

fn placeholder_number(element: ElementRef<'_>) -> Option<&str> {
    let id = (element.value().name() == "template").then(|| element.value().id())??;
    id.strip_prefix("B:").or(id.strip_prefix("P:"))
}
