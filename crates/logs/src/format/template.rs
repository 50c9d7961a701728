//! Parses lines by a format in the syntax of nginx's `log_format`.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::tz::Offset;

use super::cursor::unescaped;
use super::fields::{FieldValues, LogField};
use super::{LogFormat, Parsed};
use crate::entry::LogEntry;

const MAX_FORMAT_BYTES: usize = 16 << 10;
/// The length of `03/Nov/2026:09:15:02 +0000`.
const TIME_LOCAL_BYTES: usize = 26;

/// The default formats of servers whose lines start with a bracketed time. Istio's is a longer form of Envoy's.
static BUILT_IN: LazyLock<[(LogFormat, LogTemplate); 4]> = LazyLock::new(|| {
    let manager = r#"$request_method $scheme $host "$request_uri" [Client $remote_addr] [Length $body_bytes_sent] [$more] "$http_user_agent" "$http_referer""#;
    let envoy = r#"$received $body_bytes_sent $duration $upstream_time "$forwarded_for" "$http_user_agent" "$id" "$host" "$upstream""#;
    [
        (LogFormat::NginxProxyManager, format!("[$time_local] $status - {manager}")),
        (LogFormat::NginxProxyManager, format!("[$time_local] $cache $upstream_status $status - {manager}")),
        (LogFormat::Envoy, format!(r#"[$time_iso8601] "$request" $status $flags {envoy}"#)),
        (LogFormat::Envoy, format!(r#"[$time_iso8601] "$request" $status $flags $details $end "$failure" {envoy} $cluster $own $local $remote_addr "#)),
    ]
    .map(|(format, text)| (format, LogTemplate::parse(&text, "").expect("it is valid")))
});

#[derive(Debug, thiserror::Error)]
pub enum TemplateError {
    #[error("it is longer than 16 KiB; give only the one log_format directive")]
    TooLong,
    #[error("it has no {0}; add one to the server's format")]
    Lacks(&'static str),
    #[error("nothing stands between ${0} and ${1}, so they cannot be told apart")]
    Adjacent(String, String),
    #[error(
        "it has no nginx variable, such as $status; in a shell, put the format in single quotes"
    )]
    NoVariable,
}

#[derive(Debug)]
pub(super) struct LogTemplate {
    start: String,
    variables: Vec<Variable>,
}

#[derive(Debug)]
struct Variable {
    name: String,
    field: Option<LogField>,
    /// The text between it and the next variable.
    followed_by: String,
    is_quoted: bool,
}

impl LogTemplate {
    /// Takes a format, or a whole `log_format` directive. `forwarding` is as for `LogField::named`.
    pub(super) fn parse(text: &str, forwarding: &str) -> Result<Self, TemplateError> {
        if text.len() > MAX_FORMAT_BYTES {
            return Err(TemplateError::TooLong);
        }
        let format =
            format_in(text).replace("$is_args$args", "").replace("$is_args$query_string", "");
        let mut parts = format.split('$');
        let (start, mut variables) = (parts.next().unwrap_or_default(), Vec::<Variable>::new());
        for part in parts {
            let (name, followed_by) = match part.strip_prefix('{').and_then(|it| it.split_once('}'))
            {
                Some(in_braces) => in_braces,
                None => part.split_at(
                    part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .unwrap_or(part.len()),
                ),
            };
            let field = LogField::named(name, forwarding);
            let mut is_quoted = variables.last().map_or(start, |it| &it.followed_by).ends_with('"');
            if let Some(last) = variables.last_mut().filter(|last| last.followed_by.is_empty()) {
                match (last.field, field) {
                    // A path's first slash shows where it starts, as in `$host$request_uri`.
                    (_, Some(LogField::Target | LogField::Path)) => is_quoted = last.is_quoted,
                    (None, None) => {
                        followed_by.clone_into(&mut last.followed_by);
                        continue;
                    }
                    _ => return Err(TemplateError::Adjacent(last.name.clone(), name.to_owned())),
                }
            }
            variables.push(Variable {
                name: name.into(),
                field,
                followed_by: followed_by.into(),
                is_quoted,
            });
        }
        let has = |fields: &[LogField]| {
            variables.iter().any(|it| it.field.is_some_and(|it| fields.contains(&it)))
        };
        if variables.is_empty() {
            Err(TemplateError::NoVariable)
        } else if !has(&[LogField::Timestamp, LogField::Time]) {
            Err(TemplateError::Lacks("$time_local, $time_iso8601 or $msec"))
        } else if !has(&[LogField::Status]) {
            Err(TemplateError::Lacks("$status"))
        } else {
            Ok(Self { start: start.to_owned(), variables })
        }
    }

    /// Passes over whatever syslog put before the line, and whatever follows the format's end.
    pub(super) fn read<'a>(&self, line: &'a str, zone: Offset) -> Option<LogEntry<'a>> {
        let from = |rest: &'a str| self.read_variables(rest.strip_prefix(&self.start)?, zone);
        let words = memchr::memchr_iter(b' ', line.as_bytes()).take(8).map(|at| &line[at + 1..]);
        from(line).or_else(|| words.filter_map(from).next())
    }

    fn read_variables<'a>(&self, mut rest: &'a str, zone: Offset) -> Option<LogEntry<'a>> {
        let mut fields = FieldValues::default();
        for (nth, variable) in self.variables.iter().enumerate() {
            let (value, after) =
                rest.split_at(variable.len_in(rest, nth + 1 == self.variables.len())?);
            // A quote shows that the line has another format, and so do spaces in an address.
            let is_address = matches!(variable.field, Some(LogField::Peer | LogField::Host));
            if !variable.is_quoted && value.contains('"') || is_address && value.contains(' ') {
                return None;
            }
            let unescape = || Cow::Owned(unescaped(value));
            fields
                .set(variable.field, if value.contains('\\') { unescape() } else { value.into() });
            rest = after.get(variable.followed_by.len()..).unwrap_or_default();
        }
        fields.into_entry(zone)
    }
}

impl Variable {
    /// The length of this variable's value at the start of `text`.
    fn len_in(&self, text: &str, is_last: bool) -> Option<usize> {
        let (bytes, end) = (text.as_bytes(), self.followed_by.as_str());
        if end.is_empty() {
            return if is_last { Some(text.len()) } else { text.find('/') };
        }
        let is_end = |&at: &usize| match (&bytes[..at], &bytes[at..]) {
            (_, after) if !after.starts_with(end.as_bytes()) => false,
            // JSON escapes a quote with a backslash.
            (before, [b'"', ..]) => {
                before.iter().rev().take_while(|&&it| it == b'\\').count() % 2 == 0
            }
            // nginx separates the items of a list with ", " and " : ".
            ([.., b','] | [.., b' ', b':'], [b' ', ..]) | (_, [b' ', b':', b' ', ..])
                if end == " " =>
            {
                false
            }
            (_, [b' ', b'/' | b'*', ..]) | (_, [b' ', b'H', b'T', b'T', b'P', b'/', ..]) => {
                self.name != "request"
            }
            _ => self.name != "time_local" || at >= TIME_LOCAL_BYTES,
        };
        let found = memchr::memchr_iter(end.as_bytes()[0], bytes).find(is_end);
        // The blanks at a line's end are gone.
        found.or_else(|| is_last.then(|| text.strip_suffix(end.trim_end()).map(str::len))?)
    }
}

/// Parses a line in one of the built-in formats.
pub(super) fn parse_built_in(line: &str) -> Parsed<'_> {
    BUILT_IN.iter().find_map(|(format, template)| {
        Some((*format, template.read_variables(line.strip_prefix('[')?, Offset::UTC)?))
    })
}

/// The format of a `log_format` directive, which may be in several quoted parts. Other text is the format itself.
fn format_in(text: &str) -> String {
    let text = text.trim_matches(['\n', '\r']);
    let is_quoted = text.trim_start().starts_with('\'');
    if !is_quoted && !text.trim_start().starts_with("log_format") {
        return text.replace("\\t", "\t");
    }
    let (mut format, mut quote, mut chars) = (String::new(), None, text.chars());
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, ';') => break,
            (None, '#') => drop(chars.find(|&c| c == '\n')),
            (None, '\'' | '"') => quote = Some(c),
            (None, _) => {}
            (Some(open), _) if open == c => quote = None,
            (Some(_), '\\') => format.extend(chars.next().map(|c| if c == 't' { '\t' } else { c })),
            (Some(_), _) => format.push(c),
        }
    }
    format
}
