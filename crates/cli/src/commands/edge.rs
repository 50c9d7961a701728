//! `gatepost edge`

use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;

use gatepost_publish::{Edge, EdgeServer};
use strum::VariantNames;

use super::Answer;
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{one_of, parse_listener};
use crate::output::Output;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatepost edge nginx --root /srv/site --enforce > /etc/nginx/conf.d/site.conf\n  gatepost edge netlify --root dist > dist/_headers"
)]
pub(crate) struct Args {
    #[arg(ignore_case = true, value_parser = one_of::<EdgeServer>(EdgeServer::VARIANTS.iter().copied()))]
    server: EdgeServer,
    /// The built site, where the server will find it
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    root: PathBuf,
    #[arg(long, value_name = "ADDR", default_value = ":80", value_parser = parse_listener)]
    listen: SocketAddr,
    /// For HAProxy, the server that has the files
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = parse_listener)]
    upstream: SocketAddr,
    /// Where requests for the two files are logged; for HAProxy, a syslog socket [default: the server's usual place]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Answer 403 to the crawlers that the policy blocks, but for the two files
    #[arg(long)]
    enforce: bool,
    #[command(flatten)]
    config: ConfigFlags,
}

pub(crate) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let mut config = args.config.load(Some(&args.root))?;
    config.policy.enforce |= args.enforce;
    let edge = Edge {
        server: args.server,
        policy: &config.policy,
        registry: &config.registry,
        root: &args.root,
        listen: args.listen,
        upstream: args.upstream,
        log: args.log.as_deref(),
    };
    write!(output, "{}", edge.config()?)?;
    Ok(Answer::Yes)
}
