//! What is news in a sighting, given what is remembered. Pure.

use std::collections::{BTreeMap, BTreeSet};

use gatepost_crawlers::Registry;
use serde::{Deserialize, Serialize};

use super::alert::{Change, Kind, Turn};
use super::effects;
use super::sighting::{Fault, Sighting, Subject};

/// What has been confirmed of one site.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(super) struct Memory {
    /// Whether a round has reached the site. Until then there is nothing for it to change from.
    pub has_baseline: bool,
    /// The last robots.txt that was served; empty if there is known to be none.
    pub policy: Option<String>,
    pub has_served_robots: bool,
    pub has_served_llms: bool,
    /// Those that are open, by kind and subject.
    pub problems: BTreeMap<Kind, BTreeMap<String, Fault>>,
}

impl Memory {
    pub(super) fn changes(&self, sighting: &Sighting, registry: &Registry) -> Vec<Change> {
        let mut changes = Vec::from_iter(
            self.findings(sighting).filter_map(|(subject, fault)| self.change_of(subject, fault)),
        );
        if let Some((old, new)) = self.policy.as_ref().zip(sighting.policy.as_ref()) {
            changes.extend(effects::between(old, new, registry).map(|effects| Change {
                kind: Kind::Policy,
                turn: Turn::Change,
                subject: String::new(),
                message: format!("the policy changed: {effects}"),
                class: effects,
            }));
        }
        changes
    }

    /// Takes in the sighting, but for those of its changes that are `doubted`.
    pub(super) fn learn(&mut self, sighting: &Sighting, doubted: &[Change]) {
        let doubted =
            BTreeSet::from_iter(doubted.iter().map(|change| (change.kind, &*change.subject)));
        let is_doubted = |kind, name: &str| doubted.contains(&(kind, name));
        let findings = Vec::from_iter(
            self.findings(sighting).filter(|((kind, name), _)| !is_doubted(*kind, name)),
        );
        for ((kind, name), fault) in findings {
            let is_problem = fault.is_some_and(|fault| self.is_problem(kind, fault));
            match (kind, fault) {
                (Kind::Robots, None) => self.has_served_robots = true,
                (Kind::Robots, Some(_)) if !is_problem => self.policy = Some(String::new()),
                (Kind::Llms, None) => self.has_served_llms = true,
                _ => {}
            }
            match fault.filter(|_| is_problem) {
                Some(fault) => self.problems.entry(kind).or_default().insert(name, fault.clone()),
                None => self.problems.get_mut(&kind).and_then(|open| open.remove(&name)),
            };
        }
        self.problems.retain(|_, open| !open.is_empty());
        if sighting.policy.is_some() && !is_doubted(Kind::Policy, "") {
            self.policy.clone_from(&sighting.policy);
        }
        self.has_baseline |= sighting.faults.contains_key(&(Kind::Llms, String::new()));
    }

    /// With no recovery, since nothing is known to be mended.
    pub(super) fn keep_only(&mut self, is_watched: impl Fn(Kind, &str) -> bool) {
        self.problems.retain(|&kind, open| {
            open.retain(|subject, _| is_watched(kind, subject));
            !open.is_empty()
        });
    }

    /// The sighting's, and the broken links that it no longer finds.
    fn findings<'s>(
        &self,
        sighting: &'s Sighting,
    ) -> impl Iterator<Item = (Subject, Option<&'s Fault>)> + use<'s> {
        let broken = self.problems.get(&Kind::Link).into_iter().flat_map(BTreeMap::keys);
        let settled = broken
            .filter(|link| sighting.open_links.as_ref().is_some_and(|open| !open.contains(*link)));
        let mended = Vec::from_iter(
            settled
                .map(|link| (Kind::Link, link.clone()))
                .filter(|subject| !sighting.faults.contains_key(subject)),
        );
        let found =
            sighting.faults.iter().map(|(subject, fault)| (subject.clone(), fault.as_ref()));
        found.chain(mended.into_iter().map(|subject| (subject, None)))
    }

    /// A site need have neither file.
    fn is_problem(&self, kind: Kind, fault: &Fault) -> bool {
        match kind {
            Kind::Robots => self.has_served_robots || fault.class != Fault::GONE,
            Kind::Llms => self.has_served_llms || fault.class == Fault::CHALLENGE,
            _ => true,
        }
    }

    fn change_of(&self, (kind, subject): Subject, fault: Option<&Fault>) -> Option<Change> {
        let open = self.problems.get(&kind).and_then(|open| open.get(&subject));
        // What the first round finds wrong with these did not just break.
        let is_inherited = !self.has_baseline && matches!(kind, Kind::Link | Kind::Crawlers);
        let (turn, class, message) =
            match (open, fault.filter(|fault| self.is_problem(kind, fault))) {
                _ if is_inherited => return None,
                (Some(open), Some(fault)) if open.class == fault.class => return None,
                (_, Some(fault)) => (Turn::Problem, fault.class.clone(), fault.message.clone()),
                (Some(_), None) => {
                    (Turn::Recovery, String::new(), recovery(kind, &subject, fault.is_some()))
                }
                (None, None)
                    if kind == Kind::Llms
                        && fault.is_none()
                        && self.has_baseline
                        && !self.has_served_llms
                        && self.policy.is_some() =>
                {
                    (Turn::Change, String::new(), "llms.txt appeared".to_owned())
                }
                (None, None) => return None,
            };
        Some(Change { kind, turn, subject, message, class })
    }
}

fn recovery(kind: Kind, subject: &str, is_absent: bool) -> String {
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
