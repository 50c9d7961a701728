use std::collections::{HashMap, HashSet};

use gatepost_crawlers::{ComparisonBudget, agent_name, group_lines};
use gatepost_robots::{AgentRules, Change, Dialect, Diff, Effect, Group, Key, Options, Robots};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-dialects-differ",
    severity: Severity::Warning,
    summary: "crawlers disagree on what robots.txt allows",
    explanation: r"
The file is read by RFC 9309 and as Google's matcher reads it, and the finding gives a URL on which
the two differ. Common causes are a space in a path, an escape such as `%7E` for `~`, a key like
`Disallow-Training` that Google takes for `Disallow`, an `Allow` of `index.html`, which Google
extends to its directory, and a `Content-Usage` between two `User-agent` lines.
`gatepost robots test --dialect` shows each reading.

It is a note, given once, where Google's matcher cuts a crawler's name to one that nobody has, and where a blank line
parts a rule from its `User-agent`: parsers of the 1994 standard then drop the rule. That those lack
`Allow` and wildcards is not reported.
",
    check,
};

/// A file that names more crawlers is compared for the first of them.
const MAX_AGENTS: usize = 1000;

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    // A file in UTF-16, which Google cannot read at all, is the charset rule's.
    let Some(robots) = evidence.present_robots().filter(|robots| !robots.file.decoded.is_utf16())
    else {
        return;
    };
    let read_as = |dialect| robots.file.probe.crawl_policy(Options::new().dialect(dialect));
    compare_with_google(evidence, robots, &read_as(Dialect::Google), findings);
    note_orphaned_rule(evidence, robots, &read_as(Dialect::Original1994), findings);
}

fn compare_with_google(
    evidence: &Evidence<'_>,
    robots: &RobotsFile,
    google: &Robots,
    findings: &mut Findings,
) {
    let RobotsFile { file, policy } = robots;
    let named = policy.groups().flat_map(|group| group.agents()).take(MAX_AGENTS);
    // `Googlebot2` is Googlebot to Google.
    let captured = google
        .groups()
        .flat_map(|group| group.agents())
        .take(MAX_AGENTS)
        .map(|agent| agent.token().into_owned());
    let names = named
        .map(|agent| agent_name(&agent))
        .chain(captured.filter(|token| evidence.registry.get(token).is_some()));
    let (mut compared, mut reported) = (HashSet::new(), HashSet::new());
    let (mut allowance, mut has_noted_cut) = (ComparisonBudget::default(), false);
    let places = [policy, google].map(Places::of);
    for agent in ["*".to_owned()].into_iter().chain(names).filter(|name| !name.is_empty()) {
        let readings = [policy, google].map(|robots| robots.for_agent(&agent));
        let is_name_cut = readings[0].is_named()
            && !readings[1].is_named()
            && !agent.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte));
        if is_name_cut && has_noted_cut || !compared.insert(readings.each_ref().map(group_lines)) {
            continue;
        }
        if !allowance.try_spend(readings.each_ref()) {
            return;
        }
        let changes = Diff::between(&readings[0], &readings[1]).changes;
        let of_access = changes.iter().filter(|change| {
            matches!(change.effect, Effect::Opened | Effect::Closed)
                && !is_about_an_odd_spelling(change, file)
        });
        for change in of_access.take(if is_name_cut { 1 } else { usize::MAX }) {
            let Some((line, help)) =
                cause(change, &readings, &places, file).filter(|(line, _)| reported.insert(*line))
            else {
                continue;
            };
            let (by_rfc, by_google) = if change.effect == Effect::Opened {
                ("closed", "open")
            } else {
                ("open", "closed")
            };
            let (url, who) = (example_url(evidence, &change.example), shorten(&agent, 40));
            let finding = findings.at_line(
                file,
                line,
                format!(
                    "for `{who}`, {url} is {by_rfc} by RFC 9309 but {by_google} by Google's matcher"
                ),
            );
            finding.about(&url).help(help);
            if is_name_cut {
                has_noted_cut = true;
                finding.severity(Severity::Note).help("Google's matcher cuts names like this one; only parsers modelled on it are affected");
            }
        }
    }
}

/// Where one reading has its lines.
struct Places<'r> {
    /// Those that name somebody.
    agents: HashSet<usize>,
    /// Each rule's pattern and group.
    rules: HashMap<usize, (&'r str, Group<'r>)>,
}

impl<'r> Places<'r> {
    fn of(robots: &'r Robots) -> Self {
        let rules_of = |group: Group<'r>| {
            group.rules().map(move |rule| (rule.line(), (rule.pattern(), group)))
        };
        Self {
            agents: robots
                .groups()
                .flat_map(|group| group.agents())
                .filter(|agent| !agent.token().is_empty())
                .map(|agent| agent.line())
                .collect(),
            rules: robots.groups().flat_map(rules_of).collect(),
        }
    }
}

/// The line to mend, which is often not the rule that shows the difference, and how.
fn cause(
    change: &Change,
    readings: &[AgentRules<'_>; 2],
    [rfc, google]: &[Places<'_>; 2],
    file: &FetchedFile,
) -> Option<(usize, &'static str)> {
    const RETYPE: &str = "retype this line: it has an invisible character, or a form that Google's matcher does not read";
    let [for_rfc, for_google] = readings
        .each_ref()
        .map(|rules| rules.agent_lines().map(|agent| agent.line()).collect::<HashSet<_>>());
    if let Some(&unread) = for_rfc.iter().filter(|line| !google.agents.contains(line)).min() {
        return Some((unread, RETYPE));
    }
    if readings[1].is_named()
        && let Some(&cut) = for_google.difference(&for_rfc).min()
    {
        return Some((
            cut,
            "Google's matcher cuts this name at its first digit or mark, and takes it for this crawler's",
        ));
    }
    let is_rfcs_own = change
        .old_line
        .and_then(|line| rfc.rules.get(&line))
        .is_some_and(|(pattern, _)| *pattern == change.pattern);
    let line = if is_rfcs_own { change.old_line } else { change.new_line.or(change.old_line) }?;
    let (Some((_, group)), Some((_, wider))) = (rfc.rules.get(&line), google.rules.get(&line))
    else {
        let is_only_googles = google.rules.contains_key(&line);
        return Some((
            line,
            if is_only_googles {
                "rename or remove it: Google's matcher takes any key that starts with `Allow` or `Disallow` for that rule"
            } else {
                RETYPE
            },
        ));
    };
    if let Some(record) =
        wider.records().find(|record| record.statement().is_some() && record.line() < group.line())
    {
        return Some((
            record.line(),
            "put a rule such as `Allow: /` below this line; without one, Google's matcher joins this group to the next",
        ));
    }
    let written = file.line(line).split('#').next().unwrap_or_default();
    let value = written.split_once(':').map_or("", |(_, value)| value.trim());
    let help = match value {
        _ if value.contains(' ') => "write the space as `%20`",
        _ if value.contains("/index.htm") => {
            "Google's matcher also opens the directory of an `index.html`; add a rule for the directory that says what you mean"
        }
        _ if value.contains('%') => {
            "write the path as your links do, without escapes for letters, digits and `-._~`"
        }
        _ if !written.is_ascii() => RETYPE,
        _ => {
            "reword the line so that both agree; `gatepost robots test --dialect` shows each reading"
        }
    };
    Some((line, help))
}

/// The RFC matches `|` with `%7C` and the reverse, and `/` with `%2F` in a query. An author had in
/// mind the URL that is spelt like the rule, and on that one the two agree. No URL has a raw space.
fn is_about_an_odd_spelling(change: &Change, file: &FetchedFile) -> bool {
    let written =
        change.old_line.map(|line| file.line(line).to_ascii_uppercase()).unwrap_or_default();
    let escape = |byte: u8| format!("%{byte:02X}");
    let is_escaped_in_rule = |byte: u8| {
        !byte.is_ascii_alphanumeric() && !b"-._~".contains(&byte) && written.contains(&escape(byte))
    };
    let is_raw_in_rule =
        |byte: u8| written.contains(char::from(byte)) && change.example.contains(&escape(byte));
    change.example.contains(' ')
        || br#"${}[]\|^`<>""#.iter().copied().any(is_raw_in_rule)
        || change.example.bytes().skip(1).any(is_escaped_in_rule)
            && (change.example.contains('?') || !change.pattern.contains("%2F"))
}

fn note_orphaned_rule(
    evidence: &Evidence<'_>,
    robots: &RobotsFile,
    original: &Robots,
    findings: &mut Findings,
) {
    let in_records: HashSet<usize> =
        original.groups().flat_map(|group| group.rules()).map(|rule| rule.line()).collect();
    let agents: HashSet<usize> = original
        .lines()
        .filter(|line| line.field.as_ref().is_some_and(|field| field.key == Key::UserAgent))
        .map(|line| line.number)
        .collect();
    let is_orphan = |line: usize| {
        !in_records.contains(&line)
            && robots.file.line(line).trim_start().to_ascii_lowercase().starts_with("disallow:")
    };
    for group in robots.policy.groups().filter(|group| agents.contains(&group.line())) {
        let Some(rule) = group.rules().find(|rule| {
            rule.pattern().starts_with('/')
                && !rule.pattern().contains(['*', '$'])
                && is_orphan(rule.line())
        }) else {
            continue;
        };
        let agent = group.agents().next().map(|agent| agent.token()).unwrap_or_default();
        if original.is_allowed(&agent, rule.pattern())
            && !robots.policy.is_allowed(&agent, rule.pattern())
        {
            let url = example_url(evidence, rule.pattern());
            findings
                .at_line(
                    &robots.file,
                    rule.line(),
                    format!(
                        "for `{agent}`, {url} is closed by RFC 9309 but open by the 1994 standard"
                    ),
                )
                .severity(Severity::Note)
                .topic("1994")
                .about(&url)
                .help("remove the blank lines within this group; older parsers end a group at one");
            return;
        }
    }
}

fn example_url(evidence: &Evidence<'_>, path: &str) -> String {
    let origin = if evidence.site.has_address() {
        evidence.site.base.origin().ascii_serialization()
    } else {
        String::new()
    };
    origin + &shorten(path, 200)
}
