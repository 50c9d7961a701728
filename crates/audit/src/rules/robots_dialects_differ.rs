use std::collections::HashSet;

use gatepost_crawlers::{agent_name, group_lines};
use gatepost_robots::{Change, Dialect, Diff, Effect, Key, Options, Robots};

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

It is a note where the cause is a crawler's name that Google's matcher cuts, and where a blank line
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
    let names = named.map(|agent| agent_name(&agent));
    let (mut compared, mut reported) = (HashSet::new(), HashSet::new());
    for agent in ["*".to_owned()].into_iter().chain(names).filter(|name| !name.is_empty()) {
        let readings = [policy, google].map(|robots| robots.for_agent(&agent));
        if !compared.insert(readings.each_ref().map(group_lines)) {
            continue;
        }
        let is_name_cut = readings[0].is_named()
            && !readings[1].is_named()
            && !agent.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte));
        let changes = Diff::between(&readings[0], &readings[1]).changes;
        let of_access = changes.iter().filter(|change| {
            matches!(change.effect, Effect::Opened | Effect::Closed)
                && !is_about_an_odd_spelling(change, file)
        });
        for change in of_access.take(if is_name_cut { 1 } else { usize::MAX }) {
            let Some(line) = line_at_fault(change, policy).filter(|&line| reported.insert(line))
            else {
                continue;
            };
            let (by_rfc, by_google) = if change.effect == Effect::Opened {
                ("closed", "open")
            } else {
                ("open", "closed")
            };
            let (url, who) = (example_url(evidence, &change.example), shorten(&agent, 40));
            let (severity, help) = match is_name_cut {
                true => (
                    Severity::Note,
                    "Google's matcher cuts this name; only parsers modelled on it are affected",
                ),
                false => (
                    Severity::Warning,
                    "reword the line so that both agree; `gatepost explain robots-dialects-differ` lists the usual causes",
                ),
            };
            findings.at_line(file, line, format!("for `{who}`, {url} is {by_rfc} by RFC 9309 but {by_google} by Google's matcher")).severity(severity).about(&url).help(help);
        }
    }
}

/// The rule that the other reading lacks, or reads otherwise.
fn line_at_fault(change: &Change, policy: &Robots) -> Option<usize> {
    let is_rfcs_own = policy
        .groups()
        .flat_map(|group| group.rules())
        .any(|rule| Some(rule.line()) == change.old_line && rule.pattern() == change.pattern);
    if is_rfcs_own { change.old_line } else { change.new_line.or(change.old_line) }
}

/// The RFC also matches `|` with `%7C`, and `/` with `%2F` in a query. An author who wrote the
/// escape had the escaped URL in mind, and on that one the two agree.
fn is_about_an_odd_spelling(change: &Change, file: &File) -> bool {
    let written =
        change.old_line.map(|line| file.line(line).to_ascii_uppercase()).unwrap_or_default();
    let is_escaped_in_rule = |byte: u8| {
        !byte.is_ascii_alphanumeric()
            && !b"-._~".contains(&byte)
            && written.contains(&format!("%{byte:02X}"))
    };
    change.example.bytes().skip(1).any(is_escaped_in_rule)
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
