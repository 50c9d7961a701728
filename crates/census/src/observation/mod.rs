//! From a visit to what is stored of it, and back. Pure, and apart from the types that the rest of
//! gatepost uses, since it must read the same in every later version.

mod details;
mod exchanges;
mod packed;
mod replay;

use std::collections::HashMap;
use std::sync::Arc;

use gatepost_crawlers::Registry;
use gatepost_evidence::{Cause, Exchange, FileKind, Probe, Reason, State, Verdict};
use gatepost_robots::{Options, Robots, Stance};
use serde::{Deserialize, Serialize};

pub(crate) use self::details::LlmsDetails;
pub use self::exchanges::{Role, StoredEnd, StoredExchange};
use self::packed::Packer;
pub(crate) use self::packed::{Body, Observation};
pub(crate) use self::replay::replay;
use crate::history::{Answer, StoredVerdict};
use crate::probe::{Judged, Visit};

/// Distinct sets of stances whose JSON is kept at hand. A few dozen cover most of the web.
const STANCES_CACHED: usize = 512;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Deserialize,
    Eq,
    Ord,
    PartialEq,
    PartialOrd,
    Serialize,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum File {
    Robots,
    #[default]
    Llms,
    LlmsFull,
}

impl File {
    pub const ALL: [Self; 3] = [Self::Robots, Self::Llms, Self::LlmsFull];

    pub(crate) fn asked(asks_for_full: bool) -> &'static [Self] {
        &Self::ALL[..2 + usize::from(asks_for_full)]
    }

    pub fn file_name(self) -> &'static str {
        self.kind().file_name()
    }

    fn kind(self) -> FileKind {
        match self {
            Self::Robots => FileKind::Robots,
            Self::Llms => FileKind::Llms,
            Self::LlmsFull => FileKind::LlmsFull,
        }
    }
}

/// All that depends on the analyser's version.
pub(crate) struct Judgement {
    /// As JSON. `None` unless robots.txt's state is definite.
    pub stances: Option<Arc<str>>,
    pub answers: Vec<Answer>,
}

pub(crate) struct Analyser {
    registry: Registry,
    files: &'static [File],
    stances: HashMap<Vec<Stance>, Arc<str>>,
    packer: Packer,
}

impl Analyser {
    pub(crate) fn new(registry: Registry, asks_for_full: bool) -> Self {
        Self {
            registry,
            files: File::asked(asks_for_full),
            stances: HashMap::new(),
            packer: Packer::new(),
        }
    }

    pub(crate) fn observe(&mut self, domain: i64, attempts: u32, visit: &Visit) -> Observation {
        let judgement = self.judge(visit);
        self.packer.pack(domain, attempts, visit, judgement)
    }

    pub(crate) fn judge(&mut self, visit: &Visit) -> Judgement {
        let robots = visit.robots.as_ref().filter(|robots| robots.verdict.state.is_definite());
        let policy = robots.map(|robots| robots.probe.crawl_policy(Options::new()));
        let answer = |&file: &File| match visit.file(file) {
            Some(judged) => answered(file, judged, policy.as_ref()),
            None => unanswered(file, &visit.unanswered),
        };
        Judgement {
            answers: self.files.iter().map(answer).collect(),
            stances: policy.map(|policy| self.stances_under(&policy)),
        }
    }

    /// The stances if robots.txt had this state.
    pub(crate) fn stances_if(&mut self, state: State, visit: &Visit) -> Option<Arc<str>> {
        let robots = visit.robots.as_ref().filter(|_| state.is_definite())?;
        Some(self.stances_under(&robots.probe.crawl_policy(Options::new())))
    }

    fn stances_under(&mut self, policy: &Robots) -> Arc<str> {
        if self.stances.len() == STANCES_CACHED {
            self.stances.clear();
        }
        let as_json = || to_json(&self.registry.stances(policy)).into();
        Arc::clone(self.stances.entry(self.registry.bare_stances(policy)).or_insert_with(as_json))
    }
}

fn answered(file: File, judged: &Judged, policy: Option<&Robots>) -> Answer {
    let Judged { probe, verdict, .. } = judged;
    let served = probe.file.response.as_ref().filter(|_| verdict.is_present());
    let details = served.and_then(|response| match file {
        File::Robots => policy.map(|policy| to_json(&details::of_robots(response, policy))),
        File::Llms | File::LlmsFull => {
            Some(to_json(&judged.llms_details.as_ref()?.with_control(probe.control.as_ref())))
        }
    });
    Answer { details, ..bare_answer(file, *verdict, Some(&probe.file)) }
}

/// The reason is that of the origin that came nearest to answering, or the first of those.
fn unanswered(file: File, tried: &[Probe]) -> Answer {
    let nearness = |probe: &&Probe| match probe.file.cause() {
        Some(Cause::DnsNxdomain) => 0,
        Some(Cause::DnsNoAddress) => 1,
        Some(Cause::DnsServfail | Cause::DnsTimeout) => 2,
        Some(Cause::ConnectRefused) => 3,
        _ => 4,
    };
    match tried.iter().rev().max_by_key(nearness) {
        Some(probe) => bare_answer(file, probe.verdict(), Some(&probe.file)),
        None => bare_answer(file, Verdict::new(State::Skipped, Reason::NotAsked), None),
    }
}

fn bare_answer(file: File, verdict: Verdict, exchange: Option<&Exchange>) -> Answer {
    let response = exchange.and_then(|exchange| exchange.response.as_ref());
    Answer {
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

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data with string keys")
}
