//! Parses the logs of HAProxy's `option httplog`.

use std::borrow::Cow;

use super::cursor::{Cursor, hex_byte, size, status};
use super::fields::{FieldValues, LogField};
use super::{LineParser, LogFormat, Parsed, time};
use crate::entry::LogEntry;

impl LineParser {
    pub(super) fn haproxy<'a>(&self, before: &'a str, rest: &'a str) -> Parsed<'a> {
        let (local_time, rest) = time::common(rest)?;
        let mut cursor = Cursor(rest.split_once("] ")?.1);
        let [_frontend, _backend, timers, sent_status, sent] =
            std::array::from_fn(|_| cursor.word());
        timers.filter(|timers| timers.matches('/').count() == 4)?;
        // An IPv6 address has no brackets here.
        let client = before.trim_end().rsplit(' ').next()?.rsplit_once(':')?.0;
        let (middle, request) = cursor.0.split_once(" \"")?;
        let captured = middle.split_once('{').and_then(|(_, captured)| captured.split_once('}'));
        let mut fields = FieldValues::default();
        let values = captured.into_iter().flat_map(|(captured, _)| captured.split('|'));
        for (nth, value) in values.enumerate() {
            let named = self.captures.get(nth).copied().flatten();
            let field = if self.captures.is_empty() { guess_field(value) } else { named };
            fields.set(field, unescaped(value));
        }
        let mut entry = LogEntry {
            time: local_time - i64::from(self.utc_offset.seconds()),
            client: client.into(),
            status: status(sent_status?)?,
            bytes: size(sent?)?,
            forwarded: fields.take(LogField::Forwarded),
            host: fields.take(LogField::Host),
            referer: fields.take(LogField::Referer),
            agent: fields.take(LogField::Agent),
            ..LogEntry::default()
        };
        entry.set_request(unescaped(request.split('"').next()?));
        Some((LogFormat::Haproxy, entry))
    }
}

/// Guesses a captured header from its value. Captures have no names, but the usual ones look different.
fn guess_field(value: &str) -> Option<LogField> {
    let start = value.split(['/', ',', ';']).next().unwrap_or_default();
    let is_in_host = |byte: u8| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte);
    let is_host = || value.contains('.') && value.bytes().all(is_in_host);
    let is_language = || start.split('-').all(|word| word.len() <= 2);
    match start {
        _ if value.contains("://") && start.ends_with(':') => Some(LogField::Referer),
        _ if start.parse::<std::net::IpAddr>().is_ok() => Some(LogField::Forwarded),
        _ if is_host() || value.starts_with("localhost") => Some(LogField::Host),
        // A scheme, Accept, Content-Type, Accept-Encoding, Accept-Language, a cookie or a number.
        "http" | "https" | "text" | "application" | "image" | "*" | "gzip" => None,
        _ if start.contains('=') || is_language() || !start.contains(char::is_alphabetic) => None,
        _ => Some(LogField::Agent),
    }
}

/// Undoes HAProxy's escapes, in which `#22` is a quote.
fn unescaped(text: &str) -> Cow<'_, str> {
    let Some((first, escaped)) = text.split_once('#') else { return text.into() };
    let mut plain = Vec::from(first);
    for piece in escaped.as_bytes().split(|&byte| byte == b'#') {
        match piece {
            [high, low, rest @ ..] if let Some(byte) = hex_byte(*high, *low) => {
                plain.extend([&[byte], rest].concat())
            }
            _ => plain.extend([b"#", piece].concat()),
        }
    }
    String::from_utf8_lossy(&plain).into_owned().into()
}
