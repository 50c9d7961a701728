//! Keeps the tools' schemas to what strict clients accept, and fits a model's arguments to them.

use gatepost_text::{printable, shorten};
use rmcp::model::JsonObject;
use serde_json::Value;

/// Other names that models give an argument.
const ALIASES: [(&str, &str); 2] = [("site", "url"), ("question", "query")];

/// Gives each argument one plain type. Clients that pass schemas on to Gemini or OpenAI reject the
/// whole tool list for a `null` in an `enum`, a list of types, or a `format` such as `uint`.
pub(super) fn simplify(schema: &mut JsonObject) {
    schema.remove("$schema");
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in
        properties.into_iter().flat_map(|it| it.values_mut()).filter_map(Value::as_object_mut)
    {
        property.retain(|key, value| key != "format" && !value.is_null());
        if let Some(Value::Array(words)) = property.get_mut("enum") {
            words.retain(|word| !word.is_null());
        }
        if let Some(Value::Array(types)) = property.get("type") {
            let kind = types.iter().find(|kind| *kind != "null").cloned();
            property.insert("type".to_owned(), kind.unwrap_or_default());
        }
    }
}

/// Converts each argument to its type, and returns a note on those that the tool does not have.
/// An error names the argument.
pub(super) fn conform(
    arguments: &mut JsonObject,
    schema: &JsonObject,
) -> Result<Option<String>, String> {
    let empty = JsonObject::new();
    let properties = schema.get("properties").and_then(Value::as_object).unwrap_or(&empty);
    let (given, mut unknown) = (std::mem::take(arguments), Vec::new());
    for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
        let alias = ALIASES.iter().find(|&&(alias, own)| alias == name && !given.contains_key(own));
        let own_name = alias.map_or(name.as_str(), |(_, own)| own);
        match properties.get(own_name) {
            None => unknown.push(format!("`{}`", printable(&shorten(name, 40)))),
            // A client that must fill in every argument sends an empty string for those it does not want.
            Some(property)
                if value == "" && (property["type"] != "string" || property["enum"].is_array()) => {
            }
            Some(property) => {
                let shown = || shorten(&value.to_string(), 80).into_owned();
                let wrong = || {
                    format!(
                        "the argument `{own_name}` must be {}, not {}",
                        expected(property),
                        shown()
                    )
                };
                arguments
                    .insert(own_name.to_owned(), converted(value, property).ok_or_else(wrong)?);
            }
        }
    }
    let names = || Vec::from_iter(properties.keys().map(String::as_str)).join(", ");
    let note = (!unknown.is_empty()).then(|| {
        let unknown = gatepost_text::join_some(&unknown, 5);
        format!("ignored {unknown}, which this tool does not have; its arguments are {}", names())
    });
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    match required.filter_map(Value::as_str).find(|&name| !arguments.contains_key(name)) {
        Some(name) => Err(format!(
            "the argument `{name}` is missing{}",
            note.map(|it| format!("; {it}")).unwrap_or_default()
        )),
        None => Ok(note),
    }
}

fn converted(value: &Value, property: &Value) -> Option<Value> {
    let from_text = || serde_json::from_str::<Value>(&value.as_str()?.trim().to_lowercase()).ok();
    match (property["type"].as_str()?, value) {
        ("integer", _) => {
            let number = value.as_f64().or_else(|| from_text()?.as_f64())?;
            (number >= 0.0 && number.fract() == 0.0).then(|| (number as usize).into())
        }
        ("boolean", _) => value.as_bool().or_else(|| from_text()?.as_bool()).map(Value::from),
        ("string", Value::String(text)) if let Some(words) = property["enum"].as_array() => {
            let word = text.trim().to_lowercase().replace('_', "-");
            words.iter().find(|known| **known == word).cloned()
        }
        ("string", Value::String(_)) => Some(value.clone()),
        ("string", Value::Number(number)) if property["enum"].is_null() => {
            Some(number.to_string().into())
        }
        ("array", Value::Array(items)) => items.iter().all(Value::is_string).then(|| value.clone()),
        ("array", Value::String(text)) => Some(
            serde_json::from_str::<Vec<String>>(text).unwrap_or_else(|_| vec![text.clone()]).into(),
        ),
        _ => None,
    }
}

fn expected(property: &Value) -> String {
    match (property["enum"].as_array(), property["type"].as_str()) {
        (Some(words), _) => {
            format!("one of {}", Vec::from_iter(words.iter().filter_map(Value::as_str)).join(", "))
        }
        (_, Some("integer")) => "a whole number that is not negative".to_owned(),
        (_, Some("boolean")) => "true or false".to_owned(),
        (_, Some("array")) => "a list of strings".to_owned(),
        _ => "a string".to_owned(),
    }
}
