//! An element's `attrs` and `hints`, with only the keys and words that the schema allows.

use serde_json::{Map, Value, json};

use crate::markdown::table;
use crate::tree::Element;

const HINTS: [&str; 22] = [
    "active",
    "badge",
    "card",
    "collapsed",
    "danger",
    "disabled",
    "error",
    "expanded",
    "hero",
    "hidden",
    "large",
    "loading",
    "modal",
    "notification",
    "primary",
    "required",
    "secondary",
    "selected",
    "small",
    "sticky",
    "success",
    "warning",
];
const TEXTS: [&str; 15] = [
    "href",
    "target",
    "rel",
    "src",
    "alt",
    "placeholder",
    "name",
    "autocomplete",
    "autocapitalize",
    "dirname",
    "inputmode",
    "pattern",
    "min",
    "max",
    "step",
];
const SWITCHES: [&str; 7] =
    ["required", "readonly", "disabled", "inert", "checked", "multiple", "open"];
const ARIA_SWITCHES: [&str; 6] =
    ["expanded", "selected", "checked", "readonly", "disabled", "pressed"];
const ARIA_TEXTS: [&str; 7] =
    ["controls", "current", "placeholder", "valuemin", "valuemax", "valuenow", "valuetext"];

/// What a control has from the elements around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Inherited {
    disabled: bool,
    inert: bool,
}

impl Inherited {
    pub(super) fn within(self, element: &Element<'_>) -> Self {
        Self {
            disabled: self.disabled
                || element.name == "fieldset" && element.attribute("disabled").is_some(),
            inert: self.inert || element.attribute("inert").is_some(),
        }
    }
}

/// Null if there are none.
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
            set(
                "value",
                element.attribute("value").filter(|_| lower_type("text") != "password").into(),
            );
        }
        "textarea" => set("value", Some(element.text()).filter(|text| !text.is_empty()).into()),
        "button" if element.name == "button" => set("button_type", lower_type("submit")),
        "radio" => set("group", element.attribute("name").into()),
        "select" => set(
            "options",
            element.descendants().filter(|it| it.name == "option").map(option).collect(),
        ),
        "details" => set("summary", text_of("summary").into()),
        "group" => set("legend", text_of("legend").into()),
        "list" => {
            let texts = element.elements().map(Element::text).filter(|text| !text.is_empty());
            set("ordered", (element.name == "ol").into());
            set("items", texts.map(|text| json!({ "text": text })).collect());
        }
        "table" => {
            let grid = table::grid(element).unwrap_or_default();
            let has_header = grid
                .first()
                .is_some_and(|row| row.cells.iter().flatten().all(|cell| cell.name == "th"));
            let mut rows = grid.iter().map(|row| {
                Value::from_iter(
                    row.cells.iter().map(|cell| cell.map(Element::text).unwrap_or_default()),
                )
            });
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
                if truth == Some(true)
                    && ["required", "disabled", "readonly", "checked"].contains(&state)
                {
                    set(state, true.into());
                }
                let value = match truth {
                    Some(truth) if ARIA_SWITCHES.contains(&state) => truth.into(),
                    _ if ARIA_TEXTS.contains(&state) => value.into(),
                    _ => continue,
                };
                aria.insert(state.to_owned(), value)
            }
            None if TEXTS.contains(&name) && !value.starts_with("data:") => set(name, value.into()),
            None if SWITCHES.contains(&name) => set(name, true.into()),
            None if name == "spellcheck" => set(name, truth.unwrap_or(true).into()),
            None => None,
        };
    }
    attrs.extend((!aria.is_empty()).then(|| ("aria".to_owned(), aria.into())));
    attrs
}

fn option(option: &Element<'_>) -> Value {
    let text = option.text();
    let mut value = json!({ "value": option.attribute("value").unwrap_or(&text), "text": text });
    if option.attribute("selected").is_some() {
        value["selected"] = true.into();
    }
    value
}

pub(super) fn hints(element: &Element<'_>) -> Vec<&'static str> {
    let has = |hint: &&str| {
        element.classes().flat_map(|class| class.split(['-', '_'])).any(|word| word == *hint)
    };
    HINTS.into_iter().filter(has).collect()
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
