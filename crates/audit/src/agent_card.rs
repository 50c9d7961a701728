//! Validation of A2A Agent Cards, versions 1.0 and 0.3.

use gatepost_evidence::{BodyEnd, BodyFormat, Content, Response};
use serde_json::{Map, Value};
use url::Url;

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Texts,
    Endpoint,
    Object(&'static [Field]),
    Objects(&'static [Field]),
}

/// A required field.
type Field = (&'static str, Kind);

const SKILL: &[Field] =
    &[("id", Kind::Text), ("name", Kind::Text), ("description", Kind::Text), ("tags", Kind::Texts)];
const COMMON: &[Field] = &[
    ("name", Kind::Text),
    ("description", Kind::Text),
    ("version", Kind::Text),
    ("capabilities", Kind::Object(&[])),
    ("defaultInputModes", Kind::Texts),
    ("defaultOutputModes", Kind::Texts),
    ("skills", Kind::Objects(SKILL)),
];
const INTERFACE: &[Field] =
    &[("url", Kind::Endpoint), ("protocolBinding", Kind::Text), ("protocolVersion", Kind::Text)];
const ONLY_1_0: &[Field] = &[("supportedInterfaces", Kind::Objects(INTERFACE))];
const ONLY_0_3: &[Field] = &[("url", Kind::Endpoint), ("protocolVersion", Kind::Text)];
const OPTIONAL: &[Field] = &[
    ("provider", Kind::Object(&[("url", Kind::Text), ("organization", Kind::Text)])),
    ("signatures", Kind::Objects(&[("protected", Kind::Text), ("signature", Kind::Text)])),
];

/// What is wrong with the answer, if its URL or its fields show it to be meant as a card.
pub(crate) fn problems(url: &Url, response: &Response, content: &Content<'_>) -> Vec<String> {
    let has_card_path =
        url.path().ends_with("/agent-card.json") || url.path().ends_with("/.well-known/agent.json");
    if response.end == BodyEnd::Capped && content.format == BodyFormat::Json
        || !has_card_path && content.format != BodyFormat::Json
    {
        return Vec::new();
    }
    match serde_json::from_str(&content.text) {
        Ok(Value::Object(card)) if has_card_path || looks_like_a_card(&card) => of_card(&card),
        _ if !has_card_path => Vec::new(),
        Err(_) if content.format == BodyFormat::Html => vec!["it is an HTML page".to_owned()],
        Err(error) => vec![format!("it is not JSON ({error})")],
        Ok(_) => vec!["it is not a JSON object".to_owned()],
    }
}

fn looks_like_a_card(object: &Map<String, Value>) -> bool {
    let has = |name: &str| object.contains_key(name);
    has("supportedInterfaces") || has("defaultInputModes") || has("skills") && has("capabilities")
}

fn of_card(card: &Map<String, Value>) -> Vec<String> {
    let is_0_3 = !card.contains_key("supportedInterfaces")
        && ONLY_0_3.iter().any(|(name, _)| card.contains_key(*name));
    let mut validator = Validator { arrays_need_an_element: !is_0_3, problems: Vec::new() };
    validator.fields(card, "", COMMON);
    validator.fields(card, "", if is_0_3 { ONLY_0_3 } else { ONLY_1_0 });
    for field in OPTIONAL {
        if card.get(field.0).is_some_and(|value| {
            !value.is_null() && value.as_array().is_none_or(|array| !array.is_empty())
        }) {
            validator.fields(card, "", &[*field]);
        }
    }
    validator.problems
}

struct Validator {
    arrays_need_an_element: bool,
    problems: Vec<String>,
}

impl Validator {
    fn fields(&mut self, object: &Map<String, Value>, prefix: &str, fields: &[Field]) {
        for &(name, kind) in fields {
            match object.get(name) {
                Some(value) => self.value(value, &format!("{prefix}{name}"), kind),
                None => self.problems.push(format!("`{prefix}{name}` is missing")),
            }
        }
    }

    fn value(&mut self, value: &Value, path: &str, kind: Kind) {
        let expected = match (kind, value) {
            (Kind::Text, Value::String(_)) => return,
            (Kind::Endpoint, Value::String(text)) if is_endpoint(text) => return,
            (Kind::Object(fields), Value::Object(object)) => {
                return self.fields(object, &format!("{path}."), fields);
            }
            (Kind::Texts | Kind::Objects(_), Value::Array(items))
                if items.is_empty() && self.arrays_need_an_element =>
            {
                "an array with at least one element"
            }
            (Kind::Texts | Kind::Objects(_), Value::Array(items)) => {
                let element = if let Kind::Objects(fields) = kind {
                    Kind::Object(fields)
                } else {
                    Kind::Text
                };
                return items
                    .iter()
                    .enumerate()
                    .for_each(|(nth, item)| self.value(item, &format!("{path}[{nth}]"), element));
            }
            (Kind::Text, _) => "a string",
            (Kind::Endpoint, _) => "an absolute URL",
            (Kind::Object(_), _) => "an object",
            (Kind::Texts | Kind::Objects(_), _) => "an array",
        };
        self.problems.push(format!("`{path}` must be {expected}"));
    }
}

/// A URL, or gRPC's `host:port`.
fn is_endpoint(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| url.has_host())
        || text
            .rsplit_once(':')
            .is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())
}
