//! Builds an entry from the formats that name their fields.

use std::borrow::Cow;

use jiff::tz::Offset;
use strum::{EnumCount, EnumIter, IntoEnumIterator};

use super::cursor::{size, status};
use super::time;
use crate::entry::LogEntry;

#[derive(Clone, Copy, Debug, Eq, PartialEq, EnumCount, EnumIter)]
pub(super) enum LogField {
    Timestamp,
    Date,
    /// The time of day if there is a `Date`, and otherwise a whole timestamp. Used if there is no `Timestamp`.
    Time,
    Client,
    /// Used if there is no `Client`.
    Peer,
    /// X-Forwarded-For, which is used if there is no `Peer` either.
    ForwardedFor,
    /// The header that the user named.
    Forwarded,
    Host,
    /// Used if there is no `Host`.
    ServerName,
    /// The request line, such as `GET /a HTTP/1.1`.
    Request,
    Method,
    /// The path with its query.
    Target,
    /// Used if there is no `Target`.
    Path,
    Query,
    Status,
    Bytes,
    Referer,
    Agent,
    ContentType,
    /// Set where one request may have several lines.
    RequestId,
}

impl LogField {
    /// Looks up a JSON key or a W3C column. `forwarding` is the header that carries the client's
    /// address, such as `x-forwarded-for`, in lower case.
    pub(super) fn named(name: &str, forwarding: &str) -> Option<Self> {
        let mut buffer = [0; 48];
        let lower = buffer.get_mut(..name.len())?;
        lower.copy_from_slice(name.as_bytes());
        lower.make_ascii_lowercase();
        if !forwarding.is_empty() && is_header(str::from_utf8(lower).ok()?, forwarding) {
            return Some(Self::Forwarded);
        }
        Some(match &*lower {
            b"ts" | b"timestamp" | b"@timestamp" | b"time_iso8601" | b"time_local" => {
                Self::Timestamp
            }
            b"edgestarttimestamp" | b"startutc" | b"timestamp(ms)" | b"start_time" | b"msec" => {
                Self::Timestamp
            }
            b"date" => Self::Date,
            b"time" => Self::Time,
            b"client_ip" | b"clientip" | b"clienthost" | b"c-ip" => Self::Client,
            b"remote_ip" | b"remote_addr" | b"remoteip" | b"downstream_remote_address" => {
                Self::Peer
            }
            b"forwarded_for" => Self::ForwardedFor,
            b"host" | b"clientrequesthost" | b"requesthost" | b"x-host-header" | b"cs-host"
            | b"http_host" => Self::Host,
            b"vhost" | b"authority" | b":authority" => Self::Host,
            b"cs(host)" | b"server_name" => Self::ServerName,
            b"request" => Self::Request,
            b"method" | b"request_method" | b"cs-method" => Self::Method,
            b"clientrequestmethod" | b"requestmethod" => Self::Method,
            b"clientrequesturi" | b"requestpath" | b"request_uri" => Self::Target,
            b"url" | b"requesturl" | b"request_url" | b"x-envoy-origin-path" => Self::Target,
            b"uri" | b"path" | b"request_path" | b"document_uri" => Self::Path,
            b"clientrequestpath" | b"cs-uri-stem" => Self::Path,
            b"cs-uri-query" | b"args" | b"query_string" | b"request_query" => Self::Query,
            b"status_code" | b"statuscode" | b"response_status" | b"response_code" => Self::Status,
            b"response_size" | b"responsesize" | b"response_body_size" | b"responsebytesize" => {
                Self::Bytes
            }
            b"referrer" => Self::Referer,
            b"useragent" | b"user-agent" | b"request_user_agent" => Self::Agent,
            b"status" | b"edgeresponsestatus" | b"downstreamstatus" | b"sc-status" => Self::Status,
            b"size" | b"body_bytes_sent" | b"bytes_sent" | b"sc-bytes" => Self::Bytes,
            b"edgeresponsebytes" | b"downstreamcontentsize" => Self::Bytes,
            b"referer" | b"http_referer" | b"http_referrer" | b"cs(referer)" => Self::Referer,
            b"clientrequestreferer" | b"request_referer" => Self::Referer,
            b"user_agent" | b"http_user_agent" | b"cs(user-agent)" => Self::Agent,
            b"clientrequestuseragent" | b"request_user-agent" => Self::Agent,
            b"sent_http_content_type" | b"sc-content-type" => Self::ContentType,
            b"edgeresponsecontenttype" | b"downstream_content-type" => Self::ContentType,
            _ => return None,
        })
    }

    /// Looks up a request header. Unlike `named` it knows few names, since a client may send any.
    pub(super) fn of_header(name: &str, forwarding: &str) -> Option<Self> {
        let known = [
            (forwarding, Self::Forwarded),
            ("user-agent", Self::Agent),
            ("referer", Self::Referer),
            ("host", Self::Host),
        ];
        let found = known.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
        found.filter(|_| !name.is_empty()).map(|(_, field)| field)
    }
}

/// Whether `name` is `header`, either plain or as Traefik, IIS or nginx spell it.
fn is_header(name: &str, header: &str) -> bool {
    let bare = ["request_", "cs(", "http_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let dashed = |byte| if byte == b'_' { b'-' } else { byte };
    let bare = bare.unwrap_or(name).trim_end_matches(')');
    name == header || bare.bytes().map(dashed).eq(header.bytes().map(dashed))
}

#[derive(Default)]
pub(super) struct FieldValues<'a>([Cow<'a, str>; LogField::COUNT]);

impl<'a> FieldValues<'a> {
    /// Keeps the first value of each field.
    pub(super) fn set(&mut self, field: Option<LogField>, value: Cow<'a, str>) {
        let Some(field) = field else { return };
        if self.0[field as usize].is_empty() && value != "-" {
            self.0[field as usize] = value;
        }
    }

    /// Lets the values of `other` replace those of the fields that `may_replace` accepts.
    pub(super) fn prefer(&mut self, other: Self, may_replace: impl Fn(LogField) -> bool) {
        for (field, value) in LogField::iter().zip(other.0) {
            if !value.is_empty() && may_replace(field) {
                self.0[field as usize] = value;
            }
        }
    }

    pub(super) fn take(&mut self, field: LogField) -> Cow<'a, str> {
        std::mem::take(&mut self.0[field as usize])
    }

    fn either(&mut self, first: LogField, second: LogField) -> Cow<'a, str> {
        let value = self.take(first);
        if value.is_empty() { self.take(second) } else { value }
    }

    fn client(&mut self) -> Cow<'a, str> {
        let client = self.either(LogField::Client, LogField::Peer);
        if client.is_empty() { self.take(LogField::ForwardedFor) } else { client }
    }

    /// Returns `None` if the time or the status is missing, or if both the client and the path are.
    pub(super) fn into_entry(mut self, zone: Offset) -> Option<LogEntry<'a>> {
        let time_fields = [LogField::Timestamp, LogField::Date, LogField::Time];
        let time = match time_fields.map(|field| self.take(field)) {
            [timestamp, ..] if !timestamp.is_empty() => time::any(&timestamp, zone),
            [_, date, time] if date.is_empty() => time::any(&time, zone),
            // The W3C format, which has these two fields, is always in UTC.
            [_, date, time] => time::any(format!("{date} {time}").trim_end(), Offset::UTC),
        };
        let mut entry = LogEntry {
            time: time?,
            client: self.client(),
            forwarded: self.take(LogField::Forwarded),
            host: self.either(LogField::Host, LogField::ServerName),
            method: self.take(LogField::Method),
            status: status(&self.take(LogField::Status))?,
            bytes: size(&self.take(LogField::Bytes)).unwrap_or(0),
            referer: self.take(LogField::Referer),
            agent: self.take(LogField::Agent),
            content_type: self.take(LogField::ContentType),
            request_id: self.take(LogField::RequestId),
            ..LogEntry::default()
        };
        let target_fields = [LogField::Request, LogField::Target, LogField::Path, LogField::Query];
        match target_fields.map(|field| self.take(field)) {
            [_, target, ..] if !target.is_empty() => entry.set_target(target),
            [request, ..] if !request.is_empty() => entry.set_request(request),
            [_, _, path, _] if path.is_empty() && entry.client.is_empty() => return None,
            [_, _, path, query] if query.is_empty() || path.contains('?') => entry.set_target(path),
            [_, _, path, query] => entry.set_target(format!("{path}?{query}").into()),
        }
        Some(entry)
    }
}
