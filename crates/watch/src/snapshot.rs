//! Reduces the evidence of one audit to the things that are watched.

use std::collections::{BTreeMap, HashSet};

use gatepost_audit::{Evidence, FetchedFile, RobotsFile, Rule, apply_rules, crawler_treatments};
use gatepost_evidence::{Cause, Failure, FileKind, Reason, State};
use gatepost_robots::DEFAULT_MAX_BYTES;
use gatepost_text::{join_some, shorten};

use crate::alert::{Fault, Kind, Subject};
use crate::expected::ExpectedFile;

const LINK_RULES: [&str; 2] = ["link-broken", "link-soft-404"];
const MAX_LINK_CHARS: usize = 2000;

#[derive(Default)]
pub(crate) struct Snapshot {
    /// Each subject's fault, or `None` if it is in order. A subject that could not be judged has no entry.
    pub faults: BTreeMap<Subject, Option<Fault>>,
    /// The text of robots.txt, if it was served.
    pub robots_txt: Option<String>,
    /// How many links llms.txt has, if it was served.
    pub llms_links: Option<usize>,
    /// The links that gave no clear answer. It is `None` if llms.txt was not served, so no link was checked.
    pub unconfirmed_links: Option<HashSet<String>>,
    /// The links that the settings leave out, or whose fault they ignore.
    pub ignored_links: HashSet<String>,
}

impl Snapshot {
    pub(crate) fn of_unreachable_site(failure: &Failure) -> Self {
        let message = format!("the site cannot be reached ({failure}), so compliant crawlers stop");
        let mut snapshot = Self::default();
        snapshot.set(Kind::Site, "", Some(Fault::new("unreachable", &message)));
        snapshot
    }

    pub(crate) fn of(
        evidence: &Evidence<'_>,
        expected: &[ExpectedFile],
        ignored: &[&Rule],
    ) -> Self {
        let mut snapshot = Self::default();
        snapshot.set(Kind::Site, "", None);
        snapshot.add_files(evidence);
        snapshot.add_expected_files(evidence, expected);
        if is_watching_crawlers(ignored) {
            for (file, _) in evidence.served_files() {
                let fault = crawler_fault(evidence, file);
                snapshot.set(Kind::Crawlers, file.kind().file_name(), fault);
            }
        }
        snapshot.add_links(evidence, ignored);
        snapshot
    }

    pub(crate) fn set(&mut self, kind: Kind, name: &str, fault: Option<Fault>) {
        self.faults.insert(Subject::new(kind, name), fault);
    }

    fn add_files(&mut self, evidence: &Evidence<'_>) {
        if let Some(robots) = evidence.robots.as_ref().filter(|robots| robots.is_policy_known()) {
            let (fault, text) = (robots_fault(robots), &robots.file.decoded.text);
            // One byte past the parser's size limit is kept, to show whether the limit cuts a line.
            let read = &text[..text.ceil_char_boundary(DEFAULT_MAX_BYTES + 1)];
            self.robots_txt = fault.is_none().then(|| read.to_owned());
            self.set(Kind::Robots, "", fault);
        }
        if let Some(file) = evidence.llms.first().map(|llms| &llms.file)
            && !file.exchange().cause().is_some_and(Cause::is_on_our_side)
        {
            self.set(Kind::Llms, "", (!file.verdict.is_present()).then(|| file_fault(file)));
        }
    }

    fn add_expected_files(&mut self, evidence: &Evidence<'_>, expected: &[ExpectedFile]) {
        for file in evidence.files() {
            // A failing robots.txt raises its own alert. An llms.txt that was never served would raise none.
            let is_failing_llms = file.kind() == FileKind::Llms
                && matches!(file.verdict.state, State::Blocked | State::Error);
            if let Some(expected) = expected.iter().find(|expected| expected.kind == file.kind())
                && (file.verdict.state.is_definite() || is_failing_llms)
            {
                let fault = expected.compare(file, evidence.registry);
                self.set(Kind::Expected, file.kind().file_name(), fault);
            }
        }
    }

    fn add_links(&mut self, evidence: &Evidence<'_>, ignored: &[&Rule]) {
        self.ignored_links =
            evidence.unchecked_links().map(|url| shorten(&url, MAX_LINK_CHARS).into()).collect();
        for finding in apply_rules(evidence, |rule| LINK_RULES.contains(&rule.name)) {
            let Some(link) = &finding.link else { continue };
            if ignored.iter().any(|rule| rule.name == finding.rule) {
                self.ignored_links.insert(shorten(link, MAX_LINK_CHARS).into());
            } else {
                let fault = Fault::new("broken", &format!("a link broke: {}", finding.message));
                self.set(Kind::Link, &shorten(link, MAX_LINK_CHARS), Some(fault));
            }
        }
        self.llms_links = evidence.present_llms().next().map(|llms| llms.document.links().count());
        let unconfirmed =
            evidence.unconfirmed_links().map(|url| shorten(&url, MAX_LINK_CHARS).into());
        self.unconfirmed_links = evidence.present_llms().next().map(|_| unconfirmed.collect());
    }
}

pub(crate) fn is_watching_crawlers(ignored: &[&Rule]) -> bool {
    !ignored.iter().any(|rule| rule.name == "crawler-refused")
}

/// The fault's class lists the crawlers that are refused, so that one more of them raises a new alert.
fn crawler_fault(evidence: &Evidence<'_>, file: &FetchedFile) -> Option<Fault> {
    let treatments = crawler_treatments(evidence, file);
    let mut tokens = Vec::from_iter(treatments.iter().flat_map(|(_, tokens)| tokens.clone()));
    tokens.sort_unstable();
    let sentences = Vec::from_iter(treatments.iter().map(|(treatment, tokens)| {
        format!("for {}, {} {treatment}", join_some(tokens, usize::MAX), file.kind())
    }));
    (!tokens.is_empty()).then(|| Fault::new(&tokens.join(" "), &sentences.join("; ")))
}

fn robots_fault(robots: &RobotsFile) -> Option<Fault> {
    let Fault { class, message } = file_fault(&robots.file);
    Some(match robots.file.verdict.reason {
        Reason::Ok | Reason::Empty | Reason::CommentsOnly => return None,
        Reason::Challenge => Fault { class, message },
        _ if robots.policy.is_unreachable() => {
            Fault::new("unreachable", &format!("{message}, so compliant crawlers stop"))
        }
        _ => Fault::new(&class, &format!("{message}, so crawlers find no rules")),
    })
}

fn file_fault(file: &FetchedFile) -> Fault {
    let (kind, answer) = (file.kind(), file.answer());
    let (class, message) = match (file.verdict.state, file.verdict.reason) {
        _ if file.is_missing() => (Fault::GONE, format!("{kind} vanished: it {answer}")),
        (State::Absent, reason) => {
            let body = reason.describe();
            (Fault::GONE, format!("{kind} vanished: it {answer}, but the body is {body}"))
        }
        (_, Reason::Challenge) => {
            (Fault::CHALLENGE, format!("{kind} became a challenge: it {answer} with a bot wall"))
        }
        (state, _) => (state.into(), format!("{kind} {answer}")),
    };
    Fault::new(class, &message)
}
