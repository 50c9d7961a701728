//! One object a line: Caddy, Cloudflare, Traefik, CloudFront, or nginx with its variables' names.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{Field, Fields};
use super::w3c::undo_cloudfronts_escapes;
use super::{Format, Parser};
use crate::entry::Entry;

impl Parser {
    pub(super) fn json<'a>(&self, line: &'a str) -> Option<(Format, Entry<'a>)> {
        let (mut fields, mut format) = (Fields::default(), Format::Json);
        let forwarding = self.forwarding_header.as_str();
        let read_headers = |headers, fields: &mut Fields<'a>| {
            for_each_member(headers, |name, value| {
                fields.set(Field::of_header(name, forwarding), text(value))
            });
        };
        for_each_member(line, |key, value| match key {
            "request" if value.starts_with('{') => {
                format = Format::Caddy;
                for_each_member(value, |key, value| match key {
                    "headers" => read_headers(value, &mut fields),
                    _ => fields.set(Field::named(key, forwarding), text(value)),
                });
            }
            "RequestHeaders" => read_headers(value, &mut fields),
            "resp_headers" => {
                for_each_member(value, |name, value| {
                    fields.set(
                        name.eq_ignore_ascii_case("content-type").then_some(Field::ContentType),
                        text(value),
                    )
                });
            }
            _ => {
                format = match key {
                    "EdgeResponseStatus" => Format::Cloudflare,
                    "DownstreamStatus" => Format::TraefikJson,
                    "sc-status" => Format::Cloudfront,
                    _ => format,
                };
                if let field @ Some(_) = Field::named(key, forwarding) {
                    fields.set(field, text(value));
                }
            }
        })?;
        let mut entry = fields.into_entry(self.utc_offset)?;
        if format == Format::Cloudfront {
            undo_cloudfronts_escapes(&mut entry);
        }
        Some((format, entry))
    }
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A string, a number as it is written, or the strings of an array as one list.
fn text(json: &str) -> Cow<'_, str> {
    match json.as_bytes() {
        [b'"', ..] => serde_json::from_str(json).map(|Text(text)| text).unwrap_or_default(),
        [b'[', ..] => {
            let texts = serde_json::from_str::<Vec<Text<'_>>>(json).unwrap_or_default();
            texts
                .into_iter()
                .map(|Text(text)| text)
                .reduce(|list, next| format!("{list}, {next}").into())
                .unwrap_or_default()
        }
        [b'0'..=b'9' | b'-', ..] => json.into(),
        _ => "".into(),
    }
}

/// Shows each key with its value's JSON, and builds no tree. `None` if it is not an object.
fn for_each_member<'a>(json: &'a str, visit: impl FnMut(&str, &'a str)) -> Option<()> {
    struct Members<F>(F);

    impl<'a, F: FnMut(&str, &'a str)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'a>>(mut self, mut members: M) -> Result<(), M::Error> {
            while let Some((Text(key), value)) = members.next_entry::<Text<'a>, &RawValue>()? {
                self.0(&key, value.get());
            }
            Ok(())
        }
    }

    serde_json::Deserializer::from_str(json).deserialize_map(Members(visit)).ok()
}

/// What a container wrote, if this is Docker's record of it.
pub(crate) fn without_docker(line: &str) -> Cow<'_, str> {
    let mut inner = Cow::Borrowed(line);
    if line.starts_with(r#"{"log":"#) {
        for_each_member(line, |key, value| {
            if key == "log" {
                inner = text(value).trim_end().to_owned().into();
            }
        });
    }
    inner
}
