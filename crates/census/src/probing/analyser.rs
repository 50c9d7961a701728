//! Derives the results, details and stances of a domain from its probes. It does no I/O.

use std::sync::Arc;

use foldhash::HashMap;
use gatepost_crawlers::{Crawler, Registry};
use gatepost_evidence::{Cause, Exchange, Probe, Reason, State, Verdict};
use gatepost_robots::{Robots, Stance};
use serde_json::{Map, json};

use super::domain_probes::{DomainProbes, JudgedProbe};
use super::pack::{Judgement, Packer};
use crate::model::{
    File, FileResult, Observation, StoredStance, StoredVerdict, robots_details, to_json,
};

/// The JSON of this many distinct sets of stances is cached. A few dozen cover most of the web.
const STANCES_CACHED: usize = 512;

pub(crate) struct Analyser {
    registry: Registry,
    files: &'static [File],
    /// The key has a byte for each crawler, which is quick to hash.
    stances: HashMap<Vec<u8>, Arc<str>>,
    packer: Packer,
}

impl Analyser {
    pub(crate) fn new(registry: Registry, asks_for_full: bool) -> Self {
        Self {
            registry,
            files: File::asked(asks_for_full),
            stances: HashMap::default(),
            packer: Packer::new(),
        }
    }

    pub(crate) fn observe(
        &mut self,
        domain: i64,
        attempts: u32,
        probes: &DomainProbes,
    ) -> Observation {
        let judgement = self.judge(probes);
        self.packer.pack(domain, attempts, probes, judgement)
    }

    pub(crate) fn judge(&mut self, probes: &DomainProbes) -> Judgement {
        let robots = probes.robots.as_ref().filter(|robots| robots.verdict.state.is_definite());
        let policy = robots.and_then(|robots| robots.policy.as_deref());
        let result = |&file: &File| match probes.file(file) {
            Some(judged) => answered(file, judged),
            None => unanswered(file, &probes.unanswered),
        };
        Judgement {
            results: self.files.iter().map(result).collect(),
            stances: policy.map(|policy| self.stances_under(policy)),
        }
    }

    /// Returns the stances that would be stored if robots.txt had this state.
    pub(crate) fn stances_if(&mut self, state: State, probes: &DomainProbes) -> Option<Arc<str>> {
        let robots = probes.robots.as_ref().filter(|_| state.is_definite())?;
        Some(self.stances_under(robots.policy.as_ref()?))
    }

    fn stances_under(&mut self, policy: &Robots) -> Arc<str> {
        if self.stances.len() == STANCES_CACHED {
            self.stances.clear();
        }
        let stances = self.registry.bare_stances(policy);
        let as_json = || {
            let entry = |(crawler, &(stance, closes_root)): (&Crawler, _)| {
                (crawler.token.to_string(), json!(StoredStance::new(stance, closes_root)))
            };
            to_json(&Map::from_iter(self.registry.iter().zip(&stances).map(entry))).into()
        };
        let as_byte = |&(stance, closes_root): &(Stance, bool)| {
            (stance.access as u8) << 2 | u8::from(stance.is_named) << 1 | u8::from(closes_root)
        };
        Arc::clone(
            self.stances.entry(stances.iter().map(as_byte).collect()).or_insert_with(as_json),
        )
    }
}

fn answered(file: File, judged: &JudgedProbe) -> FileResult {
    let JudgedProbe { probe, verdict, policy, .. } = judged;
    let served = probe.file.response.as_ref().filter(|_| verdict.is_present());
    let details = served.and_then(|response| match file {
        File::Robots => policy.as_ref().map(|policy| to_json(&robots_details(response, policy))),
        File::Llms | File::LlmsFull => {
            Some(to_json(&judged.llms_details.as_ref()?.with_control(probe.control.as_ref())))
        }
    });
    FileResult { details, ..result_without_details(file, *verdict, Some(&probe.file)) }
}

/// Reports the failure of the origin that got furthest towards a response. The first wins a tie.
fn unanswered(file: File, tried: &[Probe]) -> FileResult {
    let progress = |probe: &&Probe| match probe.file.cause() {
        Some(Cause::DnsNxdomain) => 0,
        Some(Cause::DnsNoAddress) => 1,
        Some(Cause::DnsServfail | Cause::DnsTimeout) => 2,
        Some(Cause::ConnectRefused) => 3,
        _ => 4,
    };
    match tried.iter().rev().max_by_key(progress) {
        Some(probe) => result_without_details(file, probe.verdict(), Some(&probe.file)),
        None => result_without_details(file, Verdict::new(State::Skipped, Reason::NotAsked), None),
    }
}

fn result_without_details(file: File, verdict: Verdict, exchange: Option<&Exchange>) -> FileResult {
    let response = exchange.and_then(|exchange| exchange.response.as_ref());
    FileResult {
        file,
        verdict: StoredVerdict {
            state: verdict.state,
            reason: verdict.reason.name().to_owned(),
            kind: verdict.kind.map(str::to_owned),
        },
        status: response.map(|response| response.status),
        error: exchange.and_then(|exchange| Some(exchange.failure.as_ref()?.with_cause())),
        final_url: response.map(|response| response.url.as_str().to_owned()),
        body: None,
        details: None,
    }
}
