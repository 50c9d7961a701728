//! One table of the report, for a spreadsheet. Its columns are named as in JSON.

use std::io::{self, Write};

use gatepost_logs::{Report, Traffic};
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

/// A list of the report, and perhaps a list within each of its items, each with its keys.
struct Layout {
    outer: (&'static str, &'static str),
    inner: Option<(&'static str, &'static str)>,
}

impl CsvTable {
    fn layout(self) -> Layout {
        const CRAWLER: &str = "token operator purpose obeys requests bytes first_seen last_seen statuses robots_fetches \
            robots_statuses llms_fetches llms_statuses llms_full_fetches llms_full_statuses twin_fetches twin_statuses \
            violations spoofed_violations verified spoofed no_method not_checked signed";
        let by_token = ("crawlers", "token");
        let (outer, inner) = match self {
            Self::Crawlers => (("crawlers", CRAWLER), None),
            Self::Days => (by_token, Some(("days", "day requests bytes"))),
            Self::Paths => (by_token, Some(("top_paths", "path requests"))),
            Self::Violations => {
                (by_token, Some(("violated_rules", "line rule requests first_seen example")))
            }
            Self::LlmsReaders => {
                (("llms_readers", "tool operator requests first_seen status path user_agent"), None)
            }
            Self::Referrals => (("referrals", "engine visits"), None),
            Self::LandingPages => (("referrals", "engine"), Some(("landing_pages", "path visits"))),
        };
        Layout { outer, inner }
    }
}

/// With a split by host, the rows are the hosts' alone, so that a sum counts nothing twice.
pub(crate) fn write_csv(
    report: &Report,
    table: CsvTable,
    output: &mut impl Write,
) -> io::Result<()> {
    let Layout { outer: (list, keys), inner } = table.layout();
    let (inner_list, inner_keys) = inner.unzip();
    let (keys, inner_keys) =
        (keys.split_whitespace(), inner_keys.unwrap_or_default().split_whitespace());
    let parts: Vec<(Option<&str>, &Traffic)> = match &report.hosts[..] {
        [] => vec![(None, &report.traffic)],
        hosts => hosts.iter().map(|host| (Some(&*host.host), &host.traffic)).collect(),
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(
        parts[0].0.map(|_| "host").into_iter().chain(keys.clone()).chain(inner_keys.clone()),
    )?;
    for (host, traffic) in parts {
        for item in items(&serde_json::to_value(traffic)?[list]) {
            for within in inner_list.map_or(&[Value::Null][..], |list| items(&item[list])) {
                let values = keys
                    .clone()
                    .map(|key| &item[key])
                    .chain(inner_keys.clone().map(|key| &within[key]));
                csv.write_record(
                    host.map(|host| escape_csv_cell(host).into_owned())
                        .into_iter()
                        .chain(values.map(cell)),
                )?;
            }
        }
    }
    output.write_all(&csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Statuses are `200=5 404=1`.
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
