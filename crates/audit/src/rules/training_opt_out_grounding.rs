//! Reports an opt-out that Google will also apply to Gemini's answers.

use gatepost_robots::Access;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    name: "training-opt-out-grounding",
    severity: Note,
    summary: "Google will read the training opt-out as ending grounding in Gemini too",
    explanation: r"
Google has one token, `Google-Extended`, for both training and grounding, which is the use of a page as a
source for Gemini's answers. It has said that where a file does not name that token, it will read
`User-agent: __usage_ai-training` in its place. The opt-out then keeps the site out of Gemini's answers too.
Google Search is not affected.

Give `Google-Extended` a group of its own to choose: `Disallow: /` refuses both uses, and `Allow: /`
permits both.
",
    check,
};

const GOOGLE_TOKEN: &str = "Google-Extended";

fn check(evidence: &Evidence<'_>, findings: &mut Findings) {
    let Some(RobotsFile { file, policy }) = evidence.present_robots() else { return };
    let Some(opt_out) = policy.training_opt_out() else { return };
    let google = policy.for_agent(GOOGLE_TOKEN);
    // Where `*` closes the whole site, grounding has ended already.
    let is_decided = google.is_named() || google.stance().access == Access::Blocked;
    if is_decided || opt_out.stance().access == Access::Allowed {
        return;
    }
    let Some(agent) = opt_out.agent_lines().next() else { return };
    let message = format!(
        "`{GOOGLE_TOKEN}` is not named, so Google will read this opt-out as ending grounding in Gemini too"
    );
    findings.at_line(file, agent.line(), &message).help(format!(
        "give `{GOOGLE_TOKEN}` a group of its own; it decides both training and grounding for Google"
    ));
}
