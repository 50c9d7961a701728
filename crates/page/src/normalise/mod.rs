//! The second stage: from the parsed HTML to a tree of what a reader gets to see, in which each
//! construct has one form. Roles and structure decide first, and class names only after them.

mod admonitions;
mod code;
mod code_lines;
mod compose;
mod footnotes;
mod headings;
mod hidden;
mod icons;
mod images;
mod math;
mod roles;
mod ruby;
mod spacing;
mod streamed;
mod structured;
mod styles;
mod tabs;
mod tasks;

use scraper::Html;

pub(crate) use self::images::is_icon;
use crate::Head;
use crate::tree::Element;

pub(crate) fn body<'h>(html: &'h Html, head: &'h Head) -> Element<'h> {
    let mut body = compose::body(html);
    tabs::normalise(&mut body);
    hidden::reveal(&mut body);
    // These take what they need from hidden elements, so they run before those are removed.
    body.rewrite(&mut |element| {
        roles::normalise(element);
        math::normalise(element);
        images::normalise(element);
        tasks::normalise(element);
        icons::normalise(element);
        admonitions::normalise(element);
    });
    body.rewrite(&mut |element| {
        hidden::remove_children(element);
        headings::normalise(element);
        code::normalise(element);
        ruby::normalise(element);
        spacing::normalise(element);
    });
    math::find_delimited(&mut body, head.typesets_math);
    footnotes::normalise(&mut body);
    structured::add_missing_text(&mut body, head);
    body
}
