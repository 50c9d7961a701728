//! Removes readers' comments and reviews, which may outweigh the page that they are about.

use crate::tree::{Element, Prune, is_any, words};

const COMMENT_WORDS: &[&str] =
    &["comments", "commentlist", "disqus", "respond", "reviews", "testimonials"];
const ENTRY_WORDS: &[&str] = &["comment", "review", "testimonial"];
/// With less prose than this beside its comments, the comments are the page's content.
const MIN_OTHER_PROSE: usize = 100;

pub(super) fn drop_all(body: &mut Element<'_>) {
    let prose = body.stats.prose;
    body.prune(&mut |element| match element.stats {
        stats if stats.blocks == 0 || element.name == "pre" => Prune::Keep,
        stats if stats.has_title || stats.mains > 0 || prose < stats.prose + MIN_OTHER_PROSE => {
            Prune::LookInside
        }
        _ if is_named(element) && looks_like_comments(element) => Prune::Drop,
        _ => Prune::LookInside,
    });
}

fn is_named(element: &Element<'_>) -> bool {
    let mut names = element.class_words().chain(element.id.into_iter().flat_map(words));
    matches!(element.name, "div" | "section" | "aside" | "ol" | "ul")
        && names.any(|word| is_any(word, COMMENT_WORDS))
}

/// A section of a manual may be about comments, and then has a heading, code or a table. Readers'
/// comments have none of those, or else have a form or entries with a class such as `comment`.
fn looks_like_comments(element: &Element<'_>) -> bool {
    let is_entry = |it: &Element<'_>| it.stats.blocks > 0 && it.has_class_word(ENTRY_WORDS);
    element.stats.headings + element.stats.code_blocks == 0
        && !element.descendants().any(|it| it.name == "table")
        || element.descendants().skip(1).any(|it| is_entry(it) || it.name == "textarea")
}
