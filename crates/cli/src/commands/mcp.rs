//! `gatepost mcp` runs the MCP server, on standard input and output or over HTTP.

use std::net::SocketAddr;
use std::path::PathBuf;

use gatepost_agent::CrawlFile;
use gatepost_agent::mcp::{HttpSettings, Listener, serve, serve_http};
use url::Url;

use super::agent::AgentFlags;
use super::{Answer, block_on};
use crate::error::Error;
use crate::flags::parse_listener;
use crate::signals::asked_to_stop;

const ALWAYS_OBEYS: &str = "--ignore-robots-txt is not supported: gatepost exists to tell an agent what a site allows, so it always obeys robots.txt. Remove the flag; on a site of your own, allow the token of --agent in robots.txt";

#[derive(clap::Args)]
#[command(
    after_help = "An MCP client starts this command, and talks to it on standard input and output. With --listen, clients connect to it.\n\nExamples:\n  gatepost mcp --agent MyAgent --purpose ai-use\n  gatepost mcp --listen 8000"
)]
pub(crate) struct Args {
    /// Answer searches of the site that this crawl's file holds from the file, with no request; repeatable
    #[arg(long, value_name = "FILE")]
    db: Vec<PathBuf>,
    /// mcp-server-fetch has this flag, so its users get an explanation
    #[arg(long, hide = true)]
    ignore_robots_txt: bool,
    /// Serve Streamable HTTP at /mcp; a port alone is on loopback [default port: 8000]
    #[arg(long, value_name = "ADDR", value_parser = parse_listener, num_args = 0..=1, default_missing_value = "8000", help_heading = "HTTP")]
    listen: Option<SocketAddr>,
    /// The bearer token that clients must send; required on any address but loopback
    #[arg(
        long,
        value_name = "TOKEN",
        env = "GATEPOST_MCP_TOKEN",
        hide_env_values = true,
        help_heading = "HTTP"
    )]
    token: Option<String>,
    /// Also accept this name in the Host header, beside localhost and the server's address; repeatable
    #[arg(long, value_name = "NAME", requires = "listen", help_heading = "HTTP")]
    allow_host: Vec<String>,
    /// Also accept this Origin header, like https://app.example.com, beside those of localhost; repeatable
    #[arg(long, value_name = "URL", requires = "listen", help_heading = "HTTP")]
    allow_origin: Vec<Url>,
    #[command(flatten)]
    agent: AgentFlags,
}

pub(crate) fn run(args: Args) -> Result<Answer, Error> {
    if args.ignore_robots_txt {
        return Err(Error::usage(ALWAYS_OBEYS));
    }
    let crawls = args.db.iter().map(CrawlFile::open).collect::<Result<_, _>>()?;
    let (purpose, client) = (args.agent.purpose, args.agent.client(None)?);
    let Some(address) = args.listen else {
        return block_on(serve(client, purpose, crawls)).map(|()| Answer::Yes);
    };
    let settings = HttpSettings {
        address,
        token: args.token,
        hosts: args.allow_host,
        origins: args.allow_origin,
    };
    block_on(async {
        let listener = Listener::bind(settings).await?;
        tracing::info!("serving MCP at {}", listener.url());
        tokio::select! {
            () = serve_http(client, purpose, crawls, listener) => {}
            () = asked_to_stop() => {}
        }
        Ok::<_, Error>(Answer::Yes)
    })
}
