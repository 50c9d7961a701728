//! Downloads the published ranges, for `gatepost crawlers update`.

use std::collections::BTreeMap;
use std::path::Path;

use futures_util::future::join_all;
use gatepost_crawlers::Registry;
use gatepost_evidence::{BodyEnd, Request};
use gatepost_files::AtomicFile;
use gatepost_net::{Client, Settings};
use gatepost_polite::{Limits, PoliteClient};
use gatepost_text::decode;
use ipnet::IpNet;
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::{MAX_FILE_BYTES, RangeList, VERSION, file_stem};
use crate::LogsError;

/// The outcome of an update. Serialised, it is the output of `--format json`.
#[derive(Debug, Serialize)]
pub struct RangeUpdate {
    pub files: Vec<RangeFile>,
}

#[derive(Debug, Serialize)]
pub struct RangeFile {
    pub file: String,
    pub url: Url,
    pub prefixes: usize,
    /// Why the fetch failed. Any earlier copy is then kept.
    pub error: Option<String>,
}

pub async fn update_ranges(
    folder: &Path,
    registry: &Registry,
    network: Settings,
) -> Result<RangeUpdate, LogsError> {
    let sources: BTreeMap<String, &Url> = registry
        .iter()
        .filter_map(|crawler| Some((file_stem(crawler)? + ".json", crawler.ranges.as_ref()?)))
        .collect();
    let client = PoliteClient::new(&Client::new(network)?, None, Limits::ONE_RUN);
    let fetched = join_all(sources.values().map(|url| fetch(&client, url))).await;
    let mut files = Vec::new();
    for ((file, url), listed) in sources.into_iter().zip(fetched) {
        if let Ok(listed) = &listed {
            let json = format!("{:#}\n", to_json(url, listed));
            AtomicFile::with_contents(&folder.join(&file), json)?.commit()?;
        }
        let prefixes = listed.as_ref().map_or(0, |listed| listed.networks.len());
        files.push(RangeFile { file, url: url.clone(), prefixes, error: listed.err() });
    }
    Ok(RangeUpdate { files })
}

async fn fetch(client: &PoliteClient, url: &Url) -> Result<RangeList, String> {
    let exchange = client.fetch(Request::get(url.clone(), MAX_FILE_BYTES)).await;
    match (exchange.success(), &exchange.failure) {
        (_, Some(failure)) => Err(failure.to_string()),
        (None, _) => Err(format!("it answers {}", exchange.status().unwrap_or_default())),
        (Some(response), _) if response.end != BodyEnd::Complete => {
            Err("it is larger than 16 MiB".to_owned())
        }
        (Some(response), _) => RangeList::parse(&decode(&response.body, None).text)
            .map_err(|problem| format!("it {problem}")),
    }
}

/// Uses the shape that most operators publish.
fn to_json(url: &Url, listed: &RangeList) -> Value {
    let prefix = |network: &IpNet| match network {
        IpNet::V4(_) => json!({ "ipv4Prefix": network }),
        IpNet::V6(_) => json!({ "ipv6Prefix": network }),
    };
    json!({
        "gatepostVersion": VERSION,
        "source": url,
        "fetchedAt": format!("{:.0}", jiff::Timestamp::now()),
        "prefixes": Value::from_iter(listed.networks.iter().map(prefix)),
    })
}
