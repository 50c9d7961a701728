//! Compiles a page to its SOM. There is no token budget, so every visible word is kept.

use std::collections::HashMap;

use sha2::{Digest, Sha256};
use url::Url;

use super::attributes::{self, Inherited};
use super::{Item, Meta, Region, Som, roles, structured};
use crate::tree::{Element, Node, collapsed, without_invisible};
use crate::{Coverage, Head};

/// A longer label is not used, since many controls may share it and each would repeat it.
const MAX_LABEL_BYTES: usize = 500;

pub(crate) fn compile(
    body: &Element<'_>,
    coverage: Coverage,
    head: &Head,
    url: &Url,
    html_bytes: usize,
) -> Som {
    let mut compiler = Compiler::new(body, url);
    let region = (coverage != Coverage::FullPage).then(|| compiler.begin_region(body, "main"));
    let ancestry = Ancestry { region, ..Ancestry::default() };
    compiler.children(body, ancestry);
    compiler.end_paragraph(ancestry);
    let mut regions = compiler.regions;
    regions.retain(|region| !region.elements.is_empty() || region.role == "main");
    let mut counts = HashMap::new();
    for region in &mut regions {
        region.id = numbered(format!("r_{}", region.role), &mut counts, 0);
    }
    let mut som = Som {
        som_version: "0.1".to_owned(),
        url: url.to_string(),
        title: Some(head.title.clone()),
        lang: head.language.clone().unwrap_or("en".to_owned()),
        regions,
        meta: Meta { html_bytes, ..Meta::default() },
        structured_data: structured::of(head),
    };
    som.measure();
    som
}

impl Som {
    pub(super) fn measure(&mut self) {
        let items = self.regions.iter().flat_map(|region| &region.elements);
        let dialogs = self.regions.iter().filter(|region| region.role == "dialog").count();
        self.meta.element_count = items.clone().count();
        self.meta.interactive_count = items.filter(|item| can_be_acted_on(item)).count() + dialogs;
        self.meta.som_bytes = 0;
        self.meta.som_bytes = self.to_json().len();
    }
}

/// SOM's fixtures count a dialog as interactive, and not what is inert or a link that leads nowhere.
fn can_be_acted_on(item: &Item) -> bool {
    let leads_nowhere = item.role == "link" && item.attrs["href"].is_null();
    !item.actions.is_empty() && item.attrs["inert"].is_null() && !leads_nowhere
}

#[derive(Clone, Copy, Default)]
struct Ancestry<'e, 'h> {
    /// The index of the region. It is `None` outside any landmark.
    region: Option<usize>,
    inherited: Inherited,
    label: Option<&'e Element<'h>>,
    /// Whether an ancestor's item holds the text already, so that only controls and images are added.
    is_text_taken: bool,
}

struct Compiler<'e, 'h> {
    origin: String,
    regions: Vec<Region>,
    last_form: Option<usize>,
    by_id: HashMap<&'h str, &'e Element<'h>>,
    labels: HashMap<&'h str, &'e Element<'h>>,
    /// Child indices from the body.
    path: Vec<usize>,
    ids: HashMap<String, usize>,
    /// The run of text so far, whether any of it is outside a control, and the controls in it.
    text: String,
    has_own_words: bool,
    inline: Vec<Item>,
}

impl<'e, 'h> Compiler<'e, 'h> {
    fn new(body: &'e Element<'h>, url: &Url) -> Self {
        let by = |name| body.descendants().filter_map(move |it| Some((it.attribute(name)?, it)));
        let by_id: HashMap<_, _> = by("id").collect();
        let is_label =
            |(id, it): &(&str, &Element<'_>)| it.name == "label" && by_id.contains_key(id);
        let labels = by("for").filter(is_label).collect();
        Self {
            origin: url.origin().ascii_serialization(),
            regions: Vec::new(),
            last_form: None,
            labels,
            by_id,
            path: Vec::new(),
            ids: HashMap::new(),
            text: String::new(),
            has_own_words: false,
            inline: Vec::new(),
        }
    }

    fn children(&mut self, parent: &'e Element<'h>, ancestry: Ancestry<'e, 'h>) {
        for (nth, child) in parent.children.iter().enumerate() {
            match child {
                Node::Text(_) if ancestry.is_text_taken => {}
                Node::Text(text) => {
                    self.has_own_words |= text.contains(char::is_alphanumeric);
                    self.text.push_str(text);
                }
                Node::Element(element) => {
                    self.path.push(nth);
                    self.element(element, ancestry);
                    self.path.pop();
                }
            }
        }
    }

    fn element(&mut self, element: &'e Element<'h>, ancestry: Ancestry<'e, 'h>) {
        let mut inner = Ancestry { inherited: ancestry.inherited.within(element), ..ancestry };
        let is_block = element.stats.blocks > 0 && !ancestry.is_text_taken;
        if is_block {
            self.end_paragraph(ancestry);
        }
        let role = roles::item(element).filter(|&role| {
            !ancestry.is_text_taken || role == "image" || !roles::actions(role).is_empty()
        });
        if let Some(role) = roles::region(element, ancestry.region.is_some()).filter(|_| is_block) {
            inner.region = Some(self.begin_region(element, role));
        } else if let Some(role) = role {
            // These stand before what they hold, as does a link around whole blocks.
            let is_container =
                matches!(role, "details" | "group") || role == "link" && element.stats.blocks > 1;
            let item = self.item(element, role, ancestry, is_container);
            if !is_block && !ancestry.is_text_taken && matches!(role, "link" | "button") {
                self.text.extend(item.text.as_deref());
            }
            self.inline.push(item);
            inner.is_text_taken |= !is_container;
            if is_block {
                self.end_paragraph(ancestry);
            }
        } else if element.name == "label" && self.is_label_of_a_control(element) {
            (inner.label, inner.is_text_taken) = (Some(element), true);
        } else if element.name == "br" {
            self.text.push(' ');
        }
        // A legend or a summary is among its parent's attributes.
        inner.is_text_taken |= matches!(element.name, "legend" | "summary");
        if element.name != "pre" {
            self.children(element, inner);
        }
        if is_block {
            self.end_paragraph(inner);
        }
    }

    fn is_label_of_a_control(&self, label: &Element<'_>) -> bool {
        let is_control = |it: &Element<'_>| {
            roles::item(it).is_some_and(|role| !matches!(roles::actions(role), [] | ["click"]))
        };
        let named = label.attribute("for").and_then(|id| self.by_id.get(id));
        label.stats.text < MAX_LABEL_BYTES
            && (named.is_some_and(|it| is_control(it)) || label.descendants().any(is_control))
    }

    fn begin_region(&mut self, element: &Element<'h>, role: &str) -> usize {
        let label = self.aria_label(element).map(|label| ("label".to_owned(), label.into()));
        let mut details = serde_json::Map::from_iter(label);
        details.extend(attributes::of_form(element).filter(|_| role == "form"));
        if role == "form" {
            self.last_form = Some(self.regions.len());
        }
        self.regions.push(Region { role: role.to_owned(), details, ..Region::default() });
        self.regions.len() - 1
    }

    fn item(
        &mut self,
        element: &Element<'h>,
        role: &str,
        ancestry: Ancestry<'_, 'h>,
        is_container: bool,
    ) -> Item {
        let text = match role {
            _ if is_container => None,
            "paragraph" => Some(without_invisible(&element.raw_text()).into_owned()),
            "button" if element.name == "input" => element.attribute("value").map(collapsed),
            "list" | "table" | "select" | "textarea" => None,
            _ => Some(element.text()),
        };
        let text = text.filter(|text| !text.is_empty());
        let label = self.label(element, ancestry).filter(|label| Some(label) != text.as_ref());
        Item {
            id: self.id(role, label.as_ref().or(text.as_ref())),
            role: role.to_owned(),
            html_id: element.attribute("id").map(str::to_owned),
            actions: roles::actions(role),
            attrs: attributes::of(element, role, ancestry.inherited),
            hints: attributes::hints(element),
            text,
            label,
            ..Item::default()
        }
    }

    fn label(&self, element: &Element<'h>, ancestry: Ancestry<'_, 'h>) -> Option<String> {
        let by_for = element.attribute("id").and_then(|id| self.labels.get(id).copied());
        let own = element.elements().find(|child| matches!(child.name, "legend" | "caption"));
        let attribute = |name| element.attribute(name).map(collapsed);
        let labelling =
            by_for.or(ancestry.label).filter(|label| label.stats.text < MAX_LABEL_BYTES);
        let labels = [
            self.aria_label(element),
            labelling.or(own).map(Element::text),
            attribute("title"),
            attribute("placeholder"),
        ];
        labels.into_iter().flatten().find(|label| !label.is_empty())
    }

    fn aria_label(&self, element: &Element<'h>) -> Option<String> {
        let ids = element.attribute("aria-labelledby").unwrap_or_default().split_ascii_whitespace();
        let named = ids.take(4).filter_map(|id| self.by_id.get(id));
        let texts = named.filter(|it| it.stats.text < MAX_LABEL_BYTES).map(|it| it.text());
        let own = collapsed(element.attribute("aria-label").unwrap_or_default());
        [Vec::from_iter(texts).join(" "), own].into_iter().find(|label| !label.is_empty())
    }

    /// A sentence is one paragraph, and its links follow it. Links alone make no paragraph.
    fn end_paragraph(&mut self, ancestry: Ancestry<'_, '_>) {
        let text = collapsed(&std::mem::take(&mut self.text));
        let is_paragraph =
            std::mem::take(&mut self.has_own_words) || self.inline.is_empty() && !text.is_empty();
        let paragraph =
            is_paragraph.then(|| Item::paragraph(self.id("paragraph", Some(&text)), text));
        if paragraph.is_none() && self.inline.is_empty() {
            return;
        }
        // What follows a form begins a new region, so that the regions keep the page's order.
        let is_open = |&nth: &usize| self.regions[nth].role != "main" || self.last_form < Some(nth);
        let region = ancestry.region.filter(is_open);
        if region.is_none() && self.regions.last().is_none_or(|last| last.role != "content") {
            self.regions.push(Region { role: "content".to_owned(), ..Region::default() });
        }
        let region = region.unwrap_or(self.regions.len() - 1);
        self.regions[region].elements.extend(paragraph.into_iter().chain(self.inline.drain(..)));
    }

    fn id(&mut self, role: &str, name: Option<&String>) -> String {
        let name =
            String::from_iter(name.map_or("", |name| name.trim()).chars().take(100)).to_lowercase();
        let path = Vec::from_iter(self.path.iter().map(usize::to_string)).join("/");
        let digest = Sha256::digest(format!("{}|{role}|{name}|{path}", self.origin));
        numbered(format!("e_{}", hex::encode(&digest[..6])), &mut self.ids, 1)
    }
}

/// Makes `id` unique. Its first use stays as it is, and repeats are numbered from `first + 1`.
fn numbered(id: String, counts: &mut HashMap<String, usize>, first: usize) -> String {
    match *counts.entry(id.clone()).and_modify(|repeats| *repeats += 1).or_default() {
        0 => id,
        repeats => format!("{id}_{}", first + repeats),
    }
}
