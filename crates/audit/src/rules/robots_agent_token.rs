//! Reports `User-agent` values that do not select the crawler that was meant.

use gatepost_crawlers::{Purpose, Registry};
use gatepost_robots::{Key, Robots, is_usage_token};

use super::prelude::*;
use super::training_opt_out_syntax::resembles_opt_out;

pub(crate) static RULE: Rule = Rule {
    name: "robots-agent-token",
    severity: Warning,
    summary: "a User-agent line has a whole User-Agent string, a retired token, or one that parsers cut",
    explanation: r"
A group is chosen by the crawler's product token, which RFC 9309 limits to letters, `-` and `_`.
Google's parser, and those modelled on it, cut the value at the first other character:

| Written | Read as |
|---|---|
| `Mozilla/5.0 (compatible; GPTBot/1.2)` | `Mozilla` |
| `ChatGPT Agent` | `ChatGPT` |
| `GPTBot, CCBot` | `GPTBot` |
| `AI2Bot` | `AI` |

You cannot mend a name that its operator chose, such as `MJ12bot`, `archive.org_bot` or `ChatGPT Agent`,
so that is a note. A version, a wildcard, a list, or a known name written apart, as in `GPT Bot`, is a warning.
A retired token controls nothing; it is a note if its successor is named too. A name that is one
slip away from a major crawler's, such as `GTPBot`, is reported as well.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    for line in policy.lines() {
        let Some(field) = line.field.filter(|field| field.key == Key::UserAgent) else { continue };
        let value = String::from_utf8_lossy(&line.text[field.value]);
        // robots-syntax reports the lines that name nobody, or run on into another directive.
        if value.is_empty() || value == "*" || value.to_lowercase().contains("allow:") {
            continue;
        }
        // training-opt-out-syntax reports the tokens that name a use.
        if is_usage_token(&value) || resembles_opt_out(&value) {
            continue;
        }
        if let Some(problem) = problem_with(&value, evidence, policy) {
            problem.report(file, line.number, findings);
        }
    }
}

fn problem_with(value: &str, evidence: &Evidence<'_>, policy: &Robots) -> Option<Problem> {
    let shown = shorten(value, 60);
    let ends_token = |c: char| !c.is_ascii_alphabetic() && c != '-' && c != '_';
    let token = value.split(ends_token).next().unwrap_or_default();
    let read_as = if token.is_empty() { "no name at all".to_owned() } else { format!("`{token}`") };
    if value.contains('(') || value.starts_with("Mozilla/") {
        let mut words = value.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let help = match words.find_map(|word| evidence.registry.get(word)) {
            Some(crawler) => format!("write `User-agent: {}`", &*crawler.token),
            None => "name the crawler by its product token alone".to_owned(),
        };
        let message = format!("this is a whole User-Agent string, which parsers read as {read_as}");
        return Some(Problem { topic: "whole string", severity: Warning, message, help });
    }
    if token.len() < value.len() {
        let message = format!("strict parsers, Google's among them, read `{shown}` as {read_as}");
        let (severity, help) = match remedy_for_cut_name(value, evidence.registry) {
            Some(remedy) => (Warning, remedy),
            None => (
                Note,
                "if its operator gives this name, the crawler answers to it, so keep it".to_owned(),
            ),
        };
        return Some(Problem {
            topic: if severity == Note { "own name" } else { "cut" },
            severity,
            message,
            help,
        });
    }
    if let Some(meant) = evidence.registry.near_miss(value) {
        let message = format!("no known crawler is called `{shown}`");
        let help = format!("did you mean `{meant}`?");
        return Some(Problem { topic: "near miss", severity: Warning, message, help });
    }
    let retired = evidence.registry.get(value).filter(|it| it.purpose == Purpose::Legacy)?;
    let (severity, help) = match retired.successor.as_deref() {
        Some(successor) if !policy.for_agent(successor).is_named() => {
            (Warning, format!("name `{successor}`, which this line does not control"))
        }
        _ => (Note, "the line can go".to_owned()),
    };
    let message = format!("{} does not use the token `{shown}` today", retired.operator);
    Some(Problem { topic: "retired", severity, message, help })
}

/// Says how to mend a name that parsers cut. It is `None` if the name looks like its operator's own.
fn remedy_for_cut_name(value: &str, registry: &Registry) -> Option<String> {
    let mut aliases = registry.iter().flat_map(|crawler| &crawler.aliases);
    if registry.get(value).is_some() || aliases.any(|alias| alias.eq_ignore_ascii_case(value)) {
        return None;
    }
    let write = |name: &str| format!("write `User-agent: {}`", shorten(name, 60));
    let look_up = "check in the operator's documentation that the crawler answers to this name";
    if value.contains([',', ';', '|'])
        || value.split(' ').filter_map(|word| registry.get(word)).count() > 1
    {
        return Some("give each crawler a `User-agent` line of its own".to_owned());
    }
    if let Some((name, _)) = value.split_once(['/', '*']) {
        let is_name = !name.trim().is_empty() && !name.contains(':');
        return Some(if is_name { write(name.trim()) } else { look_up.to_owned() });
    }
    // A known name may be written apart, or stand among other words or marks.
    let words = Vec::from_iter(value.split(|c: char| !c.is_ascii_alphanumeric() && c != '-'));
    let joined = [words.concat(), words.join("-")];
    let mut candidates = joined
        .iter()
        .map(String::as_str)
        .chain(words.iter().copied())
        .chain([value.trim_end_matches(|c: char| c.is_ascii_digit())]);
    if let Some(crawler) = candidates.find_map(|name| registry.get(name)) {
        return Some(write(&crawler.token));
    }
    // Owners make up names from a company's, such as `Open AI`, `Google Bard` or `Acme Bot`.
    let is_operator = |name: &str| registry.iter().any(|it| it.operator.eq_ignore_ascii_case(name));
    let is_made_up = matches!(words[..], [first, last] if value.contains(' ')
        && (last.eq_ignore_ascii_case("bot") || is_operator(first) || is_operator(&joined[0])));
    let is_plain = value.starts_with(|c: char| c.is_ascii_alphanumeric()) && value.is_ascii();
    (is_made_up || !is_plain).then(|| look_up.to_owned())
}
