//! Finds the changes between two runs that one host or one vendor accounts for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gatepost_evidence::is_guessed;
use gatepost_llms::LlmsTxt;
use serde::Serialize;

use crate::analysis::clusters::Clusters;
use crate::error::StoreResult;
use crate::model::{File, FrequentNames, History};
use crate::store::{self, Census};

/// A host or a vendor is named if it accounts for this many of the changes, and for this share of them.
const MIN_DOMAINS: usize = 3;
const MIN_SHARE: f64 = 0.05;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    Gained,
    Lost,
    /// Some crawler has less access than it had.
    Tightened,
    Loosened,
}

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub change: Change,
    #[serde(flatten)]
    pub source: Source,
    pub domains: usize,
    /// How many domains changed in that way in all.
    pub of: usize,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Source {
    /// The host to which these domains redirect.
    Host {
        host: String,
    },
    Vendor {
        vendor: String,
        guessed: bool,
    },
    /// Near-identical files with no known generator, named by the first domain that has one.
    Template {
        template_of: String,
    },
}

#[derive(Default)]
struct Sources {
    domains: usize,
    hosts: FrequentNames,
    vendors: FrequentNames,
    templates: Clusters<Template>,
}

/// Counts the sources of one file's changes.
#[derive(Default)]
pub(super) struct Counter(BTreeMap<Change, Sources>);

impl Counter {
    /// `with_file` is the domain in the run in which it has the file, and `without` in the other.
    pub(super) fn add_file(
        &mut self,
        change: Change,
        file: File,
        (census, with_file): (&Census, &History),
        without: &History,
    ) -> StoreResult<()> {
        let Some(found) = with_file.current(file) else { return Ok(()) };
        let host = off_site_host([with_file, without], file);
        self.add_domains(change, host, 1);
        let sources = self.0.entry(change).or_default();
        match &found.result.verdict.kind {
            _ if host.is_some() => {}
            Some(kind) => sources.vendors.add(kind, 1),
            None if file == File::Llms => {
                let text = store::text_of(census, found.result)?.unwrap_or_default();
                sources
                    .templates
                    .place(&with_file.name, &text, &LlmsTxt::parse(&text))
                    .add(with_file);
            }
            None => {}
        }
        Ok(())
    }

    pub(super) fn add_domains(&mut self, change: Change, host: Option<&str>, domains: usize) {
        let sources = self.0.entry(change).or_default();
        sources.domains += domains;
        host.into_iter().for_each(|host| sources.hosts.add(host, domains));
    }

    pub(super) fn finish(self) -> Vec<Explanation> {
        let mut found = Vec::new();
        for (change, Sources { domains: of, hosts, vendors, templates }) in self.0 {
            let hosts = hosts.commonest_first().map(|(host, it)| (Source::Host { host }, it));
            let vendors = vendors.commonest_first().map(|(vendor, domains)| {
                (Source::Vendor { guessed: is_guessed(&vendor), vendor }, domains)
            });
            let templates = templates
                .at_least(MIN_DOMAINS)
                .map(|it| (Source::Template { template_of: it.first }, it.domains));
            let least = MIN_DOMAINS.max((MIN_SHARE * of as f64).ceil() as usize);
            let large = hosts.chain(vendors).chain(templates).filter(|&(_, it)| it >= least);
            found.extend(large.map(|(source, domains)| Explanation {
                change,
                source,
                domains,
                of,
            }));
        }
        found.sort_by_key(|explanation| Reverse(explanation.domains));
        found
    }
}

#[derive(Default)]
struct Template {
    first: String,
    domains: usize,
}

impl Template {
    fn add(&mut self, history: &History) {
        if self.domains == 0 {
            self.first.clone_from(&history.name);
        }
        self.domains += 1;
    }
}

/// The other site that answered for the file, in the first of the runs in which one did.
pub(super) fn off_site_host(runs: [&History; 2], file: File) -> Option<&str> {
    runs.into_iter().find_map(|run| run.current(file)?.result.off_site_host(&run.name))
}
