//! Shorthands for the nodes of the parsed HTML.

pub(crate) type HtmlNode<'h> = ego_tree::NodeRef<'h, scraper::Node>;

/// The node's tag name, which is empty unless it is an element.
pub(crate) fn tag(node: HtmlNode<'_>) -> &str {
    node.value().as_element().map_or("", |element| element.name())
}

pub(crate) fn parent_tag(element: scraper::ElementRef<'_>) -> &str {
    element.parent().map_or("", tag)
}
