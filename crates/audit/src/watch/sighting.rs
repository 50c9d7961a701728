//! What one audit shows of the things that are watched.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use gatepost_evidence::{Failure, FileKind, Reason, State};
use gatepost_robots::DEFAULT_MAX_BYTES;
use gatepost_text::{Input, MAX_INPUT_BYTES, decode, join_some, shorten};
use serde::{Deserialize, Serialize};

use super::alert::Kind;
use super::{WatchError, effects};
use crate::evidence::{Evidence, File, RobotsFile};
use crate::rules::{self, answer, is_missing};
use crate::visit::Outcome;

const MAX_MESSAGE_CHARS: usize = 1500;

/// A kind, and for some kinds a link or a file's name.
pub(super) type Subject = (Kind, String);

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Fault {
    /// A 503 that becomes a 502 keeps its class, and is no news.
    pub class: String,
    pub message: String,
}

#[derive(Default)]
pub(super) struct Sighting {
    /// `None` is well. What could not be told is left out.
    pub faults: BTreeMap<Subject, Option<Fault>>,
    /// The text of robots.txt, if it was served.
    pub policy: Option<String>,
    /// The links that gave no clear answer, if llms.txt was served. All others are settled.
    pub open_links: Option<HashSet<String>>,
}

pub(super) struct Expected {
    pub kind: FileKind,
    name: String,
    text: String,
}

impl Fault {
    /// The class of a file that is not there, which is a fault only if it once was.
    pub(super) const GONE: &str = "gone";
    pub(super) const CHALLENGE: &str = "challenge";

    fn new(class: &str, message: &str) -> Self {
        Self { class: class.to_owned(), message: shorten(message, MAX_MESSAGE_CHARS).into() }
    }
}

impl Sighting {
    pub(super) fn of_dead_site(failure: &Failure) -> Self {
        let fault = Fault::new(
            "unreachable",
            &format!("the site cannot be reached ({failure}), so compliant crawlers stop"),
        );
        Self {
            faults: BTreeMap::from([((Kind::Site, String::new()), Some(fault))]),
            ..Self::default()
        }
    }

    pub(super) fn of(evidence: &Evidence<'_>, expected: &[Expected]) -> Self {
        let mut sighting = Self::default();
        sighting.set(Kind::Site, "", None);
        if let Some(robots) = evidence.robots.as_ref().filter(|robots| robots.is_policy_known()) {
            let fault = robots_fault(robots);
            let text = &robots.file.decoded.text;
            // One byte more shows that the last line is cut.
            sighting.policy = fault
                .is_none()
                .then(|| text[..text.ceil_char_boundary(DEFAULT_MAX_BYTES + 1)].to_owned());
            sighting.set(Kind::Robots, "", fault);
        }
        if let Some(llms) = evidence.llms.first().filter(|llms| {
            !llms.file.exchange().cause().is_some_and(|cause| cause.is_on_our_side())
        }) {
            sighting.set(
                Kind::Llms,
                "",
                (!llms.file.verdict.is_present()).then(|| file_fault(&llms.file)),
            );
        }
        for (file, expected) in evidence.files().filter_map(|file| {
            Some((file, expected.iter().find(|expected| expected.kind == file.kind())?))
        }) {
            // Unlike robots.txt's, the failure of an llms.txt that was never served is otherwise no problem.
            let fails = matches!(file.verdict.state, State::Blocked | State::Error)
                && file.kind() == FileKind::Llms;
            if file.verdict.state.is_definite() || fails {
                sighting.set(
                    Kind::Expected,
                    file.kind().file_name(),
                    expected.fault_of(file, evidence),
                );
            }
        }
        sighting.add_findings(evidence);
        sighting
    }

    fn add_findings(&mut self, evidence: &Evidence<'_>) {
        if !evidence.settings.ignores(&rules::crawler_refused::RULE) {
            for (file, _) in evidence.served_files() {
                self.set(Kind::Crawlers, file.kind().file_name(), refusal(evidence, file));
            }
        }
        for finding in
            rules::apply(evidence, &[&rules::link_broken::RULE, &rules::link_soft_404::RULE])
        {
            if let Some(link) = &finding.link {
                let fault = Fault::new("broken", &format!("a link broke: {}", finding.message));
                self.set(Kind::Link, &shorten(link, 2000), Some(fault));
            }
        }
        let is_open = |outcome: &Outcome| matches!(outcome, Outcome::Unconfirmed(_));
        let open = || {
            evidence
                .links()
                .filter(|linked| is_open(&linked.visit.outcome))
                .map(|linked| shorten(&linked.shown, 2000).into())
                .collect()
        };
        self.open_links = evidence.present_llms().next().map(|_| open());
    }

    fn set(&mut self, kind: Kind, name: &str, fault: Option<Fault>) {
        self.faults.insert((kind, name.to_owned()), fault);
    }
}

/// Its class is who is refused, so that one more crawler is news.
fn refusal(evidence: &Evidence<'_>, file: &File) -> Option<Fault> {
    let treatments = rules::crawler_refused::treatments(evidence, file);
    let mut tokens = Vec::from_iter(treatments.iter().flat_map(|(_, tokens)| tokens.clone()));
    tokens.sort_unstable();
    let told = treatments.iter().map(|(treatment, tokens)| {
        format!("for {}, {} {treatment}", join_some(tokens, usize::MAX), file.kind())
    });
    (!tokens.is_empty()).then(|| Fault::new(&tokens.join(" "), &Vec::from_iter(told).join("; ")))
}

fn robots_fault(robots: &RobotsFile) -> Option<Fault> {
    let fault = file_fault(&robots.file);
    match robots.file.verdict.reason {
        Reason::Ok | Reason::Empty | Reason::CommentsOnly => None,
        Reason::Challenge => Some(fault),
        _ if robots.policy.is_unreachable() => Some(Fault::new(
            "unreachable",
            &format!("{}, so compliant crawlers stop", fault.message),
        )),
        _ => {
            Some(Fault::new(&fault.class, &format!("{}, so crawlers find no rules", fault.message)))
        }
    }
}

fn file_fault(file: &File) -> Fault {
    let (kind, answer) = (file.kind(), answer(file.exchange()));
    match (file.verdict.state, file.verdict.reason) {
        _ if is_missing(file) => Fault::new(Fault::GONE, &format!("{kind} vanished: it {answer}")),
        (State::Absent, reason) => Fault::new(
            Fault::GONE,
            &format!("{kind} vanished: it {answer}, but the body is {}", reason.describe()),
        ),
        (_, Reason::Challenge) => Fault::new(
            Fault::CHALLENGE,
            &format!("{kind} became a challenge: it {answer} with a bot wall"),
        ),
        (state, _) => Fault::new(state.into(), &format!("{kind} {answer}")),
    }
}

pub(super) fn read_expected(paths: &[PathBuf]) -> Result<Vec<Expected>, WatchError> {
    let mut all: Vec<Expected> = Vec::new();
    for input in paths.iter().cloned().map(Input::File) {
        let bytes = input.read(MAX_INPUT_BYTES)?;
        let kind = crate::gather::guess_kind(&input, &bytes);
        if all.iter().any(|known| known.kind == kind) {
            return Err(WatchError::TwoExpected(kind));
        }
        all.push(Expected { kind, name: input.to_string(), text: decode(&bytes, None).text });
    }
    Ok(all)
}

impl Expected {
    /// Encodings, line ends and blank space at the ends of lines make no difference.
    fn fault_of(&self, file: &File, evidence: &Evidence<'_>) -> Option<Fault> {
        let (Self { kind, name, text }, served) = (self, &file.decoded.text);
        if !file.verdict.is_present()
            && !matches!(file.verdict.reason, Reason::Empty | Reason::CommentsOnly)
        {
            return Some(Fault::new("not-served", &format!("{name} is not served as {kind}")));
        }
        let [ours, theirs] = [text, served]
            .map(|text| text.trim_end().lines().map(|line| Some(line.trim_end())).chain([None]));
        let line = 1 + ours.zip(theirs).position(|(ours, theirs)| ours != theirs)?;
        let start = format!("{kind} differs from {name} at line {line}");
        Some(
            match (*kind == FileKind::Robots)
                .then(|| effects::between(text, served, evidence.registry))
            {
                Some(Some(effects)) => Fault::new("by-effect", &format!("{start}: {effects}")),
                Some(None) => Fault::new(
                    "differs",
                    &format!("{start}, with no effect on what crawlers may do"),
                ),
                None => Fault::new("differs", &start),
            },
        )
    }
}
