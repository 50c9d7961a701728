//! Writes a SOM as JSON within a token budget, or as an accessibility tree.

use serde_json::Value;

use super::{Item, Som};
use crate::count_tokens;

impl Som {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Drops structured data and then the last elements. A final paragraph counts those, as SOM asks.
    pub fn to_json_within(&self, max_tokens: usize) -> String {
        let whole = self.to_json();
        if count_tokens(&whole) <= max_tokens {
            return whole;
        }
        // Every element takes at least 10 tokens, which bounds the search.
        let counts = Vec::from_iter(0..=self.meta.element_count.min(max_tokens / 10));
        let fitting = counts
            .partition_point(|&count| count_tokens(&self.first(count).to_json()) <= max_tokens);
        self.first(fitting.saturating_sub(1)).to_json()
    }

    fn first(&self, count: usize) -> Self {
        let (mut som, mut room) = (self.clone(), count);
        som.structured_data.clear();
        for region in &mut som.regions {
            region.elements.truncate(room);
            room -= region.elements.len();
        }
        let last_filled = som.regions.iter().rposition(|region| !region.elements.is_empty());
        som.regions.truncate(last_filled.unwrap_or(0) + 1);
        if let Some(last) = som.regions.last_mut().filter(|_| count < self.meta.element_count) {
            let text = format!("[{} more elements]", self.meta.element_count - count);
            last.elements.push(Item::paragraph("e_000000000000".to_owned(), text));
        }
        som.measure();
        som
    }

    /// Writes one ARIA role and its name on each line, indented by two spaces for each level.
    pub fn to_accessibility_tree(&self) -> String {
        let mut tree = line(0, "document", self.title.as_deref());
        for region in &self.regions {
            let label = region.details.get("label").and_then(Value::as_str);
            tree += &line(1, aria_role(&region.role), label);
            tree.extend(region.elements.iter().map(Item::subtree));
        }
        tree
    }
}

impl Item {
    fn subtree(&self) -> String {
        let in_attrs = self.attrs["alt"].as_str().or(self.attrs["summary"].as_str());
        let name = self.label.as_deref().or(self.text.as_deref()).or(in_attrs);
        let keys = ["level", "href", "checked", "disabled", "required"];
        let states = keys.into_iter().filter(|key| !self.attrs[key].is_null());
        let states = String::from_iter(states.map(|key| format!(" [{key}={}]", self.attrs[key])));
        let mut tree = format!("{}{states}\n", line(2, aria_role(&self.role), name).trim_end());
        let list = |key: &str| self.attrs[key].as_array().into_iter().flatten();
        tree.extend(list("items").map(|item| line(3, "listitem", item["text"].as_str())));
        tree.extend(list("options").map(|option| line(3, "option", option["text"].as_str())));
        let body = list("rows").map(|row| ("cell", row));
        let rows = [("columnheader", &self.attrs["headers"])].into_iter().chain(body);
        for (role, cells) in rows.filter_map(|(role, row)| Some((role, row.as_array()?))) {
            tree += &line(3, "row", None);
            tree.extend(cells.iter().map(|cell| line(4, role, cell.as_str())));
        }
        tree
    }
}

fn line(depth: usize, role: &str, name: Option<&str>) -> String {
    let name = name.filter(|name| !name.is_empty()).map(|name| format!(" {}", Value::from(name)));
    format!("{}- {role}{}\n", "  ".repeat(depth), name.unwrap_or_default())
}

fn aria_role(role: &str) -> &str {
    match role {
        "aside" => "complementary",
        "header" => "banner",
        "footer" => "contentinfo",
        "content" => "generic",
        "text_input" | "textarea" => "textbox",
        "select" => "combobox",
        "image" => "img",
        "details" => "group",
        "iframe" => "document",
        role => role,
    }
}
