//! The `gatepost` command: arguments in, rendering out, and no logic of its own.

mod commands;
mod config;
mod error;
mod flags;
mod output;
mod render;
mod signals;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::commands::{
    Answer, census, check, classify, crawlers, edge, explain, fetch, generate, init, keys, llms,
    logs, mcp, robots, serve, watch,
};
use crate::error::Error;
use crate::output::Output;

/// glibc's allocator would take an eighth of a census's CPU time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What does this site tell automated clients, and is that answer real?
///
/// Exit status: 0 fine, 1 the answer is no, 2 the job could not be done.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Audit a site, a build folder or a single file
    Check(check::Args),
    /// Explain a rule of `check`, or list them all
    Explain(explain::Args),
    /// Write a first gatepost.toml, which says what crawlers may do
    Init(init::Args),
    /// Make robots.txt, llms.txt and Markdown twins for a built site
    Generate(generate::Args),
    /// Print a server's configuration for those files
    Edge(edge::Args),
    /// Serve a folder or stand in front of a site, with twins, SOM and signatures
    Serve(serve::Args),
    /// Audit sites on an interval, and alert when something changes
    Watch(watch::Args),
    /// Say who read a site, who ignored its robots.txt and who sent readers, by its access logs
    Logs(logs::Args),
    /// List the crawlers that gatepost knows, or fetch their addresses
    Crawlers(crawlers::Args),
    /// Read a robots.txt
    #[command(subcommand)]
    Robots(robots::Command),
    /// Read an llms.txt
    #[command(subcommand)]
    Llms(llms::Command),
    /// Get a page as Markdown, if the site allows it
    Fetch(fetch::Args),
    /// Serve fetch, llms.txt, permissions and check to an MCP client
    Mcp(mcp::Args),
    /// Make and publish the keys that sign requests
    #[command(subcommand)]
    Keys(keys::Command),
    /// Say whether saved responses really are robots.txt or llms.txt
    Classify(classify::Args),
    /// Measure many domains
    #[command(subcommand)]
    Census(census::Command),
}

fn main() -> ExitCode {
    match run() {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Ok(Answer::Incomplete) => ExitCode::from(2),
        Err(error) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Err(Error::Agent(gatepost_agent::Error::Refused(refusal))) => {
            output::report_refusal(&refusal);
            ExitCode::from(1)
        }
        Err(error) => {
            output::report_error(&error);
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<Answer, Error> {
    let command = Cli::try_parse().map_err(Error::from_clap)?.command;
    let mut output = Output::stdout();
    let answer = match command {
        Command::Check(args) => check::run(args, &mut output),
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
        Command::Mcp(args) => mcp::run(args),
        Command::Keys(command) => keys::run(command, &mut output),
        Command::Classify(args) => classify::run(&args, &mut output),
        Command::Census(command) => census::run(command, &mut output),
    }?;
    std::io::Write::flush(&mut output)?;
    Ok(answer)
}
