//! Reports URLs on which RFC 9309, Google's matcher and the 1994 standard disagree.

use gatepost_crawlers::{ComparisonBudget, agent_name, group_lines};
use gatepost_robots::{
    AgentRules, Change, Dialect, Diff, Effect, Group, Key, Line, Options, Robots, TRAINING_OPT_OUT,
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-dialects-differ",
    severity: Warning,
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

/// If a file names more crawlers than this, only the first ones are compared.
const MAX_AGENTS: usize = 1000;

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    // Google cannot read a file in UTF-16 at all, and the charset rule reports that.
    let Some(robots) = evidence.present_robots().filter(|it| !it.file.decoded.is_utf16()) else {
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
    // Google's matcher cuts `Googlebot2` to `Googlebot`, so the file names that crawler too.
    let cut = google.groups().flat_map(|group| group.agents()).take(MAX_AGENTS);
    let cut = cut.map(|agent| agent.token().into_owned());
    let known = cut.filter(|token| evidence.registry.get(token).is_some());
    let names =
        named.filter(|agent| !agent.is_usage_token()).map(|agent| agent_name(&agent)).chain(known);
    let (mut compared, mut reported) = (HashSet::new(), HashSet::new());
    let (mut budget, mut has_noted_cut) = (ComparisonBudget::default(), false);
    let opt_outs = [policy, google].map(|robots| robots.for_agent(TRAINING_OPT_OUT));
    let indexes = [policy, google].map(LineIndex::of);
    for agent in ["*".to_owned()].into_iter().chain(names).filter(|name| !name.is_empty()) {
        let readings = [policy, google].map(|robots| robots.for_agent(&agent));
        let is_name_cut = readings[0].is_named()
            && !readings[1].is_named()
            && !agent.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte));
        if is_name_cut && has_noted_cut || !compared.insert(readings.each_ref().map(group_lines)) {
            continue;
        }
        if !budget.try_spend(readings.iter().chain(&opt_outs)) {
            return;
        }
        let changes = Diff::between(&readings[0], &readings[1]).changes;
        let of_access = changes.iter().filter(|change| {
            matches!(change.effect, Effect::Opened | Effect::Closed)
                && !differs_only_in_escaping(change, file)
        });
        for change in of_access.take(if is_name_cut { 1 } else { usize::MAX }) {
            let Some((line, help)) = cause(change, &readings, &indexes, file) else { continue };
            if !reported.insert(line) {
                continue;
            }
            let verdicts = match change.effect {
                Effect::Opened => "closed by RFC 9309 but open",
                _ => "open by RFC 9309 but closed",
            };
            let (url, who) = (example_url(evidence, &change.example), shorten(&agent, 40));
            let message = format!("for `{who}`, {url} is {verdicts} by Google's matcher");
            let finding = findings.at_line(file, line, &message).about(&url).help(help);
            if is_name_cut {
                has_noted_cut = true;
                finding.severity(Note).help("Google's matcher cuts names like this one; only parsers modelled on it are affected");
            }
        }
    }
}

/// The line numbers that one dialect reads as agents and as rules.
struct LineIndex<'r> {
    /// The `User-agent` lines whose token is not empty.
    agents: HashSet<usize>,
    /// Each rule's pattern and group.
    rules: HashMap<usize, (&'r str, Group<'r>)>,
}

impl<'r> LineIndex<'r> {
    fn of(robots: &'r Robots) -> Self {
        let rules_of = |group: Group<'r>| {
            group.rules().map(move |rule| (rule.line(), (rule.pattern(), group)))
        };
        let agents = robots.groups().flat_map(|group| group.agents());
        Self {
            agents: agents.filter(|it| !it.token().is_empty()).map(|it| it.line()).collect(),
            rules: robots.groups().flat_map(rules_of).collect(),
        }
    }
}

/// Finds the line to fix, and says how. It is often not the rule that shows the difference.
fn cause(
    change: &Change,
    readings: &[AgentRules<'_>; 2],
    [rfc, google]: &[LineIndex<'_>; 2],
    file: &FetchedFile,
) -> Option<(usize, &'static str)> {
    const RETYPE: &str = "retype this line: it has an invisible character, or a form that Google's matcher does not read";
    const RENAME: &str = "rename or remove it: Google's matcher takes any key that starts with `Allow` or `Disallow` for that rule";
    let lines = |rules: &AgentRules<'_>| rules.agent_lines().map(|agent| agent.line()).collect();
    let [for_rfc, for_google]: [HashSet<usize>; 2] = readings.each_ref().map(lines);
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
    let rfc_rule = change.old_line.and_then(|line| rfc.rules.get(&line));
    let is_rfcs_own = rfc_rule.is_some_and(|(pattern, _)| *pattern == change.pattern);
    let line = if is_rfcs_own { change.old_line } else { change.new_line.or(change.old_line) }?;
    let (Some((_, group)), Some((_, wider))) = (rfc.rules.get(&line), google.rules.get(&line))
    else {
        return Some((line, if google.rules.contains_key(&line) { RENAME } else { RETYPE }));
    };
    let mut statements = wider.records().filter(|record| record.statement().is_some());
    if let Some(record) = statements.find(|record| record.line() < group.line()) {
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
fn differs_only_in_escaping(change: &Change, file: &FetchedFile) -> bool {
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
    let rules_of_1994 = original.groups().flat_map(|group| group.rules());
    let in_records: HashSet<usize> = rules_of_1994.map(|rule| rule.line()).collect();
    let is_agent = |line: &Line<'_>| line.field.as_ref().is_some_and(|it| it.key == Key::UserAgent);
    let agents: HashSet<usize> = original.lines().filter(is_agent).map(|it| it.number).collect();
    let is_orphan = |line: usize| {
        !in_records.contains(&line)
            && robots.file.line(line).trim_start().to_ascii_lowercase().starts_with("disallow:")
    };
    for group in robots.policy.groups().filter(|group| agents.contains(&group.line())) {
        let is_plain = |pattern: &str| pattern.starts_with('/') && !pattern.contains(['*', '$']);
        let orphan = group.rules().find(|rule| is_plain(rule.pattern()) && is_orphan(rule.line()));
        let Some(rule) = orphan else { continue };
        let Some(agent) = group.agents().find(|agent| !agent.is_usage_token()) else { continue };
        let agent = agent.token();
        if original.is_allowed(&agent, rule.pattern())
            && !robots.policy.is_allowed(&agent, rule.pattern())
        {
            let url = example_url(evidence, rule.pattern());
            let message =
                format!("for `{agent}`, {url} is closed by RFC 9309 but open by the 1994 standard");
            findings
                .at_line(&robots.file, rule.line(), &message)
                .severity(Note)
                .topic("1994")
                .about(&url)
                .help("remove the blank lines within this group; older parsers end a group at one");
            return;
        }
    }
}

fn example_url(evidence: &Evidence<'_>, path: &str) -> String {
    let origin = evidence.site.has_address().then(|| evidence.site.base.origin());
    origin.map(|origin| origin.ascii_serialization()).unwrap_or_default() + &shorten(path, 200)
}
