//! Formats that name their fields: the names, and how the values make a request.

use std::borrow::Cow;

use jiff::tz::Offset;
use strum::EnumCount;

use super::cursor::{size, status};
use super::time;
use crate::entry::Entry;

#[derive(Clone, Copy, Debug, Eq, PartialEq, EnumCount)]
pub(super) enum Field {
    Start,
    Date,
    /// The time of day, or the time of writing where there is no `Start`.
    Time,
    Client,
    /// Where there is no `Client`.
    Peer,
    Forwarded,
    Host,
    /// Where there is no `Host`.
    ServerName,
    Request,
    Method,
    Target,
    /// Where there is no `Target`.
    Path,
    Query,
    Status,
    Bytes,
    Referer,
    Agent,
    ContentType,
}

impl Field {
    /// A key of JSON, or a column of W3C. `forwarding` is the name that the user gave, in lower case.
    pub(super) fn named(name: &str, forwarding: &str) -> Option<Self> {
        let mut buffer = [0; 48];
        let lower = buffer.get_mut(..name.len())?;
        lower.copy_from_slice(name.as_bytes());
        lower.make_ascii_lowercase();
        if !forwarding.is_empty() && is_header(str::from_utf8(lower).ok()?, forwarding) {
            return Some(Self::Forwarded);
        }
        Some(match &*lower {
            b"ts"
            | b"edgestarttimestamp"
            | b"startutc"
            | b"time_iso8601"
            | b"time_local"
            | b"timestamp"
            | b"@timestamp" => Self::Start,
            b"date" => Self::Date,
            b"time" => Self::Time,
            b"client_ip" | b"clientip" | b"clienthost" | b"c-ip" => Self::Client,
            b"remote_ip" | b"remote_addr" => Self::Peer,
            b"host" | b"clientrequesthost" | b"requesthost" | b"x-host-header" | b"cs-host"
            | b"http_host" => Self::Host,
            b"cs(host)" | b"server_name" => Self::ServerName,
            b"request" => Self::Request,
            b"method"
            | b"clientrequestmethod"
            | b"requestmethod"
            | b"cs-method"
            | b"request_method" => Self::Method,
            b"clientrequesturi" | b"requestpath" | b"request_uri" => Self::Target,
            b"uri" | b"clientrequestpath" | b"cs-uri-stem" => Self::Path,
            b"cs-uri-query" | b"args" => Self::Query,
            b"status" | b"edgeresponsestatus" | b"downstreamstatus" | b"sc-status" => Self::Status,
            b"size"
            | b"edgeresponsebytes"
            | b"downstreamcontentsize"
            | b"sc-bytes"
            | b"body_bytes_sent"
            | b"bytes_sent" => Self::Bytes,
            b"clientrequestreferer"
            | b"request_referer"
            | b"cs(referer)"
            | b"http_referer"
            | b"http_referrer"
            | b"referer" => Self::Referer,
            b"clientrequestuseragent"
            | b"request_user-agent"
            | b"cs(user-agent)"
            | b"http_user_agent"
            | b"user_agent" => Self::Agent,
            b"edgeresponsecontenttype"
            | b"downstream_content-type"
            | b"sc-content-type"
            | b"sent_http_content_type" => Self::ContentType,
            _ => return None,
        })
    }

    /// Apart from `named`, since a client may send a header of any name.
    pub(super) fn of_header(name: &str, forwarding: &str) -> Option<Self> {
        let known = [
            (forwarding, Self::Forwarded),
            ("user-agent", Self::Agent),
            ("referer", Self::Referer),
            ("host", Self::Host),
        ];
        known
            .into_iter()
            .find(|(known, _)| !name.is_empty() && name.eq_ignore_ascii_case(known))
            .map(|(_, field)| field)
    }
}

/// By itself, or as Traefik, IIS and nginx spell a request's header.
fn is_header(name: &str, header: &str) -> bool {
    let bare = ["request_", "cs(", "http_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let dashed = |byte| if byte == b'_' { b'-' } else { byte };
    name == header
        || bare
            .unwrap_or(name)
            .trim_end_matches(')')
            .bytes()
            .map(dashed)
            .eq(header.bytes().map(dashed))
}

#[derive(Default)]
pub(super) struct Fields<'a>([Cow<'a, str>; Field::COUNT]);

impl<'a> Fields<'a> {
    /// The first value of a field counts.
    pub(super) fn set(&mut self, field: Option<Field>, value: Cow<'a, str>) {
        if let Some(slot) = field
            .map(|field| &mut self.0[field as usize])
            .filter(|slot| slot.is_empty() && value != "-")
        {
            *slot = value;
        }
    }

    pub(super) fn take(&mut self, field: Field) -> Cow<'a, str> {
        std::mem::take(&mut self.0[field as usize])
    }

    fn either(&mut self, first: Field, second: Field) -> Cow<'a, str> {
        Some(self.take(first))
            .filter(|value| !value.is_empty())
            .unwrap_or_else(|| self.take(second))
    }

    /// `None` without a time and a status, or with neither a client nor a path.
    pub(super) fn into_entry(mut self, zone: Offset) -> Option<Entry<'a>> {
        let time = match self.take(Field::Date) {
            date if date.is_empty() => time::any(&self.either(Field::Start, Field::Time), zone),
            date => time::any(format!("{date} {}", self.take(Field::Time)).trim_end(), Offset::UTC),
        };
        let mut entry = Entry {
            time: time?,
            client: self.either(Field::Client, Field::Peer),
            forwarded: self.take(Field::Forwarded),
            host: self.either(Field::Host, Field::ServerName),
            method: self.take(Field::Method),
            status: status(&self.take(Field::Status))?,
            bytes: size(&self.take(Field::Bytes)).unwrap_or(0),
            referer: self.take(Field::Referer),
            agent: self.take(Field::Agent),
            content_type: self.take(Field::ContentType),
            ..Entry::default()
        };
        match [Field::Request, Field::Target, Field::Path, Field::Query]
            .map(|field| self.take(field))
        {
            [_, target, ..] if !target.is_empty() => entry.set_target(target),
            [request, ..] if !request.is_empty() => entry.set_request(request),
            [_, _, path, _] if path.is_empty() && entry.client.is_empty() => return None,
            [_, _, path, query] if query.is_empty() => entry.set_target(path),
            [_, _, path, query] => entry.set_target(format!("{path}?{query}").into()),
        }
        Some(entry)
    }
}
