//! Task lists, whose items begin with a checkbox.

use scraper::ElementRef;

use crate::tree::{Construct, Element, HtmlNode, Node, tag};

pub(super) fn normalise(item: &mut Element<'_>) {
    if item.name != "li" {
        return;
    }
    let Some(checkbox) = item.source.and_then(opening_checkbox) else { return };
    // A checkbox that can be ticked is a form's, unless the item says that it is a task.
    if checkbox.attr("disabled").is_some() || item.has_class_word(&["task", "todo"]) {
        let is_done =
            checkbox.attr("checked").is_some() || checkbox.attr("aria-checked") == Some("true");
        let mut mark = Element::new("span", Vec::new());
        mark.construct = Some(Construct::Task { is_done });
        item.children.insert(0, Node::from(mark));
    }
}

/// Themes wrap the checkbox in a paragraph or a label, and may hide it behind a drawn one.
fn opening_checkbox(item: ElementRef<'_>) -> Option<ElementRef<'_>> {
    let is_blank = |it: &HtmlNode<'_>| it.value().as_text().is_none_or(|it| it.trim().is_empty());
    let opening = item.descendants().skip(1).take(8).take_while(is_blank);
    let mut elements = opening.take_while(|it| tag(*it) != "li").filter_map(ElementRef::wrap);
    elements.find(|it| it.attr("type").or(it.attr("role")) == Some("checkbox"))
}
