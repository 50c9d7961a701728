//! Works out which panel belongs to which tab.

use std::collections::HashMap;

use ego_tree::NodeId;

use super::labels::{is_tab_list, tab_in};
use crate::tree::{Element, Node};

/// A larger group is not taken for tabs, and pairing it would take long.
const MAX_TABS: usize = 100;
/// The panels are looked for within this many ancestors of the labels.
const MAX_DISTANCE: usize = 5;

#[derive(Default)]
pub(super) struct Pairs {
    /// Maps each panel to its tab's label.
    pub labels: HashMap<NodeId, NodeId>,
    pub has_panels: bool,
    pub has_tabs: bool,
}

/// The tabs within an element that have no panel yet.
#[derive(Default)]
struct Unpaired<'e, 'h> {
    tabs: Vec<&'e Element<'h>>,
    /// How many ancestors of theirs have been searched.
    distance: usize,
}

impl Pairs {
    pub(super) fn of(body: &Element<'_>) -> Self {
        let mut pairs = Self::default();
        pairs.collect(body);
        pairs
    }

    /// Pairs tabs with panels in the nearest element that holds both.
    fn collect<'e, 'h>(&mut self, parent: &'e Element<'h>) -> Unpaired<'e, 'h> {
        self.has_panels |= parent.has_role(&["tabpanel"]);
        let (mut unpaired, mut after) = (Unpaired::default(), 0);
        let is_tab_list = is_tab_list(parent);
        for (nth, child) in parent.children.iter().enumerate() {
            let Node::Element(child) = child else { continue };
            let inner = match tab_in(child, is_tab_list) {
                Some(tab) => Unpaired { tabs: vec![tab], distance: 0 },
                None if matches!(child.name, "pre" | "code") => continue,
                None if child.stats.blocks == 0 && child.elements().next().is_none() => continue,
                None => self.collect(child),
            };
            if inner.tabs.is_empty() {
                continue;
            }
            self.has_tabs = true;
            // Labels may alternate with their panels, or one group may follow another.
            if self.pair(&unpaired.tabs, &parent.children[after..nth]) {
                unpaired = Unpaired::default();
            }
            unpaired.tabs.extend(inner.tabs);
            if unpaired.tabs.len() > MAX_TABS {
                unpaired.tabs.clear();
            }
            (unpaired.distance, after) = (unpaired.distance.max(inner.distance + 1), nth + 1);
        }
        if self.pair(&unpaired.tabs, &parent.children[after..]) || unpaired.distance > MAX_DISTANCE
        {
            return Unpaired::default();
        }
        unpaired
    }

    /// Returns whether any of `tabs` has its panel among the nodes that follow them.
    fn pair(&mut self, tabs: &[&Element<'_>], following: &[Node<'_>]) -> bool {
        let siblings = following.iter().filter_map(Node::as_element);
        if tabs.is_empty() || siblings.clone().next().is_none() {
            return false;
        }
        let mut found = by_reference(tabs, siblings.clone());
        if found.is_empty() {
            found = by_order(tabs, siblings.collect());
        }
        self.has_panels |= !found.is_empty();
        // A label must not stand over what follows a panel that a script has yet to fill.
        let filled =
            found.iter().filter(|(_, panel)| panel.is_visible() || !panel.children.is_empty());
        self.labels.extend(filled.filter_map(|(tab, panel)| panel.key().zip(tab.key())));
        !found.is_empty()
    }
}

type Pair<'e, 'h> = (&'e Element<'h>, &'e Element<'h>);

/// Adds `element` and its descendants, down to where panels are usually found.
fn nearby<'e, 'h>(element: &'e Element<'h>, depth: usize, found: &mut Vec<&'e Element<'h>>) {
    found.push(element);
    if depth < MAX_DISTANCE && !element.has_role(&["tabpanel"]) && element.stats.blocks > 0 {
        element.elements().for_each(|child| nearby(child, depth + 1, found));
    }
}

/// Pairs each tab with the panel whose id it names, or with the panel that names its id.
fn by_reference<'e, 'h>(
    tabs: &[&'e Element<'h>],
    siblings: impl Iterator<Item = &'e Element<'h>>,
) -> Vec<Pair<'e, 'h>> {
    let (mut by_panel_id, mut by_own_id) = (HashMap::new(), HashMap::new());
    for &tab in tabs {
        // Tabs that filter one panel all name it, and it shows the first of them.
        if let Some(id) = tab.leading_chain().find_map(panel_id) {
            by_panel_id.entry(id).or_insert(tab);
        }
        by_own_id.extend(tab.leading_chain().filter_map(|it| Some((it.id?, tab))));
    }
    let mut candidates = Vec::new();
    if !by_panel_id.is_empty() || !by_own_id.is_empty() {
        siblings.for_each(|sibling| nearby(sibling, 0, &mut candidates));
    }
    let pair = |panel: &'e Element<'h>| {
        let named = panel.id.and_then(|id| by_panel_id.remove(id));
        let tab = named.or_else(|| by_own_id.remove(panel.attribute("aria-labelledby")?))?;
        Some((tab, panel))
    };
    candidates.retain(|it| it.is_block() || it.stats.blocks > 0);
    candidates.into_iter().filter_map(pair).collect()
}

fn panel_id<'h>(tab: &Element<'h>) -> Option<&'h str> {
    let target = || tab.attribute("data-bs-target").or(tab.attribute("data-target"));
    let id = tab.attribute("aria-controls").or_else(|| target()?.strip_prefix('#'));
    id.or_else(|| tab.fragment()).filter(|id| !id.is_empty())
}

/// The first tab has the first panel, and so on. A lone panel is that of the selected tab.
fn by_order<'e, 'h>(tabs: &[&'e Element<'h>], siblings: Vec<&'e Element<'h>>) -> Vec<Pair<'e, 'h>> {
    let mut panels = Vec::new();
    siblings.iter().for_each(|sibling| nearby(sibling, 0, &mut panels));
    panels.retain(|it| it.has_role(&["tabpanel"]));
    if panels.is_empty() {
        panels = unmarked_panels(tabs, siblings);
    }
    let selected = tabs.iter().find(|tab| tab.attribute("aria-selected") == Some("true"));
    match (&panels[..], selected) {
        (&[panel], Some(&tab)) => vec![(tab, panel)],
        _ if panels.len() == tabs.len() => tabs.iter().copied().zip(panels).collect(),
        _ => Vec::new(),
    }
}

/// Without roles, the panels are the blocks of one shape that follow the tabs, or fill a wrapper there.
fn unmarked_panels<'e, 'h>(
    tabs: &[&Element<'h>],
    mut siblings: Vec<&'e Element<'h>>,
) -> Vec<&'e Element<'h>> {
    let is_box = |it: &&Element<'_>| it.stats.blocks > 0;
    siblings.retain(is_box);
    // What follows the radio buttons of a form are its other fields.
    if tabs.iter().any(|it| it.name == "label") && siblings.iter().any(|it| has_controls(it)) {
        return Vec::new();
    }
    for _ in 0..MAX_DISTANCE {
        let Some(&first) = siblings.first() else { break };
        let is_panel = |it: &&&Element<'_>| it.name == first.name;
        if siblings.iter().take(tabs.len()).filter(is_panel).count() == tabs.len()
            && !wraps_panels(first, tabs.len(), &siblings)
        {
            siblings.truncate(tabs.len());
            return siblings;
        }
        siblings = first.elements().filter(is_box).collect();
    }
    Vec::new()
}

/// Whether `first` holds one block for each tab, and its next sibling is something else.
fn wraps_panels(first: &Element<'_>, tabs: usize, siblings: &[&Element<'_>]) -> bool {
    let is_alike = |other: &&Element<'_>| other.classes().next() == first.classes().next();
    tabs > 1
        && !siblings.get(1).is_some_and(is_alike)
        && first.elements().filter(|it| it.stats.blocks > 0).count() == tabs
}

fn has_controls(element: &Element<'_>) -> bool {
    element.name == "fieldset" || element.elements().any(|it| it.is_input(&["text", "submit"]))
}
