//! Gives an element the HTML tag that its ARIA role or its structure stands for.

use crate::tree::{Element, Node};

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

pub(super) fn normalise(element: &mut Element<'_>) {
    match element.name {
        _ if element.has_role(&["heading"]) && element.stats.headings == 0 => {
            let level = element.attribute("aria-level").and_then(|level| level.trim().parse().ok());
            element.name = HEADINGS[level.unwrap_or(2_usize).clamp(1, 6) - 1];
        }
        "div" if element.has_role(&["table", "grid"]) => as_table(element),
        // Mintlify's paragraphs.
        "span" if element.attribute("data-as") == Some("p") => element.name = "p",
        "dl" if element.stats.link_text == element.stats.text => as_nested_list(element),
        _ => return,
    }
    element.measure();
}

fn as_table(table: &mut Element<'_>) {
    let is_cell =
        |it: &Element<'_>| it.has_role(&["cell", "gridcell", "columnheader", "rowheader"]);
    let is_row = |it: &Element<'_>| it.has_role(&["row"]) && it.elements().all(is_cell);
    let in_rows = table.outermost(is_row);
    // Only where nothing but the rows has text can the wrappers between be dropped.
    if in_rows.map(|it| it.stats.text).sum::<usize>() != table.stats.text {
        return;
    }
    let (mut rows, mut to_visit) = (Vec::new(), std::mem::take(&mut table.children));
    to_visit.reverse();
    while let Some(node) = to_visit.pop() {
        match node {
            Node::Element(mut row) if is_row(&row) => {
                for cell in row.elements_mut() {
                    cell.name = if cell.has_role(&["columnheader"]) { "th" } else { "td" };
                    cell.measure();
                }
                row.name = "tr";
                row.measure();
                rows.push(Node::Element(row));
            }
            Node::Element(wrapper) => to_visit.extend(wrapper.children.into_iter().rev()),
            Node::Text(_) => {}
        }
    }
    (table.name, table.children) = ("table", vec![Element::new("tbody", rows).into()]);
}

/// DocBook writes a table of contents as terms, whose definitions are only further lists.
fn as_nested_list(list: &mut Element<'_>) {
    let holds_only_list =
        |it: &Element<'_>| it.elements().all(|it| it.name == "ul") && !it.has_own_text();
    if !list.elements().all(|it| it.name == "dt" || it.name == "dd" && holds_only_list(it)) {
        return;
    }
    list.name = "ul";
    for mut child in std::mem::take(&mut list.children) {
        match child.as_element_mut() {
            Some(definition) if definition.name == "dd" => {
                list.children.append(&mut definition.children)
            }
            term => {
                term.into_iter().for_each(|term| term.name = "li");
                list.children.push(child);
            }
        }
    }
}
