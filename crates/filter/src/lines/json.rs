//! Finds the columns of a JSON row without building its values, and adds a key to one.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use smallvec::SmallVec;

pub(crate) const ANNOTATION_KEY: &str = "gatepost";

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// The keys of an object, each with the text of its value.
pub(super) struct Object<'a>(SmallVec<[(Text<'a>, &'a RawValue); 12]>);

impl<'a> Object<'a> {
    pub(super) fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    /// The string or number at `path`. An object on the way may itself be JSON in a string, as in RedPajama.
    pub(super) fn text(&self, path: &str) -> Option<Cow<'a, str>> {
        if let Some(json) = self.get(path) {
            let is_number = json.starts_with(|c: char| c.is_ascii_digit());
            return if is_number { Some(json.into()) } else { string(json) };
        }
        let (outer, inner) = path.split_once('.')?;
        let json = self.get(outer)?;
        match string(json) {
            Some(nested) => Some(Object::parse(&nested)?.text(inner)?.into_owned().into()),
            None => Object::parse(json)?.text(inner),
        }
    }

    /// The names of its columns, and of those one level below.
    pub(super) fn names(&self) -> Vec<String> {
        let names = |(Text(key), value): &(Text<'_>, &RawValue)| match Object::parse(value.get()) {
            Some(inner) => {
                inner.0.iter().map(|(Text(inner), _)| format!("{key}.{inner}")).collect()
            }
            None => vec![key.to_string()],
        };
        self.0.iter().flat_map(names).collect()
    }

    /// Writes `json` with the annotation as its last key, or in place of an earlier one. This object
    /// was read from `parsed`, which is `json` after [`with_finite_numbers`].
    pub(super) fn write_annotated(
        &self,
        parsed: &str,
        json: &str,
        annotation: &impl Serialize,
        mut output: impl Write,
    ) -> io::Result<()> {
        let earlier = self.0.iter().rfind(|(Text(key), _)| key == ANNOTATION_KEY);
        let after = if let Some((_, value)) = earlier {
            let at = value.get().as_ptr().addr() - parsed.as_ptr().addr();
            output.write_all(&json.as_bytes()[..at])?;
            &json[at + value.get().len()..]
        } else {
            let (before, after) = json.split_at(json.rfind('}').unwrap_or_default());
            write!(
                output,
                "{before}{}\"{ANNOTATION_KEY}\":",
                if self.0.is_empty() { "" } else { "," }
            )?;
            after
        };
        serde_json::to_writer(&mut output, annotation)?;
        writeln!(output, "{}", after.trim_end())
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.0
            .iter()
            .find(|(Text(key), _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.get())
    }
}

/// Puts a zero, padded to the same length, in place of each `NaN` and `Infinity` outside strings.
/// Python writes these by default, though they are not JSON.
pub(super) fn with_finite_numbers(mut json: Cow<'_, str>) -> Cow<'_, str> {
    const WORDS: [&str; 2] = ["NaN", "Infinity"];
    if !WORDS.iter().any(|word| json.contains(word)) {
        return json;
    }
    let (mut places, mut is_in_string, mut is_escaped) = (Vec::new(), false, false);
    for (at, byte) in json.bytes().enumerate() {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        let starts_here = |word: &&&str| json.as_bytes()[at..].starts_with(word.as_bytes());
        if !is_in_string && let Some(word) = WORDS.iter().find(starts_here) {
            places.push(at..at + word.len());
        }
    }
    for place in places {
        let zero = format!("{:<1$}", 0, place.len());
        json.to_mut().replace_range(place, &zero);
    }
    json
}

fn string(json: &str) -> Option<Cow<'_, str>> {
    json.starts_with('"').then(|| serde_json::from_str(json).ok())?.map(|Text(text)| text)
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(SmallVec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
