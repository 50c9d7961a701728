//! Parses the JSON logs of servers and hosts, whose fields are known by their keys.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{FieldValues, LogField};
use super::w3c::unescape_cloudfront;
use super::{JsonField, LineParser, LogFormat, Parsed};

impl LineParser {
    /// `prefix` is what stands before the object on its line.
    pub(super) fn json<'a>(&self, prefix: &'a str, object: &'a str) -> Parsed<'a> {
        let (mut fields, mut format) = (FieldValues::default(), LogFormat::Json);
        let forwarding = self.forwarding_header.as_str();
        for JsonField { field, key } in &self.json_fields {
            fields.set(Some(*field), value_at(object, key).map(text).unwrap_or_default());
        }
        let read_headers = |headers, fields: &mut FieldValues<'a>| {
            for_each_member(headers, |name, value| {
                fields.set(LogField::of_header(name, forwarding), text(value))
            });
        };
        let (mut nested, mut request_id) = (FieldValues::default(), "");
        for_each_member(object, |key, value| match key {
            "request" | "httpRequest" | "proxy" if value.starts_with('{') => {
                format = match key {
                    "request" => LogFormat::Caddy,
                    "httpRequest" => LogFormat::GoogleCloud,
                    _ => LogFormat::Vercel,
                };
                for_each_member(value, |key, value| match key {
                    "headers" => read_headers(value, &mut nested),
                    _ => nested.set(LogField::named(key, forwarding), text(value)),
                });
            }
            "RequestHeaders" => read_headers(value, &mut fields),
            "resp_headers" => {
                for_each_member(value, |name, value| {
                    let is_type = name.eq_ignore_ascii_case("content-type");
                    fields.set(is_type.then_some(LogField::ContentType), text(value));
                });
            }
            "requestId" => request_id = value,
            _ => {
                format = format_with_key(key).unwrap_or(format);
                if let field @ Some(_) = LogField::named(key, forwarding) {
                    fields.set(field, text(value));
                }
            }
        })?;
        match format {
            LogFormat::Caddy => fields.set(Some(LogField::Time), console_time(prefix).into()),
            LogFormat::Netlify => fields.set(
                Some(LogField::ContentType),
                value_at(object, "content_type").map(text).unwrap_or_default(),
            ),
            // These leave out the status of a request that has had no answer.
            LogFormat::GoogleCloud | LogFormat::Vercel => {
                fields.set(Some(LogField::Status), "0".into());
                fields.set(Some(LogField::RequestId), text(request_id));
            }
            _ => {}
        }
        if matches!(format, LogFormat::Caddy | LogFormat::GoogleCloud | LogFormat::Vercel) {
            // Beside the request's own host and path, Vercel logs those of the deployment and the function.
            fields.prefer(nested, |field| self.json_fields.iter().all(|it| it.field != field));
        }
        let mut entry = fields.into_entry(self.utc_offset)?;
        if format == LogFormat::Cloudfront {
            unescape_cloudfront(&mut entry);
        }
        Some((format, entry))
    }

    pub(super) fn has_agent_key(&self, object: &str) -> bool {
        let mut named = self.json_fields.iter().filter(|it| it.field == LogField::Agent);
        let mut has_key = named.any(|it| value_at(object, &it.key).is_some());
        for_each_member(object, |key, _| {
            has_key |= LogField::named(key, "") == Some(LogField::Agent);
        });
        has_key
    }

    /// Returns `None` if `object` is not a JSON object.
    pub(super) fn why_json_is_unparsed(&self, object: &str) -> Option<String> {
        for_each_member(object, |_, _| {})?;
        let missing = self.json_fields.iter().find(|it| value_at(object, &it.key).is_none());
        Some(match missing {
            Some(JsonField { key, .. }) => {
                format!("its first line lacks the key {key}, which --json-field names")
            }
            None => "each line of JSON needs a time, a status and a URL; name their keys with --json-field time=KEY,status=KEY,url=KEY".to_owned(),
        })
    }
}

/// The format that alone has this key.
fn format_with_key(key: &str) -> Option<LogFormat> {
    Some(match key {
        "EdgeResponseStatus" => LogFormat::Cloudflare,
        "DownstreamStatus" => LogFormat::TraefikJson,
        "sc-status" => LogFormat::Cloudfront,
        "response_body_size" => LogFormat::Fastly,
        "log_type" => LogFormat::Netlify,
        "response_flags" => LogFormat::Envoy,
        _ => return None,
    })
}

/// Caddy's console form starts with its time and a tab, perhaps after a prefix from syslog.
fn console_time(prefix: &str) -> &str {
    let before_tab = prefix.split_once('\t').map_or("", |(before, _)| before);
    let mut starts = before_tab.rmatch_indices(' ').map(|(at, _)| at + 1).chain([0]);
    let last_word = &before_tab[starts.next().unwrap_or_default()..];
    let is_time_of_day = last_word.as_bytes().get(2) == Some(&b':');
    if is_time_of_day { &before_tab[starts.next().unwrap_or_default()..] } else { last_word }
}

/// Finds a value by a key in which dots lead into nested objects. A key may also have dots of its own.
fn value_at<'a>(object: &'a str, path: &str) -> Option<&'a str> {
    let mut found = None;
    for_each_member(object, |key, value| {
        found = found.or_else(|| match path.strip_prefix(key)? {
            "" => Some(value),
            rest => value_at(value, rest.strip_prefix('.')?),
        });
    });
    found
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Reads a string, a number as written, or an array of strings joined by commas.
fn text(json: &str) -> Cow<'_, str> {
    match json.as_bytes() {
        // The value has been checked already, so one without escapes needs no parser.
        [b'"', inner @ .., b'"'] if memchr::memchr(b'\\', inner).is_none() => {
            json[1..json.len() - 1].into()
        }
        [b'[', b'"', inner @ .., b'"', b']'] if memchr::memchr2(b'\\', b'"', inner).is_none() => {
            json[2..json.len() - 2].into()
        }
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
