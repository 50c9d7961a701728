//! The Semantic Object Model. We write version 0.1, and read that and the rival 1.0.

mod attributes;
mod compile;
mod read;
mod roles;
mod structured;
mod write;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use self::compile::compile;

/// Roles are text, and unknown keys are passed over, since the versions differ in both.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Som {
    som_version: String,
    pub url: String,
    #[serde(default)]
    pub title: Option<String>,
    #[serde(skip_deserializing)]
    lang: String,
    regions: Vec<Region>,
    #[serde(skip_deserializing)]
    meta: Meta,
    #[serde(skip_deserializing, skip_serializing_if = "Map::is_empty")]
    structured_data: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Meta {
    html_bytes: usize,
    som_bytes: usize,
    element_count: usize,
    interactive_count: usize,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct Region {
    #[serde(skip_deserializing)]
    id: String,
    role: String,
    /// Its label, and a form's own attributes.
    #[serde(flatten, skip_deserializing)]
    details: Map<String, Value>,
    elements: Vec<Item>,
}

/// What SOM calls an element. In this crate, `Element` means an HTML element.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct Item {
    #[serde(skip_deserializing)]
    id: String,
    role: String,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    html_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "<[_]>::is_empty")]
    actions: &'static [&'static str],
    #[serde(skip_serializing_if = "Value::is_null")]
    attrs: Value,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    hints: Vec<&'static str>,
    #[serde(skip_serializing)]
    children: Option<Vec<Item>>,
    #[serde(skip_serializing)]
    shadow: Option<Box<Region>>,
}

impl Item {
    fn paragraph(id: String, text: String) -> Self {
        Self { id, role: "paragraph".to_owned(), text: Some(text), ..Self::default() }
    }
}
