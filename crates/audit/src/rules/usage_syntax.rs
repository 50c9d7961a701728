use std::collections::HashSet;

use gatepost_robots::{Statement, UsageField, UsageProblem};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "usage-syntax",
    severity: Severity::Warning,
    summary: "a usage preference does not parse, or uses a retired label",
    explanation: r"
A statement that is not understood is silently no statement. `Content-Usage` is strict: lower case,
commas between members, no spaces around `=`, and one slip voids the whole of it. The two fields
have different words for the same wishes:

    Content-Usage: train-ai=n, ai-use=y, search=y
    Content-Signal: ai-train=no, ai-input=yes, search=yes

Labels of earlier drafts, such as `ai`, `bots` and `tdm`, say nothing under
draft-ietf-aipref-vocab-08. A label that no draft defines is a note. Both robots.txt and the headers
of the site's pages are read.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    if let Some(RobotsFile { file, policy }) = evidence.present_robots() {
        for (record, statement) in
            policy.records().filter_map(|record| Some((record, record.statement()?)))
        {
            let name = statement.field.name();
            if record.group().is_none() {
                let message = format!(
                    "this `{name}` stands above the first `User-agent`, so it applies to nobody"
                );
                findings
                    .at_line(file, record.line(), message)
                    .topic("no group")
                    .help("move it into a group, such as `User-agent: *`");
            } else if statement.text.is_empty() {
                findings
                    .at_line(file, record.line(), format!("this `{name}` states nothing"))
                    .topic("empty")
                    .help(example(statement.field));
            }
            for (severity, message, help) in problems(&statement) {
                findings.at_line(file, record.line(), message).severity(severity).help(help);
            }
        }
    }
    let mut reported = HashSet::new();
    for (url, usage) in evidence.header_usages() {
        for statement in usage
            .statements()
            .iter()
            .filter(|statement| reported.insert((statement.field, statement.text.clone())))
        {
            for (severity, message, help) in problems(statement) {
                findings
                    .at_url(url.as_str(), format!("in {statement}, {message}"))
                    .topic("header")
                    .severity(severity)
                    .help(help);
            }
        }
    }
}

fn problems(statement: &Statement) -> impl Iterator<Item = (Severity, String, String)> {
    let field = statement.field;
    statement.problems.iter().take(5).map(move |problem| {
        let message = match problem {
            UsageProblem::RetiredLabel(label) => {
                format!("`{label}` is a retired label, and says nothing")
            }
            UsageProblem::UnknownLabel(label) => {
                return (
                    Severity::Note,
                    format!("`{}` is no label of {}", shorten(label, 40), field.name()),
                    example(field),
                );
            }
            UsageProblem::ForeignLabel(kind) => format!(
                "{} calls this use `{}`, and ignores the other field's label",
                field.name(),
                kind.label_in(field)
            ),
            UsageProblem::InvalidValue(kind) => format!(
                "`{}` has no value that {} knows, so it says nothing",
                kind.label_in(field),
                field.name()
            ),
            UsageProblem::AfterSemicolon(kind) => {
                format!("`{kind}` follows a `;` instead of a comma, so it says nothing")
            }
            UsageProblem::Overridden(kind) => {
                format!("`{kind}` is given twice, and the later `y` undoes the `n`")
            }
            UsageProblem::CommaInPath => {
                "the comma is read as part of the path; put only a space after a path".to_owned()
            }
            _ if field == UsageField::ContentSignal => format!(
                "part of `{}` is not `label=value`, and says nothing",
                shorten(&statement.text, 80)
            ),
            _ => format!("`{}` does not parse as {}", shorten(&statement.text, 80), field.name()),
        };
        (Severity::Warning, message, example(field))
    })
}

fn example(field: UsageField) -> String {
    let members = if field == UsageField::ContentSignal {
        "ai-train=no, ai-input=yes, search=yes"
    } else {
        "train-ai=n, ai-use=y, search=y"
    };
    format!("write it like `{}: {members}`", field.name())
}
