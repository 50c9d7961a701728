//! Reports links to A2A Agent Cards that clients would reject.

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "agent-card",
    severity: Error,
    summary: "a linked A2A Agent Card is invalid",
    explanation: r"
A link is taken for an Agent Card if its path is a card's (`agent-card.json`,
`/.well-known/agent.json`) or its JSON has a card's fields. Clients reject a card that lacks a
required field.

Both versions need `name`, `description`, `version`, `capabilities`, `defaultInputModes`,
`defaultOutputModes` and `skills`. Version 1.0 adds `supportedInterfaces`, and allows no required
array to be empty; version 0.3 adds `url` and `protocolVersion`.
",
    check,
};

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    for link in evidence.links().filter(|link| !link.check.card_problems.is_empty()) {
        let problems = join_some(&link.check.card_problems, 5);
        findings
            .at_link(&link, &format!("{} is not a valid Agent Card: {problems}", link.shown))
            .help("`gatepost explain agent-card` lists the required fields");
    }
}
