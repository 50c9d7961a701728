//! Reports lines of robots.txt that crawlers ignore, or read in different ways.

use gatepost_robots::{Field, Key, Line};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "robots-syntax",
    severity: Warning,
    summary: "a line of robots.txt is misspelt, misplaced or not understood",
    explanation: r"
Crawlers pass over what they do not understand without a word, and they differ in what they
forgive. This rule reports a misspelt key, a missing colon, a rule above the first `User-agent`, a
value that is not a path, and several directives or paths on one line:

    Disalow: /drafts
    Disallow /drafts
    Disallow: https://acme.example/drafts
    Disallow: /drafts /old

Each of those should be `Disallow: /drafts`. A key that gatepost does not know is a note: extensions
are legal.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let first_agent = policy.groups().next().map_or(usize::MAX, |group| group.line());
    for line in policy.lines().filter(|line| !line.content.is_empty()) {
        let problem = match &line.field {
            Some(field) => {
                of_key(&line, field).or_else(|| of_value(&line, field, line.number < first_agent))
            }
            None => warning(
                "not a directive",
                "crawlers ignore this line, which is not `Key: value`",
                "mend it, or start it with `#` to make it a comment",
            ),
        };
        if let Some(problem) = problem {
            let finding = problem.report(file, line.number, findings);
            if let Some(field) = &line.field
                && let Some(usual) = mended_key(&line, field)
            {
                let is_harmless = [Key::Sitemap, Key::Agentmap, Key::Schemamap]
                    .map(Key::name)
                    .contains(&Some(usual));
                let new = if field.has_colon { usual.to_owned() } else { format!("{usual}:") };
                finding.fix(file, &part(&line, &field.name), &new, !is_harmless);
            }
        }
    }
}

/// The key that a line means, if it misspells that or lacks its colon.
fn mended_key(line: &Line<'_>, field: &Field) -> Option<&'static str> {
    let name = part(line, &field.name);
    let usual =
        field.key.name().or_else(|| nearest_key(&name).filter(|_| field.key == Key::Unknown))?;
    (!name.eq_ignore_ascii_case(usual) || !field.has_colon).then_some(usual)
}

fn warning(topic: &'static str, message: &str, help: &str) -> Option<Problem> {
    Some(Problem { topic, severity: Warning, message: message.into(), help: help.into() })
}

fn part(line: &Line<'_>, range: &std::ops::Range<usize>) -> String {
    shorten(&String::from_utf8_lossy(&line.text[range.clone()]), 100).into_owned()
}

fn of_key(line: &Line<'_>, field: &Field) -> Option<Problem> {
    let name = part(line, &field.name);
    let around_value = [&line.text[..field.value.start], &line.text[field.value.end..]];
    let has_odd_space = around_value
        .iter()
        .any(|text| !text.split(|&byte| byte == b'#').next().unwrap_or_default().is_ascii());
    match field.key.name() {
        Some(_) if has_odd_space => warning(
            "odd space",
            "this line has a no-break space or an invisible mark, which most crawlers do not skip",
            "retype it in plain characters",
        ),
        Some(usual) if !name.eq_ignore_ascii_case(usual) => {
            let message = format!("`{name}` is a misspelling that only some crawlers forgive");
            warning("misspelt", &message, &format!("write `{usual}`"))
        }
        Some(usual) if !field.has_colon => {
            let message = format!("`{name}` has no colon, which only some crawlers forgive");
            warning("no colon", &message, &format!("write `{usual}: {}`", part(line, &field.value)))
        }
        None if field.key == Key::Unknown => of_unknown_key(&name),
        _ => None,
    }
}

fn of_unknown_key(name: &str) -> Option<Problem> {
    if let Some(usual) = nearest_key(name) {
        let message = format!("`{name}` is a misspelling, so crawlers ignore this line");
        return warning("misspelt", &message, &format!("write `{usual}`"));
    }
    let help = if ["allow", "disallow"].iter().any(|rule| name.to_lowercase().starts_with(rule)) {
        "remove it: Google's matcher takes it for the rule that its name starts with"
    } else {
        "it does no harm; remove it unless some crawler of yours reads it"
    };
    let message = format!("`{name}` is not a key that major crawlers know");
    Some(Problem { topic: "unknown", severity: Note, message, help: help.into() })
}

fn nearest_key(name: &str) -> Option<&'static str> {
    use Key::*;
    let keys = [
        UserAgent,
        Disallow,
        Allow,
        Sitemap,
        CrawlDelay,
        ContentUsage,
        ContentSignal,
        Agentmap,
        Schemamap,
    ];
    let distance =
        |usual: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &usual.to_lowercase());
    keys.into_iter()
        .filter_map(Key::name)
        .filter(|usual| distance(usual) <= 1 + usize::from(usual.len() > 6))
        .min_by_key(|usual| distance(usual))
}

fn of_value(line: &Line<'_>, field: &Field, is_above_groups: bool) -> Option<Problem> {
    let (name, value) = (part(line, &field.name), part(line, &field.value));
    let lower = value.to_lowercase();
    let has_more_keys = ["allow:", "user-agent:", "sitemap:"].iter().any(|key| lower.contains(key));
    let is_seconds = |seconds: f64| seconds.is_finite() && seconds >= 0.0;
    match field.key {
        Key::UserAgent | Key::Allow | Key::Disallow if has_more_keys => {
            let message = "several directives stand on one line, and only the first counts";
            warning("joined", message, "put each on a line of its own")
        }
        Key::UserAgent if value.is_empty() => {
            warning("no agent", "this `User-agent` names nobody", "name a crawler, or `*` for all")
        }
        Key::Allow | Key::Disallow if is_above_groups => warning(
            "no group",
            &format!("this `{name}` stands above the first `User-agent`, so it applies to nobody"),
            "put `User-agent: *` above it",
        ),
        Key::Allow | Key::Disallow if !value.is_empty() && !value.starts_with(['/', '*']) => {
            let path = match Url::parse(&value) {
                Ok(url) if url.has_host() => url[url::Position::BeforePath..].to_owned(),
                _ => format!("/{}", value.trim_start_matches(['.', '/', '\\'])),
            };
            let message = format!("`{value}` is not a path, so this rule matches nothing");
            warning("not a path", &message, &format!("start it with a slash: `{name}: {path}`"))
        }
        Key::Allow | Key::Disallow if value.contains(" /") || value.contains(",/") => {
            let message = "a rule takes one path, and crawlers read all of this as one";
            warning("several paths", message, &format!("give each path its own `{name}` line"))
        }
        Key::CrawlDelay if !value.parse().is_ok_and(is_seconds) => {
            let message = format!("`{value}` is not a number of seconds");
            warning("not a number", &message, "write it like `Crawl-delay: 5`")
        }
        _ => None,
    }
}
