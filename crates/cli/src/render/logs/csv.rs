//! Writes one table of the log report as CSV. Its columns are named like the JSON keys.

use std::io::{self, Write};

use gatepost_logs::{LogReport, Traffic};
use gatepost_text::escape_csv_cell;
use serde_json::Value;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum CsvTable {
    #[default]
    Crawlers,
    Days,
    Paths,
    Violations,
    LlmsReaders,
    Referrals,
    LandingPages,
}

/// The JSON key of a list, and the keys of its items that become columns, separated by spaces.
type ListColumns = (&'static str, &'static str);

impl CsvTable {
    /// Returns a list of the report, and the list within its items if each row comes from that.
    fn lists(self) -> (ListColumns, Option<ListColumns>) {
        const CRAWLER: &str = "token operator purpose obeys requests bytes first_seen last_seen statuses robots_fetches \
            robots_statuses llms_fetches llms_statuses llms_full_fetches llms_full_statuses twin_fetches twin_statuses \
            violations spoofed_violations verified spoofed no_method not_checked signed";
        const RULE: &str = "line rule requests first_seen example";
        const READER: &str = "tool operator requests first_seen status path user_agent";
        let by_token = ("crawlers", "token");
        match self {
            Self::Crawlers => (("crawlers", CRAWLER), None),
            Self::Days => (by_token, Some(("days", "day requests bytes"))),
            Self::Paths => (by_token, Some(("top_paths", "path requests"))),
            Self::Violations => (by_token, Some(("violated_rules", RULE))),
            Self::LlmsReaders => (("llms_readers", READER), None),
            Self::Referrals => (("referrals", "engine visits"), None),
            Self::LandingPages => (("referrals", "engine"), Some(("landing_pages", "path visits"))),
        }
    }
}

/// With `--by-host`, only the hosts' rows are written, so that a sum counts nothing twice.
pub(crate) fn write_csv(
    report: &LogReport,
    table: CsvTable,
    out: &mut impl Write,
) -> io::Result<()> {
    let ((list, keys), inner) = table.lists();
    let (inner_list, inner_keys) = inner.unzip();
    let (keys, inner_keys) =
        (keys.split_whitespace(), inner_keys.unwrap_or_default().split_whitespace());
    let parts: Vec<(Option<&str>, &Traffic)> = match &report.hosts[..] {
        [] => vec![(None, &report.traffic)],
        hosts => hosts.iter().map(|host| (Some(&*host.host), &host.traffic)).collect(),
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    let host_key = parts[0].0.map(|_| "host");
    csv.write_record(host_key.into_iter().chain(keys.clone()).chain(inner_keys.clone()))?;
    for (host, traffic) in parts {
        for item in items(&serde_json::to_value(traffic)?[list]) {
            for within in inner_list.map_or(&[Value::Null][..], |list| items(&item[list])) {
                let mut row = Vec::from_iter(host.map(|host| escape_csv_cell(host).into_owned()));
                row.extend(keys.clone().map(|key| cell(&item[key])));
                row.extend(inner_keys.clone().map(|key| cell(&within[key])));
                csv.write_record(row)?;
            }
        }
    }
    out.write_all(&csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Formats a cell. An object, which holds statuses, becomes `200=5 404=1`.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => escape_csv_cell(text).into(),
        Value::Object(counts) => {
            Vec::from_iter(counts.iter().map(|(status, count)| format!("{status}={count}")))
                .join(" ")
        }
        other => other.to_string(),
    }
}
