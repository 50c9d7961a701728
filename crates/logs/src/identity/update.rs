//! `gatepost crawlers update`

use std::collections::BTreeMap;
use std::path::Path;

use futures_util::future::join_all;
use gatepost_crawlers::Registry;
use gatepost_evidence::{BodyEnd, Failure, FileKind, Request, permission};
use gatepost_net::{Client, Gate, Open, Session, Settings};
use gatepost_robots::Options;
use gatepost_text::{Draft, decode};
use ipnet::IpNet;
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::ranges::{Listed, MAX_FILE_BYTES, VERSION, file_stem};
use crate::LogsError;

#[derive(Debug, Serialize)]
pub struct RangeFile {
    pub file: String,
    pub url: Url,
    pub prefixes: usize,
    /// Why it was not fetched. An earlier copy is then left as it was.
    pub error: Option<String>,
}

pub async fn update_ranges(
    folder: &Path,
    registry: &Registry,
    network: Settings,
) -> Result<Vec<RangeFile>, LogsError> {
    let sources: BTreeMap<String, &Url> = registry
        .iter()
        .filter_map(|crawler| Some((file_stem(crawler)? + ".json", crawler.ranges.as_ref()?)))
        .collect();
    let session = Client::new(network)?.session();
    let fetched = join_all(sources.values().map(|url| fetch(&session, url))).await;
    let mut files = Vec::new();
    for ((file, url), listed) in sources.into_iter().zip(fetched) {
        if let Ok(listed) = &listed {
            Draft::holding(&folder.join(&file), format!("{:#}\n", saved(url, listed)))?.keep()?;
        }
        let prefixes = listed.as_ref().map_or(0, |listed| listed.networks().len());
        files.push(RangeFile { file, url: url.clone(), prefixes, error: listed.err() });
    }
    Ok(files)
}

async fn fetch(session: &Session, url: &Url) -> Result<Listed, String> {
    let exchange =
        session.fetch(Request::get(url.clone(), MAX_FILE_BYTES), &ByRobots(session)).await;
    match (exchange.success(), &exchange.failure) {
        (_, Some(failure)) => Err(failure.to_string()),
        (None, _) => Err(format!("it answers {}", exchange.status().unwrap_or_default())),
        (Some(response), _) if response.end != BodyEnd::Complete => {
            Err("it is larger than 16 MiB".to_owned())
        }
        (Some(response), _) => Listed::parse(&decode(&response.body, None).text)
            .map_err(|problem| format!("it {problem}")),
    }
}

/// In the shape that most operators use.
fn saved(url: &Url, listed: &Listed) -> Value {
    let prefix = |network: &IpNet| match network {
        IpNet::V4(_) => json!({ "ipv4Prefix": network }),
        IpNet::V6(_) => json!({ "ipv6Prefix": network }),
    };
    json!({
        "gatepostVersion": VERSION,
        "source": url,
        "fetchedAt": format!("{:.0}", jiff::Timestamp::now()),
        "prefixes": Value::from_iter(listed.networks().iter().map(prefix)),
    })
}

/// Asks the robots.txt of each hop. There are too few for a cache to matter.
struct ByRobots<'s>(&'s Session);

impl Gate for ByRobots<'_> {
    type Pass = ();

    async fn admit(&self, url: &Url) -> Result<(), Failure> {
        let probe = self.0.probe(FileKind::Robots, FileKind::Robots.at_root_of(url), &Open).await;
        let robots = probe.policy_of_another_host(Options::new())?;
        permission(&robots.for_agent(self.0.client().product_token()), url)
    }
}
