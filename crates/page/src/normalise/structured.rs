//! Text that a page carries in JSON-LD, and only a script would put on the screen.

use serde_json::Value;

use crate::Head;
use crate::tree::{Element, Node, collapsed};

/// The types whose text is the page's own, each with the key of that text.
const TEXT_KEYS: [(&str, &str); 3] =
    [("Product", "description"), ("DiscussionForumPosting", "text"), ("", "articleBody")];
/// With less prose than this, a page shows nothing but boilerplate.
const MAX_BOILERPLATE_PROSE: usize = 300;

/// Adds that text to a page that shows next to none of its own.
pub(super) fn add_missing_text<'h>(body: &mut Element<'h>, head: &'h Head) {
    if body.stats.prose > MAX_BOILERPLATE_PROSE {
        return;
    }
    let text_of = |object: &'h Value| {
        let is_of = |kind: &str| kind.is_empty() || crate::head::has_type(object, &[kind]);
        let mut keys = TEXT_KEYS.iter().filter(|(kind, _)| is_of(kind));
        keys.find_map(|(_, key)| Some((object, object[key].as_str()?)))
    };
    let Some((object, text)) = head.objects().find_map(text_of) else { return };
    let paragraphs = paragraphs(text);
    let shown = body.text();
    let is_shown = |paragraph: &String| shown.contains(paragraph.as_str());
    if paragraphs.first().is_none_or(is_shown) || text.len() < body.stats.prose {
        return;
    }
    let title = object["headline"].as_str().or(object["name"].as_str());
    let title = title.map(str::to_owned).filter(|_| body.stats.h1s == 0);
    let title = title.map(|title| Element::new("h1", vec![Node::text(title)]));
    let paragraphs = paragraphs.into_iter().map(|it| Element::new("p", vec![Node::text(it)]));
    let mut added =
        Some(Element::new("div", title.into_iter().chain(paragraphs).map(Node::from).collect()));
    body.rewrite(&mut |element| {
        if element.is_main() || element.name == "body" {
            element.children.extend(added.take().map(Node::from));
            element.measure();
        }
    });
}

/// Splits a JSON-LD text into paragraphs. It may be plain text or HTML.
fn paragraphs(text: &str) -> Vec<String> {
    let is_html = ["</", "<p>", "<br"].iter().any(|tag| text.contains(tag));
    let markup = if is_html { text.to_owned() } else { text.replace('<', "&lt;") };
    let Ok(html) = crate::parse::parse(&markup.replace('\n', "<p>")) else { return Vec::new() };
    let mut body = super::compose::body(&html);
    body.rewrite(&mut |element| {
        super::hidden::remove_children(element);
        if element.is_block() || element.name == "br" {
            element.children.insert(0, Node::text("\n"));
        }
    });
    body.raw_text().lines().map(collapsed).filter(|line| !line.is_empty()).collect()
}
