//! Reports an llms.txt that is missing, or that answers with an error.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "llms-missing",
    severity: Note,
    summary: "there is no llms.txt, or it cannot be read",
    explanation: r"
llms.txt is a short reading list for language models. It is a proposal and not a standard, so a
site without one is not broken. The smallest useful file is:

    # Acme

    > What Acme is, in a sentence.

    ## Docs

    - [Getting started](https://acme.example/start.md): install and first steps

This is a warning if the request fails or is answered with an error, since then nobody can tell
whether there is a file.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for file in evidence.llms.iter().map(|llms| &llms.file) {
        if file.is_missing() {
            findings
                .in_file(file, "there is no llms.txt")
                .help("`gatepost explain llms-missing` shows a small one to start from");
        } else if matches!(file.verdict.state, State::Error | State::Unreachable)
            && !file.exchange().failed_on_a_hop()
        {
            findings
                .in_file(file, &format!("llms.txt {}", file.answer()))
                .severity(Warning)
                .help("make it answer 200 with the file, or 404 if there is none");
        }
    }
}
