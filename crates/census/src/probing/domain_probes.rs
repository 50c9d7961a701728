//! What has been seen of one domain, over however many attempts.

use std::sync::Arc;

use gatepost_evidence::{
    Cause, Content, Exchange, Failure, FileKind, Probe, Reason, State, Verdict,
};
use gatepost_robots::{Options, Robots};
use url::Origin;

use super::failure::is_worth_retrying;
use crate::model::{File, LlmsDetails, Time};

/// How much is kept of a body that is not the file: enough to see what it is.
const JUNK_BYTES: usize = 8 << 10;
/// The same for an ordinary error page, whose status tells all.
const ERROR_PAGE_BYTES: usize = 1 << 10;

#[derive(Default)]
pub(crate) struct DomainProbes {
    /// When its turn in the list came, and its name was looked up. It may then wait for its address.
    pub taken_at: Time,
    /// When the first attempt began. Were it the last, failures would crowd at the end of a run.
    pub began_at: Time,
    /// The request for robots.txt at each origin that gave no response.
    pub unanswered: Vec<Probe>,
    /// `None` if no origin did.
    pub robots: Option<JudgedProbe>,
    pub llms: Option<JudgedProbe>,
    pub full: Option<JudgedProbe>,
    /// Of other origins, to which a file redirects.
    pub other_origins: Vec<OriginRules>,
}

pub(crate) struct OriginRules {
    pub origin: Origin,
    /// The rules, or why the origin cannot be asked at all.
    pub robots: Result<Arc<Robots>, Failure>,
    /// `None` if it is the domain's own robots.txt.
    pub exchange: Option<Exchange>,
}

impl DomainProbes {
    pub(crate) fn files(&self) -> impl Iterator<Item = &JudgedProbe> {
        [&self.robots, &self.llms, &self.full].into_iter().flatten()
    }

    pub(crate) fn file(&self, file: File) -> Option<&JudgedProbe> {
        [&self.robots, &self.llms, &self.full][file as usize].as_ref()
    }

    pub(crate) fn file_mut(&mut self, file: File) -> &mut Option<JudgedProbe> {
        match file {
            File::Robots => &mut self.robots,
            File::Llms => &mut self.llms,
            File::LlmsFull => &mut self.full,
        }
    }

    pub(crate) fn needs_retry(&self) -> bool {
        let mut origins = self
            .unanswered
            .iter()
            .map(|probe| &probe.file)
            .chain(self.other_origins.iter().flat_map(|policy| &policy.exchange));
        origins.any(is_worth_retrying)
            || self.files().any(|file| file.needs_retry() || file.lacks_control())
    }

    /// How many of its requests need not be made again.
    pub(crate) fn settled(&self) -> usize {
        let definite = self.files().filter(|file| file.verdict.state.is_definite());
        definite.map(|file| 1 + usize::from(!file.lacks_control())).sum()
    }

    /// Whether a file may yet turn out to be a catch-all, because we were going too fast to tell.
    pub(crate) fn has_rate_limited_control(&self) -> bool {
        self.files().any(|file| {
            file.lacks_control()
                && file.probe.control.as_ref().and_then(Exchange::status) == Some(429)
        })
    }

    /// Whether every port refused or dropped us, as a firewall on our own side may make them.
    pub(crate) fn was_refused_everywhere(&self) -> bool {
        self.robots.is_none()
            && self.unanswered.iter().any(|probe| {
                matches!(probe.file.cause(), Some(Cause::ConnectRefused | Cause::Reset))
            })
    }

    /// Roughly the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        let of_files = self
            .files()
            .flat_map(|file| [Some(&file.probe.file), file.probe.control.as_ref()])
            .flatten();
        let exchanges =
            of_files.chain(self.other_origins.iter().flat_map(|policy| &policy.exchange));
        let responses = exchanges.filter_map(|exchange| exchange.response.as_ref());
        let responses: usize = responses.map(|response| 2048 + response.body.capacity()).sum();
        // A parsed robots.txt takes up to about twice the size of its body.
        size_of::<Self>() + responses + 2 * self.robots.as_ref().map_or(0, JudgedProbe::body_bytes)
    }
}

/// A probe with its verdict, which was reached before any junk was trimmed.
pub(crate) struct JudgedProbe {
    pub probe: Probe,
    pub verdict: Verdict,
    /// Taken while the verdict had the file parsed.
    pub llms_details: Option<LlmsDetails>,
    /// For robots.txt, the parsed rules, which the gate and the analyser share.
    pub policy: Option<Arc<Robots>>,
}

impl JudgedProbe {
    pub(crate) fn new(probe: Probe) -> Self {
        let content = probe.file.response.as_ref().map(Content::of);
        let verdict = probe.verdict_on(content.as_ref()).of_a_live_site();
        let served = probe
            .file
            .response
            .as_ref()
            .zip(content)
            .filter(|_| verdict.is_present() && probe.kind != FileKind::Robots);
        let llms_details = served.map(|(response, content)| LlmsDetails::of(response, &content));
        let parse = |probe: &Probe| {
            (probe.kind == FileKind::Robots).then(|| Arc::new(probe.crawl_policy(Options::new())))
        };
        let mut judged = Self { policy: parse(&probe), probe, verdict, llms_details };
        let untrimmed_bytes = judged.body_bytes();
        judged.trim_junk();
        // A policy holds a copy of the body, which would keep trimmed junk in memory.
        if judged.body_bytes() < untrimmed_bytes {
            judged.policy = parse(&judged.probe);
        }
        judged
    }

    fn body_bytes(&self) -> usize {
        self.probe.file.response.as_ref().map_or(0, |response| response.body.len())
    }

    /// Takes a later answer, unless that is silence, which says less than the answer before it.
    pub(crate) fn update(&mut self, later: Probe) -> &mut Self {
        if later.file.response.is_some() || self.probe.file.response.is_none() {
            *self = Self::new(later);
        }
        self
    }

    pub(crate) fn add_control(&mut self, control: Exchange) {
        // Only a 2xx can be the same answer as the file.
        let may_overturn = control.success().is_some();
        self.probe.control = Some(control);
        if may_overturn {
            self.verdict = self.probe.verdict();
        }
        self.trim_junk();
    }

    pub(crate) fn needs_retry(&self) -> bool {
        !self.verdict.state.is_definite()
            && self.verdict.reason != Reason::Challenge
            && is_worth_retrying(&self.probe.file)
    }

    /// Whether it went unasked for want of a robots.txt, which a later attempt may get.
    pub(crate) fn waits_for_robots(&self) -> bool {
        self.verdict.reason == Reason::Failed(Cause::RobotsUnreachable)
    }

    pub(crate) fn lacks_control(&self) -> bool {
        self.verdict.is_present()
            && self.probe.kind.takes_control()
            && self.probe.control.as_ref().is_none_or(is_worth_retrying)
    }

    fn trim_junk(&mut self) {
        if let Some(control) = &mut self.probe.control {
            trim(control, control.success().is_some());
        }
        // Crawlers obey whatever rules they find in it, so the stances rest on all of it.
        let has_rules = self.policy.as_ref().is_some_and(|policy| policy.groups().len() > 0);
        if self.verdict.is_present() || has_rules {
            return;
        }
        let is_informative =
            self.verdict.state == State::Blocked || self.probe.file.success().is_some();
        trim(&mut self.probe.file, is_informative);
    }
}

pub(super) fn trim(exchange: &mut Exchange, is_informative: bool) {
    if let Some(response) = &mut exchange.response {
        response.trim(if is_informative { JUNK_BYTES } else { ERROR_PAGE_BYTES });
    }
}
