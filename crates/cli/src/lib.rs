//! The `gatepost` command. It parses arguments and renders results, and has no logic of its own.
//!
//! It is a library only so that the Python package can carry it. No part of it is a stable interface.

#![doc(hidden)]

mod commands;
mod config;
mod diagnostics;
mod error;
mod flags;
mod output;
mod render;
mod signals;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    Answer, census, check, classify, convert, crawl, crawlers, edge, explain, fetch, filter,
    generate, init, keys, llms, logs, manuals, mcp, robots, search, serve, watch,
};
use crate::error::Error;
use crate::output::Output;

/// What does this site tell automated clients, and is that answer real?
///
/// The exit status is 0 if all is well, 1 if the answer is no, and 2 if the job could not be done.
#[derive(Parser)]
#[command(name = "gatepost", bin_name = "gatepost", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  gatepost check example.com\n  gatepost fetch example.com/docs --agent MyBot"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each request and pause on standard error; RUST_LOG filters the log by module
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Diagnostics")]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Audit a site, a build folder or a single file
    Check(check::Args),
    /// Explain a rule of `check`, or list them all
    Explain(explain::Args),
    /// Write a first gatepost.toml, which says what crawlers may do
    Init(init::Args),
    /// Make robots.txt, llms.txt and a Markdown copy of each page for a built site
    Generate(generate::Args),
    /// Print a web server's configuration for serving the files that `generate` makes
    Edge(edge::Args),
    /// Serve a folder or proxy a site, adding Markdown and JSON versions of its pages
    Serve(serve::Args),
    /// Audit sites on an interval, and alert when something changes
    Watch(watch::Args),
    /// Read access logs to show who crawled a site, who ignored its robots.txt and who sent visitors
    Logs(logs::Args),
    /// List the crawlers that gatepost knows, or fetch their addresses
    Crawlers(crawlers::Args),
    /// Test URLs against a robots.txt, show what it allows, or compare two
    #[command(
        subcommand,
        after_help = "Example:\n  gatepost robots test example.com --agent GPTBot /docs/"
    )]
    Robots(robots::Command),
    /// Parse an llms.txt, or expand its links into one document
    #[command(subcommand, after_help = "Example:\n  gatepost llms parse example.com")]
    Llms(llms::Command),
    /// Get a page as Markdown, if the site allows it
    Fetch(fetch::Args),
    /// Answer a question from a site or a crawl, with the passages that match best
    Search(search::Args),
    /// Read every page under a URL into a file, or refresh that file
    Crawl(crawl::Args),
    /// Turn a saved HTML page or a PDF into Markdown, as fetch would
    Convert(convert::Args),
    /// Serve fetch, search, llms.txt, permissions and check to an MCP client
    Mcp(mcp::Args),
    /// Make and publish the keys that sign requests
    #[command(
        subcommand,
        after_help = "Example:\n  gatepost keys new --out bot-key.json > http-message-signatures-directory"
    )]
    Keys(keys::Command),
    /// Say whether saved responses really are robots.txt or llms.txt
    Classify(classify::Args),
    /// Measure robots.txt and llms.txt across many domains
    #[command(
        subcommand,
        after_help = "Example:\n  gatepost census run top-1m.csv.zip --db run.db --contact https://example.com/census"
    )]
    Census(census::Command),
    /// Keep the rows of a corpus that the robots.txt files of a census allow
    Filter(filter::Args),
    /// Print a shell's completions
    Completions(manuals::CompletionsArgs),
    /// Write the man pages
    Man(manuals::ManArgs),
}

/// Runs a command and returns its exit status. After help or the version, it ends the process.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let answer = match run(arguments) {
        Ok(answer) => answer,
        Err(error) if error.is_closed_pipe() => Answer::Yes,
        Err(Error::Agent(gatepost_agent::Error::Refused(refusal))) => {
            output::report_refusal(&refusal);
            Answer::No
        }
        Err(error) => {
            output::report_error(&error);
            Answer::Incomplete
        }
    };
    answer as u8
}

fn run(arguments: Vec<OsString>) -> Result<Answer, Error> {
    if arguments.get(1).is_some_and(|it| it == gatepost_pdf::WORKER_ARGUMENT) {
        return Ok(gatepost_pdf::run_worker().map(|()| Answer::Yes)?);
    }
    let Cli { command, verbose } = Cli::try_parse_from(arguments).map_err(Error::from_clap)?;
    diagnostics::install(verbose);
    let mut output = Output::stdout();
    let answer = match command {
        Command::Check(args) => check::run(&args, &mut output),
        Command::Explain(args) => explain::run(&args, &mut output),
        Command::Init(args) => init::run(args, &mut output),
        Command::Generate(args) => generate::run(args, &mut output),
        Command::Edge(args) => edge::run(&args, &mut output),
        Command::Serve(args) => serve::run(args),
        Command::Watch(args) => watch::run(args, &mut output),
        Command::Logs(args) => logs::run(args, &mut output),
        Command::Crawlers(args) => crawlers::run(args, &mut output),
        Command::Robots(command) => robots::run(command, &mut output),
        Command::Llms(command) => llms::run(command, &mut output),
        Command::Fetch(args) => fetch::run(args, &mut output),
        Command::Search(args) => search::run(args, &mut output),
        Command::Crawl(args) => crawl::run(args, &mut output),
        Command::Convert(args) => convert::run(args, &mut output),
        Command::Mcp(args) => mcp::run(args),
        Command::Keys(command) => keys::run(command, &mut output),
        Command::Classify(args) => classify::run(&args, &mut output),
        Command::Census(command) => census::run(command, &mut output),
        Command::Filter(args) => filter::run(args, &mut output),
        Command::Completions(args) => manuals::complete(&args, Cli::command(), &mut output),
        Command::Man(args) => manuals::write_man(&args, Cli::command(), &mut output),
    }?;
    std::io::Write::flush(&mut output)?;
    Ok(answer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_shows_an_example_that_it_accepts() {
        let mut commands = vec![("gatepost".to_owned(), Cli::command())];
        while let Some((name, command)) = commands.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples = Vec::from_iter(help.lines().filter_map(|line| {
                line.strip_prefix("  ")?.rsplit("| ").find(|part| part.starts_with("gatepost "))
            }));
            assert!(
                examples.iter().any(|example| example.starts_with(&name)),
                "{name} has no example"
            );
            for example in examples {
                let words = shlex::split(example)
                    .unwrap()
                    .into_iter()
                    .take_while(|word| !matches!(&**word, ">" | "<" | "|"));
                let error = Cli::try_parse_from(words).err();
                // The key files of the examples do not exist.
                assert!(
                    error.as_ref().is_none_or(|error| error.to_string().contains("no such file")),
                    "{example}: {error:?}"
                );
            }
            commands.extend(
                command
                    .get_subcommands()
                    .map(|sub| (format!("{name} {}", sub.get_name()), sub.clone())),
            );
        }
    }
}
