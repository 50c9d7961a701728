//! Reports `Content-Usage` and `Content-Signal` statements that clients do not understand.

use gatepost_robots::{Statement, UsageField, UsageProblem};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "usage-syntax",
    severity: Warning,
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
        for record in policy.records() {
            let Some(statement) = record.statement() else { continue };
            let name = statement.field.name();
            if record.group().is_none() {
                let message = format!(
                    "this `{name}` stands above the first `User-agent`, so it applies to nobody"
                );
                findings
                    .at_line(file, record.line(), &message)
                    .topic("no group")
                    .help("move it into a group, such as `User-agent: *`");
            } else if statement.text.is_empty() {
                findings
                    .at_line(file, record.line(), &format!("this `{name}` states nothing"))
                    .topic("empty")
                    .help(example(statement.field));
            }
            for problem in problems(&statement) {
                problem.report(file, record.line(), findings);
            }
        }
    }
    let mut reported = HashSet::new();
    for (url, usage) in evidence.header_usages() {
        let is_new = |it: &&Statement| reported.insert((it.field, it.text.clone()));
        for statement in usage.statements().iter().filter(is_new) {
            for Problem { severity, message, help, .. } in problems(statement) {
                let message = format!("in {statement}, {message}");
                findings
                    .at_url(url.as_str(), &message)
                    .topic("header")
                    .severity(severity)
                    .help(help);
            }
        }
    }
}

fn problems(statement: &Statement) -> impl Iterator<Item = Problem> {
    use UsageProblem::*;
    let (field, name) = (statement.field, statement.field.name());
    statement.problems.iter().take(5).map(move |problem| {
        let text = shorten(&statement.text, 80);
        let message = match problem {
            RetiredLabel(label) => format!("`{label}` is a retired label, and says nothing"),
            UnknownLabel(label) => format!("`{}` is no label of {name}", shorten(label, 40)),
            ForeignLabel(kind) => {
                let label = kind.label_in(field);
                format!("{name} calls this use `{label}`, and ignores the other field's label")
            }
            InvalidValue(kind) => {
                let label = kind.label_in(field);
                format!("`{label}` has no value that {name} knows, so it says nothing")
            }
            AfterSemicolon(kind) => {
                format!("`{kind}` follows a `;` instead of a comma, so it says nothing")
            }
            Overridden(kind) => {
                format!("`{kind}` is given twice, and the later `y` undoes the `n`")
            }
            CommaInPath => {
                "the comma is read as part of the path; put only a space after a path".to_owned()
            }
            _ if field == UsageField::ContentSignal => {
                format!("part of `{text}` is not `label=value`, and says nothing")
            }
            _ => format!("`{text}` does not parse as {name}"),
        };
        let severity = if matches!(problem, UnknownLabel(_)) { Note } else { Warning };
        Problem { topic: "", severity, message, help: example(field) }
    })
}

fn example(field: UsageField) -> String {
    let members = match field {
        UsageField::ContentSignal => "ai-train=no, ai-input=yes, search=yes",
        _ => "train-ai=n, ai-use=y, search=y",
    };
    format!("write it like `{}: {members}`", field.name())
}
