//! Validates A2A Agent Cards of versions 1.0 and 0.3.

use gatepost_evidence::{BodyEnd, BodyFormat, Content, Response};
use serde_json::{Map, Value};
use url::Url;

use self::FieldType::*;

#[derive(Clone, Copy)]
enum FieldType {
    Text,
    Texts,
    Endpoint,
    Object(&'static [Field]),
    Objects(&'static [Field]),
}

/// The name and the type of a required field.
type Field = (&'static str, FieldType);

const SKILL: &[Field] = &[("id", Text), ("name", Text), ("description", Text), ("tags", Texts)];
const COMMON: &[Field] = &[
    ("name", Text),
    ("description", Text),
    ("version", Text),
    ("capabilities", Object(&[])),
    ("defaultInputModes", Texts),
    ("defaultOutputModes", Texts),
    ("skills", Objects(SKILL)),
];
const INTERFACE: &[Field] =
    &[("url", Endpoint), ("protocolBinding", Text), ("protocolVersion", Text)];
const ONLY_1_0: &[Field] = &[("supportedInterfaces", Objects(INTERFACE))];
const ONLY_0_3: &[Field] = &[("url", Endpoint), ("protocolVersion", Text)];
const OPTIONAL: &[Field] = &[
    ("provider", Object(&[("url", Text), ("organization", Text)])),
    ("signatures", Objects(&[("protected", Text), ("signature", Text)])),
];

/// Lists the problems of a response whose URL or fields show that it is meant as a card.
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
    let is_set = |value: &Value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty);
    for field in OPTIONAL.iter().filter(|(name, _)| card.get(*name).is_some_and(is_set)) {
        validator.fields(card, "", &[*field]);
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

    fn value(&mut self, value: &Value, path: &str, kind: FieldType) {
        let expected = match (kind, value) {
            (Text, Value::String(_)) => return,
            (Endpoint, Value::String(text)) if is_endpoint(text) => return,
            (Object(fields), Value::Object(object)) => {
                return self.fields(object, &format!("{path}."), fields);
            }
            (Texts | Objects(_), Value::Array(items))
                if items.is_empty() && self.arrays_need_an_element =>
            {
                "an array with at least one element"
            }
            (Texts | Objects(_), Value::Array(items)) => {
                let element = match kind {
                    Objects(fields) => Object(fields),
                    _ => Text,
                };
                for (nth, item) in items.iter().enumerate() {
                    self.value(item, &format!("{path}[{nth}]"), element);
                }
                return;
            }
            (Text, _) => "a string",
            (Endpoint, _) => "an absolute URL",
            (Object(_), _) => "an object",
            (Texts | Objects(_), _) => "an array",
        };
        self.problems.push(format!("`{path}` must be {expected}"));
    }
}

/// Whether `text` is a URL, or the `host:port` that gRPC uses.
fn is_endpoint(text: &str) -> bool {
    let is_address = |(host, port): (&str, &str)| !host.is_empty() && port.parse::<u16>().is_ok();
    Url::parse(text).is_ok_and(|url| url.has_host())
        || text.rsplit_once(':').is_some_and(is_address)
}
