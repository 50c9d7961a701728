//! Parses W3C extended logs. IIS separates fields with spaces, and CloudFront with tabs.

use jiff::tz::Offset;
use percent_encoding::percent_decode_str;

use super::fields::{FieldValues, LogField};
use super::{LineParser, LogFormat, Parsed};
use crate::entry::LogEntry;

/// CloudFront's first columns, for lines whose `#Fields` header was removed by `grep`.
const CLOUDFRONT: &str = "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) \
    cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes \
    time-taken x-forwarded-for";
const MAX_COLUMNS: usize = 200;

impl LineParser {
    /// Takes a line that starts with `#`.
    pub(crate) fn read_directive(&mut self, line: &str) {
        let (directive, names) = line.split_once(':').unwrap_or_default();
        if directive.eq_ignore_ascii_case("#Fields") {
            self.columns = self.columns_named(names);
        }
    }

    pub(super) fn w3c<'a>(&self, line: &'a str) -> Parsed<'a> {
        let columns = match line.as_bytes().get(10) {
            _ if !self.columns.is_empty() => &self.columns,
            Some(b'\t') => &self.columns_named(CLOUDFRONT),
            _ => return None,
        };
        let (has_tabs, mut fields) = (line.contains('\t'), FieldValues::default());
        for (&field, value) in columns.iter().zip(line.split(if has_tabs { '\t' } else { ' ' })) {
            let is_spaced =
                !has_tabs && matches!(field, Some(LogField::Agent | LogField::Forwarded));
            fields
                .set(field, if is_spaced { value.replace('+', " ").into() } else { value.into() });
        }
        let mut entry = fields.into_entry(Offset::UTC)?;
        if has_tabs {
            unescape_cloudfront(&mut entry);
        }
        Some((if has_tabs { LogFormat::Cloudfront } else { LogFormat::Iis }, entry))
    }

    fn columns_named(&self, names: &str) -> Vec<Option<LogField>> {
        let names = names.split_whitespace().take(MAX_COLUMNS);
        names.map(|name| LogField::named(name, &self.forwarding_header)).collect()
    }
}

/// CloudFront escapes what was escaped already, and its older files escape everything twice.
pub(super) fn unescape_cloudfront(entry: &mut LogEntry<'_>) {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    for text in [&mut entry.agent, &mut entry.forwarded] {
        if text.contains('%') {
            *text = decoded(&decoded(text)).into();
        }
    }
    if entry.target.contains("%25") {
        entry.target = entry.target.replace("%25", "%").into();
    }
}
