//! The flags of the commands that read the web as an agent.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use etcetera::BaseStrategy;
use gatepost_agent::{Client, ClientBuilder, Use};
use gatepost_files::Input;

use crate::error::Error;
use crate::flags::NetworkFlags;

#[derive(clap::Args)]
#[command(next_help_heading = "Politeness")]
pub(crate) struct AgentFlags {
    /// Obey robots.txt under this crawler name, such as MyBot, and start the User-Agent with it [default: gatepost]
    #[arg(long, value_name = "TOKEN")]
    agent: Option<String>,
    /// Refuse a page if the site disallows this use of it
    #[arg(long, value_name = "USE", ignore_case = true, value_parser = parse_use())]
    pub purpose: Option<Use>,
    /// The longest wait to accept for a Crawl-delay or Retry-After [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(..=86_400), allow_negative_numbers = true)]
    max_wait: Option<u64>,
    /// The folder that caches robots.txt, llms.txt and the time of each site's last request [default: gatepost in the user's cache folder]
    #[arg(long, value_name = "FOLDER", env = "GATEPOST_CACHE_DIR", hide_env_values = true)]
    cache_dir: Option<PathBuf>,
    /// Neither read nor write the cache folder
    #[arg(long)]
    no_cache: bool,
    /// Send this header, like 'Authorization: Bearer TOKEN', to the named site alone; @FILE reads one a line; repeatable
    #[arg(long, short = 'H', value_name = "HEADER")]
    header: Vec<String>,
    /// The site that gets --header [default: the scheme, host and port of the command's URL]
    #[arg(long, value_name = "URL", requires = "header")]
    header_origin: Option<String>,
    #[command(flatten)]
    network: NetworkFlags,
}

impl AgentFlags {
    /// `url` is the command's own, if it has one.
    pub(crate) fn client(self, url: Option<&str>) -> Result<Client, Error> {
        let mut builder = ClientBuilder::on(self.network.into());
        for argument in &self.header {
            let unnamed = || {
                Error::usage(
                    "--header needs --header-origin here, to name the one site that gets it",
                )
            };
            let origin = self.header_origin.as_deref().or(url).ok_or_else(unnamed)?;
            builder = header_lines(argument)?
                .iter()
                .fold(builder, |builder, line| builder.header(origin, line));
        }
        let users_own =
            || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("gatepost"));
        if let Some(folder) = self.cache_dir.or_else(users_own).filter(|_| !self.no_cache) {
            builder = builder.cache_dir(folder);
        }
        if let Some(token) = self.agent {
            builder = builder.agent(&token);
        }
        if let Some(seconds) = self.max_wait {
            builder = builder.max_wait(Duration::from_secs(seconds));
        }
        Ok(builder.build()?)
    }
}

/// A file keeps a secret out of the list of processes, and out of the shell's history.
fn header_lines(argument: &str) -> Result<Vec<String>, Error> {
    const MAX_FILE_BYTES: usize = 1 << 20;
    let Some(path) = argument.strip_prefix('@') else { return Ok(vec![argument.to_owned()]) };
    let text = gatepost_text::decode(&Input::named(path).read(MAX_FILE_BYTES)?, None).text;
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines = Some(Vec::from_iter(lines.map(str::to_owned))).filter(|lines| !lines.is_empty());
    lines.ok_or_else(|| {
        Error::Usage(format!(
            "{path} holds no header; write one a line, like `Authorization: Bearer TOKEN`"
        ))
    })
}

pub(super) fn parse_use() -> impl TypedValueParser<Value = Use> {
    let named = |label: &str| Use::ALL.iter().find(|it| it.label().eq_ignore_ascii_case(label));
    PossibleValuesParser::new(Use::ALL.iter().map(|kind| kind.label()))
        .try_map(move |label| named(&label).copied().ok_or("no such use"))
}
