//! `gatepost explain` prints the documentation of the audit's rules.

use std::io::Write;

use gatepost_audit::{RULES, Rule};

use super::Answer;
use crate::error::Error;
use crate::output::{BOLD, Output};
use crate::render::{self, table::Table};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gatepost explain robots-group-merge")]
pub(crate) struct Args {
    /// The rule's name, as a finding gives it
    #[arg(value_parser = Rule::named)]
    rule: Option<&'static Rule>,
    /// Print every rule's explanation as Markdown, which is how docs/rules.md is made
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

pub(crate) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    if let Some(Rule { name, severity, summary, explanation, .. }) = args.rule {
        let name = output.styled(BOLD, name);
        writeln!(output, "{name} ({severity}): {summary}\n\n{}", explanation.trim())?;
    } else if args.markdown {
        render::rules::write_markdown(output)?;
    } else {
        let mut table = Table::default();
        RULES.iter().for_each(|rule| {
            table.row([rule.name.into(), rule.severity.to_string().into(), rule.summary.into()])
        });
        table.write(output)?;
    }
    Ok(Answer::Yes)
}
