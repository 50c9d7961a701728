//! From a visit to what is stored of it. Pure, and apart from the types that the rest of gatepost
//! uses, since it must read the same in every later version.

mod details;
mod exchanges;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use gatepost_crawlers::Registry;
use gatepost_evidence::{Cause, Exchange, Probe, Reason, State, Verdict};
use gatepost_robots::{Robots, Stance};
use serde::Serialize;

pub(crate) use self::details::LlmsDetails;
pub(crate) use self::exchanges::Body;
use self::exchanges::{Packer, Role};
use crate::probe::{Judged, Visit};

/// Distinct sets of stances whose JSON is kept at hand. A few dozen cover most of the web.
const STANCES_CACHED: usize = 512;

#[derive(
    Clone,
    Copy,
    Debug,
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
    Llms,
    LlmsFull,
}

impl File {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Robots => "robots.txt",
            Self::Llms => "llms.txt",
            Self::LlmsFull => "llms-full.txt",
        }
    }
}

pub(crate) struct Observation<'v> {
    pub probed_at: SystemTime,
    /// The origin that answered.
    pub origin: Option<String>,
    /// As JSON. `None` unless robots.txt's state is definite.
    pub stances: Option<Arc<str>>,
    pub files: Vec<Finding>,
    /// As JSON, which names each body by its hash.
    pub exchanges: Vec<u8>,
    pub bodies: Vec<Body<'v>>,
}

/// What was found of one file.
pub(crate) struct Finding {
    pub file: File,
    pub verdict: Verdict,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub final_url: Option<String>,
    /// Its place among the observation's bodies.
    pub body: Option<usize>,
    /// As JSON, if it is present.
    pub details: Option<String>,
}

pub(crate) struct Analyser {
    registry: Registry,
    files: &'static [File],
    stances: HashMap<Vec<Stance>, Arc<str>>,
}

impl Analyser {
    pub(crate) fn new(registry: Registry, asks_for_full: bool) -> Self {
        let files = &[File::Robots, File::Llms, File::LlmsFull];
        Self { registry, files: &files[..2 + usize::from(asks_for_full)], stances: HashMap::new() }
    }

    pub(crate) fn observe<'v>(&mut self, visit: &'v Visit) -> Observation<'v> {
        let mut packer = Packer::default();
        visit.unanswered.iter().for_each(|probe| _ = packer.add(Role::Unanswered, &probe.file));
        let policy = visit
            .robots
            .as_ref()
            .filter(|robots| robots.verdict.state.is_definite())
            .map(Judged::crawl_policy);
        let find = |(&file, judged): (&File, &'v Option<Judged>)| match judged {
            Some(judged) => Finding::of(file, judged, policy.as_ref(), &mut packer),
            None => Finding::unanswered(file, &visit.unanswered),
        };
        let files =
            self.files.iter().zip([&visit.robots, &visit.llms, &visit.full]).map(find).collect();
        visit
            .policies
            .iter()
            .flat_map(|policy| &policy.exchange)
            .for_each(|exchange| _ = packer.add(Role::OtherRobots, exchange));
        let (exchanges, bodies) = packer.finish();
        Observation {
            probed_at: visit.started_at(),
            origin: visit
                .robots
                .as_ref()
                .map(|robots| robots.probe.file.request.url.origin().ascii_serialization()),
            stances: policy.map(|policy| self.stances_under(&policy)),
            files,
            exchanges,
            bodies,
        }
    }

    fn stances_under(&mut self, policy: &Robots) -> Arc<str> {
        if self.stances.len() == STANCES_CACHED {
            self.stances.clear();
        }
        let as_json = || to_json(&self.registry.stances(policy)).into();
        Arc::clone(self.stances.entry(self.registry.bare_stances(policy)).or_insert_with(as_json))
    }
}

impl Finding {
    fn of<'v>(
        file: File,
        judged: &'v Judged,
        policy: Option<&Robots>,
        packer: &mut Packer<'v>,
    ) -> Self {
        let Judged { probe, verdict, .. } = judged;
        let body = packer.add(Role::of(file), &probe.file);
        if let Some(control) = &probe.control {
            packer.add(Role::control_of(file), control);
        }
        let served = probe.file.response.as_ref().filter(|_| verdict.is_present());
        let details = served.and_then(|response| match file {
            File::Robots => policy.map(|policy| to_json(&details::of_robots(response, policy))),
            File::Llms | File::LlmsFull => {
                Some(to_json(&judged.llms_details.as_ref()?.with_control(probe.control.as_ref())))
            }
        });
        Self { body, details, ..Self::bare(file, *verdict, &probe.file) }
    }

    /// The reason is that of the origin that came nearest to answering, or the first of those.
    fn unanswered(file: File, tried: &[Probe]) -> Self {
        let nearness = |probe: &&Probe| match probe.file.cause() {
            Some(Cause::DnsNxdomain) => 0,
            Some(Cause::DnsNoAddress) => 1,
            Some(Cause::DnsServfail | Cause::DnsTimeout) => 2,
            Some(Cause::ConnectRefused) => 3,
            _ => 4,
        };
        match tried.iter().rev().max_by_key(nearness) {
            Some(probe) => Self::bare(file, probe.verdict(), &probe.file),
            None => Self {
                file,
                verdict: Verdict::new(State::Skipped, Reason::NotAsked),
                status: None,
                error: None,
                final_url: None,
                body: None,
                details: None,
            },
        }
    }

    fn bare(file: File, verdict: Verdict, exchange: &Exchange) -> Self {
        Self {
            file,
            verdict,
            status: exchange.status(),
            error: exchange.failure.as_ref().map(|failure| failure.with_cause()),
            final_url: exchange.response.as_ref().map(|response| response.url.to_string()),
            body: None,
            details: None,
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data with string keys")
}
