//! `gatepost mcp` runs the MCP server on standard input and output.

use super::agent::AgentFlags;
use super::{Answer, block_on};
use crate::error::Error;

#[derive(clap::Args)]
#[command(
    after_help = "An MCP client starts this command, and talks to it on standard input and output.\n\nExample:\n  gatepost mcp --agent MyAgent --purpose ai-use"
)]
pub(crate) struct Args {
    #[command(flatten)]
    agent: AgentFlags,
}

pub(crate) fn run(Args { agent }: Args) -> Result<Answer, Error> {
    let purpose = agent.purpose;
    block_on(gatepost_agent::mcp::serve(agent.client()?, purpose)).map(|()| Answer::Yes)
}
