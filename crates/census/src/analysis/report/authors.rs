//! Counts who generated the llms.txt files, and how much of the adoption is one vendor's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use gatepost_evidence::{State, is_guessed, is_parked};
use gatepost_llms::LlmsTxt;
use gatepost_text::decode;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::counts::{Adoption, Count, CountAndShare, Outcomes};
use crate::analysis::clusters::Clusters;
use crate::analysis::excerpt::start_of;
use crate::error::StoreResult;
use crate::model::{File, History, ObservedFile, Weights};
use crate::store::{self, Census, Scope};

/// Two similar files more often share an owner than a vendor, so a cluster needs three.
const MIN_CLUSTER: usize = 3;
const CLUSTERS_KEPT: usize = 50;
const EXAMPLES: usize = 3;
const EXCERPT_LINES: usize = 6;

/// Every `CountAndShare` here is a share of the present llms.txt files.
#[derive(Debug, Serialize)]
pub struct Authors {
    /// Generators and clusters are sorted with the largest first.
    pub generators: Vec<Generator>,
    pub no_known_generator: CountAndShare,
    /// Domains that redirect to a file which another domain has already led to. They are in no
    /// generator's count and in no cluster.
    pub aliases: CountAndShare,
    pub clusters: Vec<Cluster>,
    /// The generator or the cluster with the most files.
    pub largest: Option<String>,
    /// Adoption if the files of `largest` are counted as absent.
    pub without_largest: Adoption,
    pub parked_domains: usize,
    /// Adoption if parked domains are left out of the numerator and the denominator.
    pub without_parked: Adoption,
    pub without_either: Adoption,
}

#[derive(Debug, Serialize)]
pub struct Generator {
    pub kind: String,
    /// Whether it is only inferred from the files' structure, which a hand-written file may have too.
    pub guessed: bool,
    #[serde(flatten)]
    pub portion: CountAndShare,
}

#[derive(Debug, Serialize)]
pub struct Cluster {
    /// A label for the report, such as `cluster 1`.
    pub name: String,
    /// The generator of most of its files, if that is known.
    pub kind: Option<String>,
    #[serde(flatten)]
    pub portion: CountAndShare,
    pub examples: Vec<String>,
    /// The first lines of the first example's file.
    pub excerpt: String,
}

#[derive(Clone, Copy, Default)]
struct Files {
    all: Count,
    off_site: Count,
    parked: Count,
    parked_off_site: Count,
}

#[derive(Default)]
struct Members {
    files: Files,
    examples: Vec<String>,
    kinds: Vec<(String, usize)>,
}

#[derive(Default)]
pub(super) struct Counter {
    kinds: BTreeMap<String, Files>,
    no_kind: Count,
    clusters: Clusters<Members>,
    parked: Outcomes,
    /// The hashes of the URLs of other sites' files that have been counted.
    off_site_urls: HashSet<u64>,
    aliases: Count,
}

impl Counter {
    pub(super) fn add_domain(&mut self, one: Count, history: &History) {
        if looks_parked(history) {
            self.parked.add_current(one, history, File::Llms);
        }
    }

    pub(super) fn add_file(
        &mut self,
        one: Count,
        history: &History,
        llms: ObservedFile<'_>,
        text: &str,
        file: &LlmsTxt,
    ) {
        let url = llms.result.final_url.as_deref().filter(|_| history.is_off_site(File::Llms));
        let without_query = url.and_then(|url| url.split('?').next());
        let hash =
            without_query.map(|url| xxh3_64(url.as_bytes()) ^ llms.result.body.unwrap_or(0) as u64);
        if hash.is_some_and(|hash| !self.off_site_urls.insert(hash)) {
            self.aliases += one;
            return;
        }
        let members = self.clusters.place(&history.name, text, file);
        members.files.add(one, history);
        members.examples.extend((members.examples.len() < EXAMPLES).then(|| history.name.clone()));
        let Some(kind) = &llms.result.verdict.kind else {
            self.no_kind += one;
            return;
        };
        self.kinds.entry(kind.clone()).or_default().add(one, history);
        match members.kinds.iter_mut().find(|(known, _)| known == kind) {
            Some((_, count)) => *count += 1,
            None => members.kinds.push((kind.clone(), 1)),
        }
    }

    pub(super) fn finish(
        self,
        census: &Census,
        llms: &Outcomes,
        weights: &Weights,
    ) -> StoreResult<Authors> {
        let present = llms.of(State::Present);
        let rank = |files: &Files| Reverse(files.all.weighted(weights));
        let mut kinds = Vec::from_iter(self.kinds);
        let mut members = Vec::from_iter(self.clusters.at_least(MIN_CLUSTER));
        kinds.sort_by_key(|(_, files)| rank(files));
        members.sort_by_key(|members| rank(&members.files));
        let describe = |(members, number): (&Members, usize)| {
            members.describe(census, number, present, weights)
        };
        let clusters: Vec<Cluster> =
            members.iter().zip(1..=CLUSTERS_KEPT).map(describe).collect::<Result<_, _>>()?;
        let largest_cluster = clusters.first().zip(members.first()).map(|(cluster, members)| {
            let kind = cluster.kind.as_ref().map(|kind| format!(" ({kind})"));
            (cluster.name.clone() + &kind.unwrap_or_default(), members.files)
        });
        let candidates = kinds.first().cloned().into_iter().chain(largest_cluster);
        let (largest, largest_files) = candidates.min_by_key(|(_, files)| rank(files)).unzip();
        let Files { all, off_site, parked, parked_off_site } = largest_files.unwrap_or_default();
        let unparked = llms.without(&self.parked);
        let generator = |(kind, files): (String, Files)| Generator {
            guessed: is_guessed(&kind),
            kind,
            portion: files.all.of(present, weights),
        };
        Ok(Authors {
            generators: kinds.into_iter().map(generator).collect(),
            no_known_generator: self.no_kind.of(present, weights),
            aliases: self.aliases.of(present, weights),
            clusters,
            largest,
            without_largest: llms.discounting(all, off_site).adoption(weights),
            parked_domains: self.parked.probed().total(),
            without_parked: unparked.adoption(weights),
            without_either: unparked
                .discounting(all - parked, off_site - parked_off_site)
                .adoption(weights),
        })
    }
}

impl Files {
    fn add(&mut self, one: Count, history: &History) {
        let off_site = one.when(history.is_off_site(File::Llms));
        self.all += one;
        self.off_site += off_site;
        if looks_parked(history) {
            self.parked += one;
            self.parked_off_site += off_site;
        }
    }
}

impl Members {
    fn describe(
        &self,
        census: &Census,
        number: usize,
        present: Count,
        weights: &Weights,
    ) -> StoreResult<Cluster> {
        let first =
            store::find_history(census, Scope::Name(&self.examples[0]))?.unwrap_or_default();
        let text = decode(&store::current_body_of(census, &first, File::Llms)?, None).text;
        let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
        let commonest = self.kinds.iter().find(|(_, count)| 2 * count > self.files.all.total());
        Ok(Cluster {
            name: format!("cluster {number}"),
            kind: commonest.map(|(kind, _)| kind.clone()),
            portion: self.files.all.of(present, weights),
            examples: self.examples.clone(),
            excerpt: start_of(&lines.join("\n"), EXCERPT_LINES),
        })
    }
}

fn looks_parked(history: &History) -> bool {
    let kind = |file| history.current(file)?.result.verdict.kind.as_deref();
    [File::Robots, File::Llms].into_iter().filter_map(kind).any(is_parked)
}
