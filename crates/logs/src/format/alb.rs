//! Parses the logs of AWS load balancers.

use jiff::tz::Offset;

use super::cursor::{Cursor, size, status};
use super::{LogFormat, Parsed, time};
use crate::entry::LogEntry;

pub(super) fn parse(line: &str) -> Parsed<'_> {
    if !line.starts_with(['h', 'g', 'w']) {
        return None;
    }
    let mut cursor = Cursor(line);
    cursor.word().filter(|kind| ["http", "https", "h2", "grpcs", "ws", "wss"].contains(kind))?;
    let [time, _balancer, client, _target, _, _, _, sent_status, _target_status, _received, sent] =
        std::array::from_fn(|_| cursor.word());
    let mut entry = LogEntry {
        time: time::any(time?, Offset::UTC)?,
        client: client?.into(),
        status: status(sent_status?)?,
        bytes: size(sent?)?,
        ..LogEntry::default()
    };
    entry.set_request(cursor.quoted()?);
    entry.agent = cursor.quoted().unwrap_or_default();
    Some((LogFormat::Alb, entry))
}
