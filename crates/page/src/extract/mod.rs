//! Finding a page's main content: take the furniture away, narrow down to where the prose is, and
//! drop the lists of links that are left. No step drops a code block.

mod furniture;
mod images;

use crate::Head;
use crate::markdown::code::is_signature;
use crate::tree::{Element, Fate, Node, Size};

/// Whatever it is called, what holds more than this share of the page's weight is no furniture.
const MAX_LANDMARK: f64 = 0.6;
const MAX_NAMED: f64 = 0.5;
const MAX_COMMENTS: f64 = 0.8;
/// The least share of the weight that `main`, an article with a title, or any other element must hold
/// to stand for the page.
const MIN_MAIN: f64 = 0.3;
const MIN_ARTICLE: f64 = 0.5;
const MIN_OTHER: f64 = 0.85;
/// With a smaller share of prose, a page is an index, and its links are its content.
const MIN_PROSE: f64 = 0.6;
/// The share of a list of links that is linked.
const MIN_LINKED: f64 = 0.7;

pub(crate) fn main_content<'h>(mut body: Element<'h>, head: &Head) -> Element<'h> {
    let whole = body.clone();
    drop_furniture(&mut body, MAX_LANDMARK, furniture::is_landmark);
    drop_furniture(&mut body, MAX_NAMED, furniture::is_named_as_furniture);
    if !furniture::is_discussion(head) {
        drop_furniture(&mut body, MAX_COMMENTS, furniture::is_named_as_comments);
    }
    let narrowest = narrowest(&body);
    let mut content = narrowest.clone();
    if content.size.prose as f64 >= MIN_PROSE * content.size.text as f64 {
        drop_link_lists(&mut content);
    }
    images::drop_decoration(&mut content);
    // If the content begins with the page's title at a lower level, a title before it is the site's.
    let heading =
        narrowest.descendants().find(|it| it.heading_level().is_some()).map(Element::text);
    if heading.is_none_or(|heading| {
        heading.is_empty() || !head.title.replace('`', "").starts_with(&heading)
    }) {
        content
            .children
            .splice(0..0, lead(&body, narrowest).into_iter().cloned().map(Node::Element));
    }
    if content.size.text == 0 { whole } else { content }
}

/// The largest that it marks as one, or else all of it.
pub(crate) fn article(content: Element<'_>) -> Element<'_> {
    let is_marked =
        |it: &&Element<'_>| it.name == "article" || it.attribute("itemprop") == Some("articleBody");
    content
        .descendants()
        .filter(is_marked)
        .max_by_key(|it| it.size.text)
        .cloned()
        .unwrap_or(content)
}

/// The last title before `content`, if that has none, and the prose between: a standfirst, or a question.
fn lead<'e, 'h>(body: &'e Element<'h>, content: &Element<'h>) -> Vec<&'e Element<'h>> {
    let (mut lead, mut to_visit) = (Vec::new(), vec![body]);
    while let Some(element) =
        to_visit.pop().filter(|&it| !std::ptr::eq(it, content) && content.size.titles == 0)
    {
        if element.name == "h1" && element.size.text > 0 {
            lead = Vec::from_iter((!furniture::is_site_name(element)).then_some(element));
        } else if element.size.titles > 0
            || element.descendants().any(|it| std::ptr::eq(it, content))
        {
            to_visit.extend(element.elements().rev());
        } else if !lead.is_empty() && element.size.prose > element.size.linked {
            lead.push(element);
        }
    }
    lead
}

/// What an element counts for. Prose counts most, and links least.
fn weight(size: Size) -> f64 {
    size.prose as f64
        + 0.4 * size.text.saturating_sub(size.prose + size.linked) as f64
        + 0.15 * size.linked as f64
}

fn drop_furniture(body: &mut Element<'_>, most: f64, is_furniture: fn(&Element<'_>) -> bool) {
    let most = most * weight(body.size);
    body.prune(&|element| match element.size {
        _ if matches!(element.name, "pre" | "code") || is_signature(element) => Fate::Keep,
        // Without one of its cells, a row would slip under the wrong headings.
        Size { blocks: 1, .. } if matches!(element.name, "td" | "th") => Fate::Keep,
        Size { code_blocks: 0, mains: 0, titles: 0, .. }
            if weight(element.size) <= most && is_furniture(element) =>
        {
            Fate::Drop
        }
        // Nothing is taken out of a sentence.
        _ if element.name == "p" && element.has_own_text() => Fate::Keep,
        _ => Fate::LookInside,
    });
}

fn narrowest<'e, 'h>(body: &'e Element<'h>) -> &'e Element<'h> {
    let mains = body.descendants().filter(|it| it.size.mains > 0 && it.is_main());
    let main = mains.max_by(|one, other| weight(one.size).total_cmp(&weight(other.size)));
    let mut content =
        main.filter(|main| weight(main.size) > MIN_MAIN * weight(body.size)).unwrap_or(body);
    let (all, code_blocks) = (weight(content.size), content.size.code_blocks);
    let holds_the_content = |child: &&Element<'_>| {
        let least =
            if child.name == "article" && child.size.titles > 0 { MIN_ARTICLE } else { MIN_OTHER };
        weight(child.size) > least * all
            && child.size.code_blocks == code_blocks
            && child.size.blocks > 3
            && !matches!(child.name, "pre" | "table" | "ul" | "ol" | "dl" | "blockquote")
    };
    while let Some(child) = content.descendants().skip(1).find(holds_the_content) {
        content = child;
    }
    content
}

/// One that a heading introduces stays, unless the two are a box of their own.
fn drop_link_lists(parent: &mut Element<'_>) {
    let mut is_introduced = false;
    parent.children.retain_mut(|child| {
        let Node::Element(element) = child else { return true };
        let is_kept = std::mem::replace(&mut is_introduced, element.heading_level().is_some());
        let Size { text, linked, links, blocks, code_blocks, titles, .. } = element.size;
        let is_list = links > 1
            && blocks > 1
            && code_blocks + titles == 0
            && linked as f64 > MIN_LINKED * text as f64;
        if matches!(element.name, "pre" | "table") || is_list && is_kept {
            return true;
        }
        if is_list && !element.descendants().any(|it| is_signature(it) || it.name == "code") {
            return false;
        }
        drop_link_lists(element);
        true
    });
}
