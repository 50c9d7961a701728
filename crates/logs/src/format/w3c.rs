//! W3C extended logs: IIS's, with spaces between fields, and CloudFront's, with tabs.

use std::borrow::Cow;

use jiff::tz::Offset;
use percent_encoding::percent_decode_str;

use super::fields::{Field, Fields};
use super::{Format, Parser};
use crate::entry::Entry;

/// The start of its fixed order, for lines that have lost their header to `grep`.
const CLOUDFRONT: &str = "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) \
    cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes \
    time-taken x-forwarded-for";
const MAX_COLUMNS: usize = 200;

impl Parser {
    /// A line that starts with `#`.
    pub(crate) fn read_directive(&mut self, line: &str) {
        if let Some((_, names)) =
            line.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("#Fields"))
        {
            self.columns = self.columns_named(names);
        }
    }

    pub(super) fn w3c<'a>(&self, line: &'a str) -> Option<(Format, Entry<'a>)> {
        let usual;
        let columns = match line.as_bytes().get(10) {
            _ if !self.columns.is_empty() => &self.columns,
            Some(b'\t') => {
                usual = self.columns_named(CLOUDFRONT);
                &usual
            }
            _ => return None,
        };
        let (has_tabs, mut fields) = (line.contains('\t'), Fields::default());
        for (&field, value) in columns.iter().zip(line.split(if has_tabs { '\t' } else { ' ' })) {
            let is_spaced = !has_tabs && matches!(field, Some(Field::Agent | Field::Forwarded));
            fields
                .set(field, if is_spaced { value.replace('+', " ").into() } else { value.into() });
        }
        let mut entry = fields.into_entry(Offset::UTC)?;
        if has_tabs {
            undo_cloudfronts_escapes(&mut entry);
        }
        Some((if has_tabs { Format::Cloudfront } else { Format::Iis }, entry))
    }

    fn columns_named(&self, names: &str) -> Vec<Option<Field>> {
        names
            .split_whitespace()
            .take(MAX_COLUMNS)
            .map(|name| Field::named(name, &self.forwarding_header))
            .collect()
    }
}

/// It escapes what was escaped already, and older files escape everything twice.
pub(super) fn undo_cloudfronts_escapes(entry: &mut Entry<'_>) {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    for text in
        [&mut entry.agent, &mut entry.forwarded].into_iter().filter(|text| text.contains('%'))
    {
        *text = decoded(&decoded(text)).into();
    }
    if entry.target.contains("%25") {
        entry.target = Cow::Owned(entry.target.replace("%25", "%"));
    }
}
