//! `gatepost mcp` runs the MCP server on standard input and output.

use std::path::PathBuf;

use gatepost_agent::CrawlFile;

use super::agent::AgentFlags;
use super::{Answer, block_on};
use crate::error::Error;

#[derive(clap::Args)]
#[command(
    after_help = "An MCP client starts this command, and talks to it on standard input and output.\n\nExample:\n  gatepost mcp --agent MyAgent --purpose ai-use"
)]
pub(crate) struct Args {
    /// Answer searches of the site that this crawl's file holds from the file, with no request; repeatable
    #[arg(long, value_name = "FILE")]
    db: Vec<PathBuf>,
    #[command(flatten)]
    agent: AgentFlags,
}

pub(crate) fn run(Args { db, agent }: Args) -> Result<Answer, Error> {
    let (purpose, crawls) =
        (agent.purpose, db.iter().map(CrawlFile::open).collect::<Result<_, _>>()?);
    block_on(gatepost_agent::mcp::serve(agent.client(None)?, purpose, crawls)).map(|()| Answer::Yes)
}
