//! The part of a robots.txt that concerns the chosen agents and purpose.

use gatepost_robots::{AgentRules, Key, Preference, Robots, Use};
use smallvec::SmallVec;

use crate::{Decision, Reason};

/// A crawler's token, and the one whose group it obeys if it has none of its own.
pub(crate) struct Agent {
    pub token: String,
    pub fallback: Option<String>,
}

impl Agent {
    fn rules<'r>(&self, robots: &'r Robots) -> AgentRules<'r> {
        robots.for_agent_or_fallback([&*self.token].into_iter().chain(self.fallback.as_deref()))
    }
}

pub(crate) struct Policy {
    robots: Robots,
    /// The first of each set of agents that obey the same groups.
    agents: SmallVec<[usize; 2]>,
    pub has_preferences: bool,
    /// About how much memory it takes.
    pub bytes: usize,
}

/// A policy with each agent's groups selected, for matching many paths.
pub(crate) struct Matcher<'p, 'a> {
    rules: SmallVec<[(&'a str, AgentRules<'p>); 2]>,
    purpose: Option<Use>,
}

/// Empties the lines of a robots.txt that cannot decide anything for `agents`. What is left is small,
/// keeps its line numbers, and is often the same on many hosts.
pub(crate) fn relevant_lines(body: &[u8], agents: &[Agent]) -> Vec<u8> {
    let robots = Robots::parse(body);
    let selected = agents.iter().map(|agent| agent.rules(&robots)).chain(robots.training_opt_out());
    let mut selectors =
        Vec::from_iter(selected.flat_map(|rules| Vec::from_iter(rules.agent_lines())));
    let mut numbers = Vec::from_iter(selectors.iter().map(|agent| agent.line()));
    selectors.sort_by_key(|agent| agent.line());
    selectors.dedup_by_key(|agent| agent.group().line());
    for group in selectors.iter().map(|agent| agent.group()) {
        // Without its first line, a record among a group's agents would join the group before.
        numbers.push(group.line());
        let usage =
            group.records().filter(|it| matches!(it.key(), Key::ContentUsage | Key::ContentSignal));
        numbers
            .extend(group.rules().map(|rule| rule.line()).chain(usage.map(|record| record.line())));
    }
    numbers.sort_unstable();
    numbers.dedup();
    let (mut text, mut wanted) = (Vec::new(), numbers.into_iter().peekable());
    for line in robots.lines() {
        if wanted.peek().is_none() {
            break;
        }
        text.extend(wanted.next_if_eq(&line.number).map_or(&[][..], |_| line.text));
        text.push(b'\n');
    }
    text
}

impl Policy {
    pub(crate) fn new(text: &[u8], agents: &[Agent]) -> Self {
        let robots =
            Robots::parse_with(text, gatepost_robots::Options::new().max_bytes(usize::MAX));
        let groups = Vec::from_iter(
            agents.iter().map(|it| gatepost_crawlers::group_lines(&it.rules(&robots))),
        );
        let agents =
            (0..agents.len()).filter(|&nth| !groups[..nth].contains(&groups[nth])).collect();
        let has_preferences = robots.usage_statements().next().is_some();
        // A large group gets an index once it has been asked often.
        let bytes = size_of::<Self>() + text.len() * if text.len() < 1000 { 2 } else { 5 };
        Self { robots, agents, has_preferences, bytes }
    }

    pub(crate) fn matcher<'a>(&self, agents: &'a [Agent], purpose: Option<Use>) -> Matcher<'_, 'a> {
        let rules = |&nth: &usize| (&*agents[nth].token, agents[nth].rules(&self.robots));
        let purpose = purpose.filter(|_| self.has_preferences);
        Matcher { rules: self.agents.iter().map(rules).collect(), purpose }
    }
}

impl<'a> Matcher<'_, 'a> {
    /// Changes `decision` if an agent may not have `path`.
    pub(crate) fn apply(&self, path: &str, decision: &mut Decision<'a>) {
        let disallowed = self.rules.iter().find_map(|(agent, rules)| {
            let access = rules.decide(path);
            (!access.is_allowed()).then(|| (Reason::Disallowed, *agent, access.line()))
        });
        let refusal = disallowed.or_else(|| {
            let purpose = self.purpose?;
            self.rules.iter().find_map(|(agent, rules)| {
                let usage = rules.usage(path);
                let statement = usage
                    .source(purpose)
                    .filter(|it| it.preference(purpose) == Preference::Disallow)?;
                Some((Reason::Purpose, *agent, statement.line))
            })
        });
        if let Some((reason, agent, line)) = refusal {
            let (agent, observed_at) = (Some(agent), decision.observed_at);
            *decision = Decision { agent, line, observed_at, ..Decision::because(reason) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agents() -> [Agent; 3] {
        [("GPTBot", None), ("CCBot", None), ("Applebot", Some("Googlebot"))].map(
            |(token, fallback)| Agent { token: token.into(), fallback: fallback.map(Into::into) },
        )
    }

    fn decide<'a>(policy: &Policy, agents: &'a [Agent], path: &str) -> Decision<'a> {
        let mut decision = Decision::because(Reason::Allowed);
        policy.matcher(agents, Some(Use::TrainAi)).apply(path, &mut decision);
        decision
    }

    fn assert_decides_as_the_whole(body: &[u8]) {
        let (agents, whole) = (agents(), Robots::parse(body));
        let reduced = Policy::new(&relevant_lines(body, &agents), &agents);
        let rules = whole.groups().flat_map(|group| group.rules()).take(300);
        let paths =
            Vec::from_iter(rules.filter_map(|rule| rule.example_path()).chain(["/".to_owned()]));
        let whole =
            Policy { robots: whole, agents: (0..3).collect(), has_preferences: true, bytes: 0 };
        for path in paths {
            let [reduced, whole] = [&reduced, &whole].map(|it| decide(it, &agents, &path));
            assert_eq!(reduced, whole, "{path} in {}", String::from_utf8_lossy(body));
        }
    }

    #[test]
    fn a_path_that_starts_with_two_slashes_has_no_host_in_it() {
        let policy = Policy::new(b"User-agent: *\nDisallow: /cart\nDisallow: //b", &agents());
        let is_refused = |path| decide(&policy, &agents(), path).reason == Reason::Disallowed;
        assert_eq!([is_refused("//a/cart"), is_refused("//b")], [false, true]);
    }

    #[test]
    fn the_relevant_lines_decide_as_the_whole_file_does() {
        const LINES: [&str; 14] = [
            "User-agent: *",
            "User-agent: GPTBot",
            "User-agent: Other, CCBot",
            "User-agent: Googlebot",
            "User-agent: Other",
            "User-agent: __usage_ai-training",
            "Disallow:",
            "Disallow: /a",
            "Allow: /a/b",
            "Disallow: /",
            "Crawl-delay: 1",
            "Content-Usage: train-ai=n",
            "Content-Signal: ai-train=no",
            "",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let lines = Vec::from_iter((0..12).map(|_| LINES[rng.usize(..LINES.len())]));
            assert_decides_as_the_whole(lines.join("\r\n").as_bytes());
        }
    }

    #[test]
    #[ignore = "reads ../shared"]
    fn the_relevant_lines_of_real_files_decide_as_the_whole_files_do() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/robots/files");
        for file in std::fs::read_dir(folder).unwrap() {
            assert_decides_as_the_whole(&std::fs::read(file.unwrap().path()).unwrap());
        }
    }
}
