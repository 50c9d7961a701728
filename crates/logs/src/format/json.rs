//! Parses JSON lines from Caddy, Cloudflare, Traefik, CloudFront, or nginx with its variables as keys.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{FieldValues, LogField};
use super::w3c::unescape_cloudfront;
use super::{LineParser, LogFormat, Parsed};

impl LineParser {
    pub(super) fn json<'a>(&self, line: &'a str) -> Parsed<'a> {
        let (mut fields, mut format) = (FieldValues::default(), LogFormat::Json);
        let forwarding = self.forwarding_header.as_str();
        let read_headers = |headers, fields: &mut FieldValues<'a>| {
            for_each_member(headers, |name, value| {
                fields.set(LogField::of_header(name, forwarding), text(value))
            });
        };
        for_each_member(line, |key, value| match key {
            "request" if value.starts_with('{') => {
                format = LogFormat::Caddy;
                for_each_member(value, |key, value| match key {
                    "headers" => read_headers(value, &mut fields),
                    _ => fields.set(LogField::named(key, forwarding), text(value)),
                });
            }
            "RequestHeaders" => read_headers(value, &mut fields),
            "resp_headers" => {
                for_each_member(value, |name, value| {
                    let is_type = name.eq_ignore_ascii_case("content-type");
                    fields.set(is_type.then_some(LogField::ContentType), text(value));
                });
            }
            _ => {
                format = match key {
                    "EdgeResponseStatus" => LogFormat::Cloudflare,
                    "DownstreamStatus" => LogFormat::TraefikJson,
                    "sc-status" => LogFormat::Cloudfront,
                    _ => format,
                };
                if let field @ Some(_) = LogField::named(key, forwarding) {
                    fields.set(field, text(value));
                }
            }
        })?;
        let mut entry = fields.into_entry(self.utc_offset)?;
        if format == LogFormat::Cloudfront {
            unescape_cloudfront(&mut entry);
        }
        Some((format, entry))
    }
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Reads a string, a number as written, or an array of strings joined by commas.
fn text(json: &str) -> Cow<'_, str> {
    match json.as_bytes() {
        [b'"', ..] => serde_json::from_str(json).map(|Text(text)| text).unwrap_or_default(),
        [b'[', ..] => {
            let texts = serde_json::from_str::<Vec<Text<'_>>>(json).unwrap_or_default();
            let texts = texts.into_iter().map(|Text(text)| text);
            texts.reduce(|list, next| format!("{list}, {next}").into()).unwrap_or_default()
        }
        [b'0'..=b'9' | b'-', ..] => json.into(),
        _ => "".into(),
    }
}

/// Calls `visit` with each key and its value's JSON, without building a tree. Returns `None` for a non-object.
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

/// Unwraps a line of Docker's JSON log driver. Any other line is returned as it is.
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
