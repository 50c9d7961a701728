//! Parses the common and combined formats of nginx, Apache, Varnish, Traefik and `gatepost serve`.

use super::cursor::{Cursor, size, status};
use super::{LogFormat, Parsed, time};
use crate::address::parse_address;
use crate::entry::LogEntry;

/// `before` and `rest` are the parts of the line on either side of the time's opening bracket.
pub(super) fn parse<'a>(before: &'a str, rest: &'a str) -> Parsed<'a> {
    let (time, rest) = time::common_with_zone(rest)?;
    let mut cursor = Cursor(rest.strip_prefix("] ")?);
    let (host, client) = host_and_client(before)?;
    let mut entry =
        LogEntry { time, host: host.into(), client: client.into(), ..LogEntry::default() };
    entry.set_request(cursor.quoted()?);
    (entry.status, entry.bytes) = (status(cursor.word()?)?, size(cursor.word()?)?);
    let Some(referer) = cursor.quoted() else { return Some((LogFormat::Common, entry)) };
    (entry.referer, entry.agent) = (referer, cursor.quoted().unwrap_or_default());
    let extra = cursor.0;
    entry.signer = extra.strip_prefix("\"verified\" ").unwrap_or_default().trim_matches('"');
    let is_traefik =
        extra.ends_with("ms") && extra.starts_with(|first: char| first.is_ascii_digit());
    // The only address in Traefik's extra fields is the backend's.
    entry.forwarded = if is_traefik { "" } else { extra }.into();
    Some((if is_traefik { LogFormat::Traefik } else { LogFormat::Combined }, entry))
}

/// Splits `[prefix] [host:port] client ident user `. A user's name may contain spaces.
fn host_and_client(before: &str) -> Option<(&str, &str)> {
    let with_user = || before.split_once(" - ").map(|(front, _)| front);
    let with_ident = || before.trim_end().rsplitn(3, ' ').nth(2);
    let front = before.strip_suffix(" - - ").or_else(with_user).or_else(with_ident)?;
    let mut start = front.len();
    // The client may be a list, as in X-Forwarded-For.
    while let Some(space) = front.as_bytes()[..start].iter().rposition(|&byte| byte == b' ') {
        if !front[..space].ends_with(',') {
            let word = front[..space].rsplit(' ').next().unwrap_or_default();
            return Some((if is_host(word) { word } else { "" }, &front[space + 1..]));
        }
        start = space;
    }
    Some(("", front))
}

/// Tells a host from the last word of a prefix, like `nginx:` or `F`, and from the proxy's own address.
fn is_host(word: &str) -> bool {
    let (name, port) = word.rsplit_once(':').unwrap_or((word, ""));
    let is_name = !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    is_name
        && (port.parse::<u16>().is_ok()
            || name == word && name.contains('.') && parse_address(name).is_none())
}
