//! `gatepost edge` prints a web server's configuration.

use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;

use gatepost_publish::{EdgeOptions, EdgeServer, edge_config};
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
    /// The web server or hosting service to configure
    #[arg(ignore_case = true, value_parser = one_of::<EdgeServer>(EdgeServer::VARIANTS.iter().copied()))]
    server: EdgeServer,
    /// The folder of the built site, as the server will see it
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    root: PathBuf,
    /// The path at which the folder is published, such as /docs, or its whole URL
    #[arg(long, alias = "base-url", value_name = "PATH", default_value = "/")]
    base_path: String,
    /// The address and port for the server to listen on
    #[arg(long, value_name = "ADDR", default_value = ":80", value_parser = parse_listener)]
    listen: SocketAddr,
    /// The address of the server behind HAProxy, which serves no files itself
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = parse_listener)]
    upstream: SocketAddr,
    /// The log for requests for robots.txt, the llms.txt files and the Markdown copies; for HAProxy, a syslog socket [default: the server's usual place]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Answer 403 to crawlers that the policy blocks, except for robots.txt and llms.txt
    #[arg(long)]
    enforce: bool,
    #[command(flatten)]
    config: ConfigFlags,
}

pub(crate) fn run(args: &Args, output: &mut Output) -> Result<Answer, Error> {
    let mut config = args.config.load(Some(&args.root))?;
    config.policy.enforce |= args.enforce;
    let options = EdgeOptions {
        server: args.server,
        policy: &config.policy,
        registry: &config.registry,
        root: &args.root,
        base_path: &args.base_path,
        listen: args.listen,
        upstream: args.upstream,
        log: args.log.as_deref(),
    };
    write!(output, "{}", edge_config(&options)?)?;
    Ok(Answer::Yes)
}
