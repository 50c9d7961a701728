//! Reads the IP ranges that crawlers' operators publish, from a folder of files.

mod update;

use std::net::IpAddr;
use std::path::Path;

use gatepost_crawlers::{Crawler, Registry};
use gatepost_files::{Input, InputError};
use gatepost_text::decode;
use ipnet::IpNet;
use jiff::Timestamp;
use serde_json::Value;

pub use self::update::{RangeUpdate, update_ranges};
use crate::LogsError;

const MAX_FILE_BYTES: usize = 16 << 20;
const VERSION: u64 = 1;

pub struct Ranges {
    /// Indexed like the registry.
    by_crawler: Vec<Option<RangeList>>,
    /// The files whose names match no known crawler.
    pub(crate) unused: Vec<String>,
}

#[derive(Default)]
pub(crate) struct RangeList {
    /// The networks are sorted and do not overlap.
    networks: Vec<IpNet>,
    /// When the list was fetched, or else when its operator made it.
    pub dated: Option<Timestamp>,
}

impl Ranges {
    pub fn read(folder: &Path, registry: &Registry) -> Result<Self, LogsError> {
        let unreadable = |source| InputError::Unreadable { input: Input::named(folder), source };
        let entries = match std::fs::read_dir(folder) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Err(LogsError::NoRanges(folder.to_owned()));
            }
            entries => entries.map_err(unreadable)?,
        };
        let mut ranges =
            Self { by_crawler: registry.iter().map(|_| None).collect(), unused: Vec::new() };
        for entry in entries {
            let path = entry.map_err(unreadable)?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let Some((stem, "json" | "txt" | "html")) = name.rsplit_once('.') else { continue };
            let named =
                Vec::from_iter(registry.iter().filter(|crawler| is_named_for(stem, crawler)));
            if named.is_empty() {
                ranges.unused.push(name);
                continue;
            }
            let text = decode(&Input::named(&path).read(MAX_FILE_BYTES)?, None).text;
            let found = RangeList::parse(&text)
                .map_err(|problem| LogsError::BadRanges { path, problem })?;
            let shares_it = |crawler: &Crawler| {
                let has_same_url =
                    |it: &Crawler| it.ranges.is_some() && it.ranges == crawler.ranges;
                named.iter().any(|it| it.token == crawler.token || has_same_url(it))
            };
            let lists = registry.iter().zip(&mut ranges.by_crawler);
            for (_, listed) in lists.filter(|(crawler, _)| shares_it(crawler)) {
                let listed = listed.get_or_insert_default();
                listed.networks =
                    IpNet::aggregate(&[&listed.networks[..], &found.networks].concat());
                listed.dated = listed.dated.max(found.dated);
            }
        }
        ranges.unused.sort();
        let is_empty = ranges.by_crawler.iter().all(Option::is_none);
        if is_empty { Err(LogsError::NoRanges(folder.to_owned())) } else { Ok(ranges) }
    }

    pub(crate) fn of(&self, crawler: usize) -> Option<&RangeList> {
        self.by_crawler.get(crawler)?.as_ref()
    }
}

impl RangeList {
    /// Parses JSON of any shape, an HTML page that quotes such JSON, or a plain list.
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (mut networks, mut dated) = (Vec::new(), None);
        match text.trim_start().bytes().next() {
            Some(b'{' | b'[') => {
                let json: Value = serde_json::from_str(text).map_err(|_| "is not valid JSON")?;
                if json["gatepostVersion"].as_u64().is_some_and(|version| version > VERSION) {
                    return Err("is from a newer gatepost");
                }
                dated = ["fetchedAt", "creationTime"]
                    .iter()
                    .find_map(|key| gatepost_text::parse_time(json[key].as_str()?).ok());
                collect_networks(&json, &mut networks);
            }
            Some(b'<') => {
                let plain = text.replace("&quot;", "\"").replace("&#34;", "\"").replace("\\/", "/");
                // The value follows a key such as `ipv4Prefix` or `ip_prefix`.
                for after_key in plain.split("refix").skip(1) {
                    let value = words(&after_key[..after_key.floor_char_boundary(80)]).next();
                    networks.extend(value.and_then(network));
                }
            }
            _ => {
                let lines = text.lines().filter_map(|line| line.split('#').next());
                networks.extend(lines.flat_map(words).filter_map(network));
            }
        }
        if networks.is_empty() {
            Err("lists no address")
        } else if networks.iter().any(|network| network.prefix_len() < 8) {
            Err("lists much of the internet")
        } else {
            Ok(Self { networks: IpNet::aggregate(&networks), dated })
        }
    }

    pub(crate) fn contains(&self, address: IpAddr) -> bool {
        let after = self.networks.partition_point(|network| network.network() <= address);
        self.networks[..after].last().is_some_and(|network| network.contains(&address))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\t', '\n', '"', '\\', ',', ';']).filter(|word| !matches!(*word, "" | ":"))
}

fn network(text: &str) -> Option<IpNet> {
    gatepost_net::parse_network(text.trim()).ok()
}

fn collect_networks(json: &Value, networks: &mut Vec<IpNet>) {
    match json {
        Value::String(text) => networks.extend(network(text)),
        Value::Array(items) => items.iter().for_each(|item| collect_networks(item, networks)),
        Value::Object(map) => map.values().for_each(|item| collect_networks(item, networks)),
        _ => {}
    }
}

/// Names a crawler's file by its operator and the end of its ranges' URL, as in `openai-gptbot`.
fn file_stem(crawler: &Crawler) -> Option<String> {
    Some(format!("{}-{}", slug(&crawler.operator), published_name(crawler)?))
}

fn published_name(crawler: &Crawler) -> Option<String> {
    let last = crawler.ranges.as_ref()?.path_segments()?.rfind(|name| !name.is_empty());
    Some(slug(last.unwrap_or("ranges").trim_end_matches(".json")))
}

/// Whether `stem` is the crawler's token or published name. The operator may precede it, and a suffix follow.
fn is_named_for(stem: &str, crawler: &Crawler) -> bool {
    let (stem, operator) = (slug(stem), slug(&crawler.operator) + "-");
    let stems = [&stem, stem.strip_prefix(&operator).unwrap_or(&stem)];
    let mut names = [Some(slug(&crawler.token)), published_name(crawler)].into_iter().flatten();
    names.any(|name| {
        let mut suffixes = stems.iter().filter_map(|stem| stem.strip_prefix(&name));
        suffixes.any(|suffix| suffix.is_empty() || suffix.starts_with('-'))
    })
}

fn slug(text: &str) -> String {
    text.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_list_gives_the_same_addresses() {
        for text in [
            r#"{"prefixes": [{"ipv6Prefix": "2001:db8::/32"}, {"ipv4Prefix": "192.0.2.0/25"}, {"ip_prefix": "198.51.100.7"}]}"#,
            "<p>Not 203.0.113.1<code>&quot;ipv6Prefix&quot;: &quot;2001:db8::/32&quot;, \"ip_prefix\":\"192.0.2.0/25\", \"ipv4Prefix\": \"198.51.100.7\"",
            "Ranges # not 203.0.113.1\n2001:db8::/32\n\n192.0.2.0/25, 198.51.100.7",
        ] {
            let listed = RangeList::parse(text).unwrap();
            let addresses = [
                "192.0.2.127",
                "198.51.100.7",
                "2001:db8::1",
                "192.0.2.128",
                "203.0.113.1",
                "2001:db9::",
            ];
            assert_eq!(
                addresses.map(|address| listed.contains(address.parse().unwrap())),
                [true, true, true, false, false, false],
                "{text}"
            );
        }
        for text in [
            r#"{"prefixes": ["192.0.2.0/25""#,
            "{}",
            "<title>Blocked: 192.0.2.1</title>",
            "0.0.0.0/0",
        ] {
            assert!(RangeList::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn each_file_that_update_writes_is_read_for_the_crawlers_of_its_url_alone() {
        let registry = Registry::builtin();
        for (crawler, stem) in
            registry.iter().filter_map(|crawler| Some((crawler, file_stem(crawler)?)))
        {
            assert!(is_named_for(&stem, crawler), "{stem}");
            assert!(
                registry
                    .iter()
                    .all(|other| !is_named_for(&stem, other) || other.ranges == crawler.ranges),
                "{stem}"
            );
        }
    }
}
