//! What each domain is, and so what a census must find.

use super::WebPlan;
use super::cases::{LLMS_CASES, LlmsCase, ROBOTS_CASES, RobotsCase};
use super::hosts::{HOSTINGS, Hosting};

pub(super) const ZONE: &str = "web.test";

pub(super) fn name_of(number: usize) -> String {
    format!("s{number}.{ZONE}")
}

/// The number in a host's name, and whether that has `www.` before it.
pub(super) fn number_in(host: &str) -> Option<(usize, bool)> {
    let bare = host.trim_start_matches("www.");
    let number = bare.strip_prefix('s')?.strip_suffix(ZONE)?.strip_suffix('.')?.parse().ok()?;
    Some((number, bare.len() < host.len()))
}

#[derive(Clone, Copy)]
pub(super) struct Persona {
    pub hosting: Hosting,
    pub robots: &'static RobotsCase,
    pub llms: &'static LlmsCase,
    pub offers_http2: bool,
}

impl WebPlan {
    /// The first domains take each case in turn, so that a small web has them all.
    pub(super) fn persona(&self, number: usize) -> Persona {
        let mut dice = fastrand::Rng::with_seed(self.seed.rotate_left(32) ^ number as u64);
        let mut persona = Persona {
            hosting: Hosting::Https,
            robots: &ROBOTS_CASES[0],
            llms: &LLMS_CASES[0],
            offers_http2: dice.bool(),
        };
        let second_row = number.wrapping_sub(LLMS_CASES.len());
        let third_row = second_row.wrapping_sub(ROBOTS_CASES.len());
        match (LLMS_CASES.get(number), ROBOTS_CASES.get(second_row), HOSTINGS.get(third_row)) {
            _ if self.plain => {}
            (Some(case), ..) => persona.llms = case,
            (_, Some(case), _) => persona.robots = case,
            (.., Some((_, hosting))) => persona.hosting = *hosting,
            _ => {
                persona.hosting = weighted(&HOSTINGS, |(weight, _)| *weight, &mut dice).1;
                persona.robots = weighted(&ROBOTS_CASES, |case| case.weight, &mut dice);
                persona.llms = weighted(&LLMS_CASES, |case| case.weight, &mut dice);
            }
        }
        match dice.f64() {
            roll if roll < self.hanging => persona.hosting = Hosting::Hanging,
            roll if roll < self.hanging + self.shared => persona.hosting = Hosting::Shared,
            _ => {}
        }
        persona.offers_http2 &= !persona.llms.is_raw;
        persona
    }

    pub fn truth(&self, number: usize) -> Truth {
        let Persona { hosting, robots, llms, .. } = self.persona(number);
        let (scheme, prefix) = match hosting {
            Hosting::HttpOnly | Hosting::WrongCertificate => ("http", ""),
            Hosting::WwwOnly | Hosting::DropsPaths => ("https", "www."),
            _ => ("https", ""),
        };
        let case = format!("{hosting:?}, {}, {}", robots.name, llms.name);
        if let Some(reason) = hosting.failure() {
            let verdict = format!("unreachable {reason}");
            return Truth {
                case,
                origin: None,
                robots: verdict.clone(),
                llms: verdict,
                is_off_site: false,
            };
        }
        let is_off_site = hosting == Hosting::Alias;
        let verdict = |own: &str| if is_off_site { "present ok" } else { own }.to_owned();
        Truth {
            case,
            is_off_site,
            origin: Some(format!("{scheme}://{prefix}{}", name_of(number))),
            robots: verdict(robots.verdict),
            llms: verdict(robots.llms_verdict.unwrap_or(llms.verdict)),
        }
    }
}

/// A verdict is its state, reason and any kind, between spaces.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Truth {
    /// What was planted.
    pub case: String,
    pub origin: Option<String>,
    pub robots: String,
    pub llms: String,
    /// Whether both files come from another site.
    pub is_off_site: bool,
}

fn weighted<'c, T>(cases: &'c [T], weight: fn(&T) -> u32, dice: &mut fastrand::Rng) -> &'c T {
    let (roll, mut sum) = (dice.u32(..cases.iter().map(weight).sum::<u32>()), 0);
    let is_hit = |case: &&T| {
        sum += weight(case);
        roll < sum
    };
    cases.iter().find(is_hit).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The Tranco million had 92,631, 603,639, 77,579, 24,691 and 201,460.
    #[test]
    fn the_states_are_in_the_published_proportions() {
        let plan = WebPlan::of(100_000);
        let truths: Vec<Truth> = (0..plan.domains).map(|number| plan.truth(number)).collect();
        for (states, percent) in [
            (&["present"][..], 9.3),
            (&["absent"], 60.4),
            (&["blocked"], 7.8),
            (&["error", "skipped"], 2.5),
            (&["unreachable"], 20.1),
        ] {
            let count = truths
                .iter()
                .filter(|truth| states.iter().any(|state| truth.llms.starts_with(state)))
                .count();
            assert!((count as f64 / 1000.0 - percent).abs() < 0.5, "{states:?}: {count}");
        }
    }
}
