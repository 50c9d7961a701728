//! `gatepost serve`

use std::fs::File;
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use gatepost_evidence::web_address;
use gatepost_publish::{Server, ServerSettings, Source};
use gatepost_text::WriteError;
use url::Url;

use super::{Answer, data_folder, serve_metrics};
use crate::config::ConfigFlags;
use crate::error::Error;
use crate::flags::{NetworkFlags, parse_listener};
use crate::output;
use crate::signals::asked_to_stop;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("site").required(true).args(["folder", "origin"]),
    after_help = "Examples:\n  gatepost serve dist\n  gatepost serve --origin http://127.0.0.1:3000 --listen :8080 --base-url https://example.com"
)]
pub(crate) struct Args {
    /// A built site
    folder: Option<PathBuf>,
    /// Stand in front of this site instead
    #[arg(long, value_name = "URL", value_parser = web_address)]
    origin: Option<Url>,
    /// An address and port; :8080 is every address
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = parse_listener)]
    listen: SocketAddr,
    /// The site's public address [default: by each request's Host]
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base_url: Option<Url>,
    /// Answer 403 to the crawlers that the policy blocks, but for the two files
    #[arg(long)]
    enforce: bool,
    /// Where the origin's last good files are kept [default: gatepost/serve in the user's data folder]
    #[arg(long, value_name = "FOLDER")]
    state_dir: Option<PathBuf>,
    /// Add the access log to this file; - is standard output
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
    let folder = args.folder.filter(|folder| folder.is_dir()).map(Source::Folder);
    let settings = ServerSettings {
        source: args.origin.map(Source::Origin).or(folder).ok_or_else(|| {
            Error::Usage("that is no folder; name the one that your site was built into".to_owned())
        })?,
        listen: args.listen,
        base: args.base_url,
        policy: config.policy,
        registry: config.registry,
        state_dir: args.state_dir.unwrap_or_else(|| data_folder("serve")),
        log: (!args.no_log).then(|| open_log(&args.log)).transpose()?,
        network: args.network.into(),
        warn: |error| output::report_warning(error),
    };
    tokio::runtime::Runtime::new().map_err(Error::Runtime)?.block_on(async {
        let server = Server::bind(settings).await?;
        serve_metrics(args.metrics, server.metrics())?;
        output::report_progress(&format!("serving at http://{}", server.address));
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
