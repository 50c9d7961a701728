//! Tabs. Every panel is shown, and its label is moved to stand just before it.

mod labels;
mod pairs;

use std::collections::{HashMap, HashSet};

use ego_tree::NodeId;

use self::pairs::Pairs;
use crate::tree::{Construct, Element, Node, Visibility};

pub(super) fn normalise(body: &mut Element<'_>) {
    let pairs = Pairs::of(body);
    let may_be_opened = |it: &Element<'_>| {
        it.has_role(&["tabpanel"]) && (it.is_visible() || own_label(it).is_some())
    };
    // Hidden panels with no tab and no name are ones that no reader can open.
    if !pairs.has_panels || !pairs.has_tabs && !body.descendants().any(may_be_opened) {
        return;
    }
    let mut labels = HashMap::new();
    take_labels(body, &pairs.labels.values().copied().collect(), &mut labels);
    let key_of_label = |panel: &Element<'_>| pairs.labels.get(&panel.key()?);
    let is_panel = |it: &Element<'_>| it.has_role(&["tabpanel"]) || key_of_label(it).is_some();
    body.rewrite(&mut |parent| {
        if !parent.elements().any(is_panel) {
            return;
        }
        for mut child in std::mem::take(&mut parent.children) {
            if let Some(panel) = child.as_element_mut().filter(|it| is_panel(it)) {
                let label = key_of_label(panel).and_then(|key| labels.remove(key));
                parent.children.extend(label.or_else(|| own_label(panel)).map(as_label));
                panel.visibility = Visibility::Visible;
            }
            parent.children.push(child);
        }
        parent.measure();
    });
}

fn take_labels<'h>(
    parent: &mut Element<'h>,
    keys: &HashSet<NodeId>,
    taken: &mut HashMap<NodeId, Element<'h>>,
) {
    for child in parent.elements_mut() {
        match child.key().filter(|key| keys.contains(key)) {
            Some(key) => _ = taken.insert(key, std::mem::replace(child, Element::anchor(None))),
            None => take_labels(child, keys, taken),
        }
    }
}

/// The name of a panel whose tabs a script would make.
fn own_label<'h>(panel: &Element<'h>) -> Option<Element<'h>> {
    let names = ["data-title", "data-label", "data-tab-title", "title"];
    let name = names.into_iter().find_map(|name| panel.attribute(name))?;
    Some(Element::new("span", vec![Node::text(name)]))
}

fn as_label(tab: Element<'_>) -> Node<'_> {
    let mut label = Element::new("p", vec![Node::text(tab.text())]);
    (label.id, label.construct) = (tab.id, Some(Construct::Label));
    label.into()
}
