//! The probes of one domain, collected over all its attempts.

use std::sync::Arc;

use gatepost_evidence::{
    Cause, Content, Exchange, Failure, FileKind, Probe, Reason, State, Verdict,
};
use gatepost_robots::{Options, Robots};
use url::Origin;

use super::failure::is_worth_retrying;
use crate::model::{File, LlmsDetails, Time};

/// Junk is a body other than the requested file, such as an HTML page. It is trimmed (truncated) to
/// this size, which is enough to see what it is.
const JUNK_BYTES: usize = 8 << 10;
/// An ordinary error page is trimmed further, since its status says enough.
const ERROR_PAGE_BYTES: usize = 1 << 10;

#[derive(Default)]
pub(crate) struct DomainProbes {
    /// When the domain was taken from the list. It may then have to wait for its address.
    pub taken_at: Time,
    /// When the first attempt began. Using the last attempt would cluster failures at the run's
    /// end.
    pub began_at: Time,
    /// The request for robots.txt at each origin that gave no response.
    pub unanswered: Vec<Probe>,
    /// The requests that were made again at another origin, since a redirect dropped their path.
    pub dropped_paths: Vec<Exchange>,
    /// `None` if no origin gave a response.
    pub robots: Option<JudgedProbe>,
    pub llms: Option<JudgedProbe>,
    pub full: Option<JudgedProbe>,
    /// The robots.txt of each other origin to which a file redirects.
    pub other_origins: Vec<OriginRules>,
}

pub(crate) struct OriginRules {
    pub origin: Origin,
    /// The rules, or the reason why the origin cannot be reached at all.
    pub robots: Result<Arc<Robots>, Failure>,
    /// The request that fetched the rules, or `None` for the domain's own robots.txt.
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

    pub(super) fn other_robots_exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.other_origins.iter().flat_map(|rules| &rules.exchange)
    }

    pub(crate) fn needs_retry(&self) -> bool {
        let unanswered = self.unanswered.iter().map(|probe| &probe.file);
        unanswered.chain(self.other_robots_exchanges()).any(is_worth_retrying)
            || self.files().any(|file| file.needs_retry() || file.lacks_control())
    }

    /// Counts the requests that need not be made again.
    pub(crate) fn settled(&self) -> usize {
        let definite = self.files().filter(|file| file.verdict.state.is_definite());
        definite.map(|file| 1 + usize::from(!file.lacks_control())).sum()
    }

    /// Whether a control request got a 429, so that a present file may still be a catch-all.
    pub(crate) fn has_rate_limited_control(&self) -> bool {
        self.files().any(|file| {
            file.lacks_control()
                && file.probe.control.as_ref().and_then(Exchange::status) == Some(429)
        })
    }

    /// Whether no origin responded and one refused or reset us, as our own firewall might.
    pub(crate) fn was_refused(&self) -> bool {
        self.robots.is_none()
            && self.unanswered.iter().any(|probe| {
                matches!(probe.file.cause(), Some(Cause::ConnectRefused | Cause::Reset))
            })
    }

    /// Returns roughly how much memory the probes take.
    pub(crate) fn bytes(&self) -> usize {
        let of_files =
            self.files().flat_map(|file| file.probe.control.iter().chain([&file.probe.file]));
        let exchanges = of_files.chain(self.other_robots_exchanges()).chain(&self.dropped_paths);
        let responses = exchanges.filter_map(|exchange| exchange.response.as_ref());
        let responses: usize = responses.map(|response| 2048 + response.body.capacity()).sum();
        // A parsed robots.txt takes up to about twice the size of its body.
        size_of::<Self>() + responses + 2 * self.robots.as_ref().map_or(0, JudgedProbe::body_bytes)
    }
}

/// A probe with its verdict, which was reached before the body was trimmed.
pub(crate) struct JudgedProbe {
    pub probe: Probe,
    pub verdict: Verdict,
    /// For a present llms.txt, its details, taken while the verdict had the file parsed.
    pub llms_details: Option<LlmsDetails>,
    /// For robots.txt, the parsed rules, which the gate and the analyser share.
    pub policy: Option<Arc<Robots>>,
}

impl JudgedProbe {
    pub(crate) fn new(probe: Probe) -> Self {
        let content = probe.file.response.as_ref().map(Content::of);
        let verdict = probe.verdict_on(content.as_ref()).of_a_live_site();
        let is_llms = verdict.is_present() && probe.kind != FileKind::Robots;
        let served = probe.file.response.as_ref().zip(content).filter(|_| is_llms);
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

    /// Replaces the probe with a retry, unless that would replace a response with none.
    pub(crate) fn update(&mut self, later: Probe) -> &mut Self {
        if later.file.response.is_some() || self.probe.file.response.is_none() {
            *self = Self::new(later);
        }
        self
    }

    pub(crate) fn add_control(&mut self, control: Exchange) {
        // Only a 2xx control response can show that the file is a catch-all.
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

    /// Whether the file was skipped because robots.txt was unreachable, which a retry may fix.
    pub(crate) fn waits_for_robots(&self) -> bool {
        self.verdict.reason == Reason::Failed(Cause::RobotsUnreachable)
    }

    pub(crate) fn lacks_control(&self) -> bool {
        self.verdict.is_present()
            && self.probe.kind.uses_control()
            && self.probe.control.as_ref().is_none_or(is_worth_retrying)
    }

    fn trim_junk(&mut self) {
        if let Some(control) = &mut self.probe.control {
            trim(control, control.success().is_some());
        }
        // Crawlers obey any rules that they find in junk, so such a body is kept whole.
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

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use gatepost_evidence::{Headers, Response};

    use super::*;

    #[test]
    fn a_page_served_as_robots_txt_is_trimmed_unless_it_has_rules() {
        let page = format!("<html><body>\n{}", "<p>Welcome to our shop.</p>\n".repeat(1000));
        for (rules, is_allowed) in [("", true), ("User-agent: *\nDisallow: /\n", false)] {
            let url: url::Url = "https://a.test/robots.txt".parse().unwrap();
            let body = format!("{page}{rules}").into_bytes();
            let kept_bytes = if is_allowed { JUNK_BYTES } else { body.len() };
            let mut exchange = Exchange::begun(Probe::request(url.clone()), SystemTime::UNIX_EPOCH);
            exchange.response = Some(Response::new(url, 200, Headers::default(), body));
            let judged = JudgedProbe::new(Probe::new(FileKind::Robots, exchange));
            assert_eq!((judged.verdict.state, judged.body_bytes()), (State::Absent, kept_bytes));
            assert_eq!(judged.policy.unwrap().is_allowed("AnyBot", "/"), is_allowed);
        }
    }
}
