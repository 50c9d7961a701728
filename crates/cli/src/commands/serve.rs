//! `gatepost serve` serves a folder, or proxies an origin server.

use std::fs::File;
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use gatepost_evidence::web_address;
use gatepost_files::WriteError;
use gatepost_serve::{Server, ServerSettings, SiteLocation};
use url::Url;

use super::{Answer, data_folder, serve_metrics};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{NetworkFlags, parse_listener};
use crate::signals::asked_to_stop;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("site").required(true).args(["folder", "origin"]),
    after_help = "Examples:\n  gatepost serve dist\n  gatepost serve --origin http://127.0.0.1:3000 --listen :8080 --base-url https://example.com"
)]
pub(crate) struct Args {
    /// The folder of a built site
    folder: Option<PathBuf>,
    /// Act as a reverse proxy for this origin server, instead of serving a folder
    #[arg(long, value_name = "URL", value_parser = web_address)]
    origin: Option<Url>,
    /// The address and port to listen on; :8080 means every address
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = parse_listener)]
    listen: SocketAddr,
    /// The site's public URL [default: taken from each request's Host header]
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base_url: Option<Url>,
    /// Answer 403 to crawlers that the policy blocks, except for robots.txt and llms.txt
    #[arg(long)]
    enforce: bool,
    /// The folder for copies of the origin's robots.txt and llms.txt, which are served during an outage [default: gatepost/serve in the user's data folder]
    #[arg(long, value_name = "FOLDER")]
    state_dir: Option<PathBuf>,
    /// Append the access log to this file; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    log: PathBuf,
    /// Write no access log
    #[arg(long, conflicts_with = "log")]
    no_log: bool,
    /// Serve Prometheus metrics and /healthz on this address
    #[arg(long, value_name = "ADDR", value_parser = parse_listener)]
    metrics: Option<SocketAddr>,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

pub(crate) fn run(args: Args) -> Result<Answer, Error> {
    let mut config = args.config.load(args.folder.as_deref())?;
    config.policy.enforce |= args.enforce;
    config.files.push(args.log.clone());
    let folder = || SiteLocation::Folder(args.folder.unwrap_or_default());
    let settings = ServerSettings {
        site: args.origin.map_or_else(folder, SiteLocation::Origin),
        listen: args.listen,
        base: args.base_url,
        policy: config.policy,
        registry: config.registry,
        state_dir: args.state_dir.unwrap_or_else(|| data_folder("serve")),
        access_log: (!args.no_log).then(|| open_log(&args.log)).transpose()?,
        private_files: config.files,
        network: args.network.into(),
    };
    tokio::runtime::Runtime::new().map_err(Error::Runtime)?.block_on(async {
        let server = Server::bind(settings).await?;
        serve_metrics(args.metrics, server.metrics())?;
        server.run(asked_to_stop()).await;
        Ok(Answer::Yes)
    })
}

fn open_log(path: &Path) -> Result<Box<dyn Write + Send>, WriteError> {
    if path == Path::new("-") {
        return Ok(Box::new(std::io::stdout()));
    }
    let file = File::options().create(true).append(true).open(path);
    Ok(Box::new(file.map_err(WriteError::at(path))?))
}
