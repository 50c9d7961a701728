//! Compares a snapshot with what is known of a site, to find what has changed. It does no I/O.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use gatepost_crawlers::Registry;
use gatepost_text::grouped;
use serde::{Deserialize, Serialize};

use crate::alert::{Change, Fault, Kind, Subject, Transition};
use crate::effects;
use crate::snapshot::Snapshot;

/// A very short file that loses a link or two has only been edited.
const MIN_LINKS_LOST: usize = 3;
const LINKS_SUBJECT: &str = "links";

/// What earlier rounds have confirmed of one site. It is part of the state file.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct KnownState {
    /// Whether any round has reached the site. Until then there is nothing to compare with.
    pub has_baseline: bool,
    /// The last robots.txt that was served. It is empty if the site is known to have none.
    #[serde(rename = "policy")]
    pub robots_txt: Option<String>,
    pub has_served_robots: bool,
    pub has_served_llms: bool,
    /// How many links the last llms.txt had. A state from before this was counted has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub llms_links: Option<usize>,
    /// The problems that have not recovered, by their subject's kind and name.
    pub problems: BTreeMap<Kind, BTreeMap<String, Fault>>,
}

impl KnownState {
    pub(crate) fn changes(&self, snapshot: &Snapshot, registry: &Registry) -> Vec<Change> {
        let subjects = self.subjects(snapshot).into_iter();
        let mut changes =
            Vec::from_iter(subjects.filter_map(|(subject, fault)| self.change_of(subject, fault)));
        if self.robots_txt == snapshot.robots_txt {
            changes.retain(|change| !self.is_judged_anew(change));
        }
        if let Some((old, new)) = self.robots_txt.as_ref().zip(snapshot.robots_txt.as_ref()) {
            changes.extend(effects::between(old, new, registry).map(|effects| Change {
                kind: Kind::Policy,
                transition: Transition::Change,
                subject: String::new(),
                message: format!("the policy changed: {effects}"),
                class: effects,
            }));
        }
        changes.extend(self.loss_of_links(snapshot));
        changes
    }

    /// A build that finds no pages still writes a valid llms.txt, so no other alert would fire.
    fn loss_of_links(&self, snapshot: &Snapshot) -> Option<Change> {
        let (old, new) = self.llms_links.zip(snapshot.llms_links)?;
        (old >= MIN_LINKS_LOST + new && new * 2 < old).then(|| Change {
            kind: Kind::Llms,
            transition: Transition::Change,
            subject: LINKS_SUBJECT.to_owned(),
            message: format!(
                "llms.txt lost most of its links: it has {} of {}",
                grouped(new),
                grouped(old)
            ),
            class: String::new(),
        })
    }

    /// Whether a known difference from the expected robots.txt has only gained or lost its effect. If the
    /// served file is the same, an upgrade has made it so, by teaching gatepost another signal.
    fn is_judged_anew(&self, change: &Change) -> bool {
        let is_difference =
            |class: &str| [Fault::DIFFERS, Fault::DIFFERS_IN_EFFECT].contains(&class);
        let earlier = self.problems.get(&change.kind).and_then(|open| open.get(&change.subject));
        is_difference(&change.class) && earlier.is_some_and(|fault| is_difference(&fault.class))
    }

    /// Takes in a snapshot, except for the subjects of its `unconfirmed` changes.
    pub(crate) fn update(&mut self, snapshot: &Snapshot, unconfirmed: &[Change]) {
        let unconfirmed =
            BTreeSet::from_iter(unconfirmed.iter().map(|it| Subject::new(it.kind, &it.subject)));
        let mut subjects = self.subjects(snapshot);
        subjects.retain(|subject, _| !unconfirmed.contains(subject));
        for (Subject { kind, name }, fault) in subjects {
            let problem = fault.filter(|fault| self.is_problem(kind, fault));
            match (kind, fault) {
                (Kind::Robots, None) => self.has_served_robots = true,
                (Kind::Robots, Some(_)) if problem.is_none() => {
                    self.robots_txt = Some(String::new())
                }
                (Kind::Llms, None) => self.has_served_llms = true,
                _ => {}
            }
            match problem {
                Some(fault) => self.problems.entry(kind).or_default().insert(name, fault.clone()),
                None => self.problems.get_mut(&kind).and_then(|open| open.remove(&name)),
            };
        }
        self.retain_problems(|kind, name| {
            kind != Kind::Link || !snapshot.ignored_links.contains(name)
        });
        if snapshot.robots_txt.is_some() && !unconfirmed.contains(&Subject::new(Kind::Policy, "")) {
            self.robots_txt.clone_from(&snapshot.robots_txt);
        }
        if snapshot.llms_links.is_some()
            && !unconfirmed.contains(&Subject::new(Kind::Llms, LINKS_SUBJECT))
        {
            self.llms_links = snapshot.llms_links;
        }
        self.has_baseline |= snapshot.faults.contains_key(&Subject::new(Kind::Llms, ""));
    }

    /// Forgets the problems that are no longer watched. They get no recovery alert, since they may remain.
    pub(crate) fn retain_problems(&mut self, is_watched: impl Fn(Kind, &str) -> bool) {
        self.problems.retain(|&kind, open| {
            open.retain(|name, _| is_watched(kind, name));
            !open.is_empty()
        });
    }

    /// The subjects of the snapshot, and the broken links that now work or have left llms.txt.
    fn subjects<'s>(&self, snapshot: &'s Snapshot) -> BTreeMap<Subject, Option<&'s Fault>> {
        let was_checked = |link: &&String| {
            snapshot.unconfirmed_links.as_ref().is_some_and(|links| !links.contains(*link))
                && !snapshot.ignored_links.contains(*link)
        };
        let broken = self.problems.get(&Kind::Link).into_iter().flat_map(BTreeMap::keys);
        let links = broken.filter(was_checked).map(|link| (Subject::new(Kind::Link, link), None));
        // A link that is still broken is among the faults, which come later and replace its `None`.
        links
            .chain(snapshot.faults.iter().map(|(it, fault)| (it.clone(), fault.as_ref())))
            .collect()
    }

    /// Both files are optional, so a missing file is a problem only if it was once served.
    fn is_problem(&self, kind: Kind, fault: &Fault) -> bool {
        match kind {
            Kind::Robots => self.has_served_robots || fault.class != Fault::GONE,
            Kind::Llms => self.has_served_llms || fault.class == Fault::CHALLENGE,
            _ => true,
        }
    }

    fn change_of(&self, Subject { kind, name }: Subject, fault: Option<&Fault>) -> Option<Change> {
        // Broken links and refused crawlers in the first round are the baseline, and not changes.
        if !self.has_baseline && matches!(kind, Kind::Link | Kind::Crawlers) {
            return None;
        }
        let earlier = self.problems.get(&kind).and_then(|open| open.get(&name));
        let is_first_llms_txt = kind == Kind::Llms
            && fault.is_none()
            && self.has_baseline
            && !self.has_served_llms
            && self.robots_txt.is_some();
        let problem = fault.filter(|fault| self.is_problem(kind, fault));
        let (transition, message) = match (earlier, problem) {
            (Some(earlier), Some(problem)) if earlier.class == problem.class => return None,
            (_, Some(problem)) => (Transition::Problem, problem.message.clone()),
            (Some(_), None) => {
                (Transition::Recovery, recovery_message(kind, &name, fault.is_some()))
            }
            (None, None) if is_first_llms_txt => {
                (Transition::Change, "llms.txt appeared".to_owned())
            }
            (None, None) => return None,
        };
        let class = problem.map(|problem| problem.class.clone()).unwrap_or_default();
        Some(Change { kind, transition, subject: name, message, class })
    }
}

fn recovery_message(kind: Kind, subject: &str, is_absent: bool) -> String {
    match kind {
        Kind::Site => "the site answers again".to_owned(),
        Kind::Robots if is_absent => "robots.txt answers again, and there is none".to_owned(),
        Kind::Robots | Kind::Policy => "robots.txt is served again".to_owned(),
        Kind::Llms if is_absent => "llms.txt is no longer a challenge".to_owned(),
        Kind::Llms => "llms.txt is served again".to_owned(),
        Kind::Expected => format!("{subject} is as expected again"),
        Kind::Crawlers => format!("{subject} is the same for crawlers again"),
        Kind::Link => format!("{subject} is no longer a broken link"),
    }
}
