//! An element's `attrs` and `hints`, with only the keys and words that the schema allows.

use serde_json::{Map, Value, json};

use crate::markdown::table::{self, Row};
use crate::tree::Element;

const HINTS: &str = "active badge card collapsed danger disabled error expanded hero hidden large \
    loading modal notification primary required secondary selected small sticky success warning";
const ARIA_SWITCHES: [&str; 6] =
    ["expanded", "selected", "checked", "readonly", "disabled", "pressed"];
const ARIA_TEXTS: [&str; 7] =
    ["controls", "current", "placeholder", "valuemin", "valuemax", "valuenow", "valuetext"];

/// The states that a control inherits from its ancestors.
#[derive(Clone, Copy, Default)]
pub(super) struct Inherited {
    disabled: bool,
    inert: bool,
}

impl Inherited {
    pub(super) fn within(self, element: &Element<'_>) -> Self {
        let disables = element.name == "fieldset" && element.has_attribute("disabled");
        let inert = self.inert || element.has_attribute("inert");
        Self { disabled: self.disabled || disables, inert }
    }
}

/// The element's `attrs`, which are null if there are none.
pub(super) fn of(element: &Element<'_>, role: &str, inherited: Inherited) -> Value {
    let mut attrs = common(element);
    let mut set =
        |key: &str, value: Value| attrs.extend((!value.is_null()).then(|| (key.to_owned(), value)));
    let lower_type =
        |default: &str| element.attribute("type").unwrap_or(default).to_ascii_lowercase().into();
    let text_of = |name| element.elements().find(|child| child.name == name).map(Element::text);
    match role {
        "heading" => {
            let aria_level = element.attribute("aria-level").and_then(|level| level.parse().ok());
            set("level", element.heading_level().or(aria_level).unwrap_or(2).clamp(1, 6).into());
        }
        "text_input" if element.name == "input" => {
            set("input_type", lower_type("text"));
            let value = element.attribute("value").filter(|_| lower_type("text") != "password");
            set("value", value.into());
        }
        "textarea" => set("value", Some(element.text()).filter(|text| !text.is_empty()).into()),
        "button" if element.name == "button" => set("button_type", lower_type("submit")),
        "radio" => set("group", element.attribute("name").into()),
        "select" => set("options", element.descendants().filter_map(option).collect()),
        "details" => set("summary", text_of("summary").into()),
        "group" => set("legend", text_of("legend").into()),
        "list" => {
            let texts = element.elements().map(Element::text).filter(|text| !text.is_empty());
            set("ordered", (element.name == "ol").into());
            set("items", texts.map(|text| json!({ "text": text })).collect());
        }
        "table" => {
            let grid = table::grid(element).unwrap_or_default();
            let is_header =
                |row: &Row<'_, '_>| row.cells.iter().flatten().all(|it| it.name == "th");
            let has_header = grid.first().is_some_and(is_header);
            let text = |cell: &Option<&Element<'_>>| cell.map(Element::text).unwrap_or_default();
            let mut rows = grid.iter().map(|row| Value::from_iter(row.cells.iter().map(text)));
            set("headers", has_header.then(|| rows.next()).flatten().into());
            set("rows", rows.collect());
        }
        _ => {}
    }
    if !super::roles::actions(role).is_empty() {
        set("disabled", inherited.disabled.then_some(true).into());
        set("inert", inherited.inert.then_some(true).into());
    }
    if attrs.is_empty() { Value::Null } else { attrs.into() }
}

fn common(element: &Element<'_>) -> Map<String, Value> {
    let (mut attrs, mut aria) = (Map::new(), Map::new());
    for (name, value) in element.attributes() {
        let truth = value.trim().to_ascii_lowercase().parse::<bool>().ok();
        let mut set = |key: &str, value: Value| attrs.insert(key.to_owned(), value);
        match name.strip_prefix("aria-") {
            Some(state) => {
                let is_native = ["required", "disabled", "readonly", "checked"].contains(&state);
                if truth == Some(true) && is_native {
                    set(state, true.into());
                }
                let value = match truth {
                    Some(truth) if ARIA_SWITCHES.contains(&state) => truth.into(),
                    _ if ARIA_TEXTS.contains(&state) => value.into(),
                    _ => continue,
                };
                aria.insert(state.to_owned(), value)
            }
            None => match name {
                "href" | "target" | "rel" | "src" | "alt" | "placeholder" | "name"
                | "autocomplete" | "autocapitalize" | "dirname" | "inputmode" | "pattern"
                | "min" | "max" | "step"
                    if !value.starts_with("data:") =>
                {
                    set(name, value.into())
                }
                "required" | "readonly" | "disabled" | "inert" | "checked" | "multiple"
                | "open" => set(name, true.into()),
                "spellcheck" => set(name, truth.unwrap_or(true).into()),
                _ => None,
            },
        };
    }
    attrs.extend((!aria.is_empty()).then(|| ("aria".to_owned(), aria.into())));
    attrs
}

fn option(option: &Element<'_>) -> Option<Value> {
    let text = (option.name == "option").then(|| option.text())?;
    let mut value = json!({ "value": option.attribute("value").unwrap_or(&text), "text": text });
    if option.has_attribute("selected") {
        value["selected"] = true.into();
    }
    Some(value)
}

pub(super) fn hints(element: &Element<'_>) -> Vec<&'static str> {
    let words = Vec::from_iter(element.classes().flat_map(|class| class.split(['-', '_'])));
    HINTS.split(' ').filter(|hint| words.contains(hint)).collect()
}

pub(super) fn of_form(form: &Element<'_>) -> impl Iterator<Item = (String, Value)> {
    form.attributes().filter_map(|(name, value)| {
        let value = match name {
            "action" | "target" | "enctype" | "accept-charset" | "autocomplete" => value.into(),
            "method" => value.to_uppercase().into(),
            "novalidate" => true.into(),
            _ => return None,
        };
        Some((name.replace('-', "_"), value))
    })
}
