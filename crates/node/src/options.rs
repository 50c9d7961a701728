//! Reads an options object, whose keys are the names of flags in camel case.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

use gatepost_bindings::{Exception, Options};
use napi::Result;
use serde_json::Value;

use crate::values::{throw, to_json};

/// The options that have not been read yet. `null` counts as not given.
pub(crate) struct JsonOptions(RefCell<BTreeMap<String, Value>>);

impl JsonOptions {
    /// Fails on any option that `read` does not take, since a misspelt one would be ignored in silence.
    pub(crate) fn read<T>(json: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let given = serde_json::from_str(json)
            .map_err(|_| Self::invalid("options", "expected an object"))?;
        let options = Self(RefCell::new(given));
        let value = read(&options)?;
        let Some(name) = options.0.into_inner().into_keys().next() else { return Ok(value) };
        Err(throw(Exception::invalid(format!("there is no option `{name}` here"))))
    }

    /// The options that are left, as JSON with sorted keys.
    pub(crate) fn rest(&self) -> Result<String> {
        to_json(&self.0)
    }

    pub(crate) fn set_default(&self, name: &str, value: impl Into<Value>) {
        self.0.borrow_mut().entry(camel_case(name)).or_insert(value.into());
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.borrow().contains_key(&camel_case(name))
    }

    fn take<T>(
        &self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let value = self.0.borrow_mut().remove(&camel_case(name)).filter(|it| !it.is_null());
        value
            .map(|it| {
                convert(it).ok_or_else(|| Self::invalid(name, format!("expected {expected}")))
            })
            .transpose()
    }
}

impl Options for JsonOptions {
    type Error = napi::Error;

    fn error(exception: Exception) -> napi::Error {
        throw(exception)
    }

    fn invalid(name: &str, problem: impl Display) -> napi::Error {
        throw(Exception::of_argument(&camel_case(name), problem))
    }

    fn text(&self, name: &str) -> Result<Option<String>> {
        self.take(name, "a string or a number", as_text)
    }

    fn texts(&self, name: &str) -> Result<Vec<String>> {
        let each = |value| match value {
            Value::Array(values) => values.into_iter().map(as_text).collect(),
            value => as_text(value).map(|text| vec![text]),
        };
        Ok(self.take(name, "a string, or an array of them", each)?.unwrap_or_default())
    }

    fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.take(name, "true or false", |value| value.as_bool())
    }

    fn number(&self, name: &str) -> Result<Option<usize>> {
        self.take(name, "a whole number that is not negative", |value| {
            value.as_u64()?.try_into().ok()
        })
    }

    fn path(&self, name: &str) -> Result<Option<PathBuf>> {
        Ok(self.text(name)?.map(PathBuf::from))
    }
}

fn as_text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}
