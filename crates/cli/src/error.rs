//! Why a command could not do its job. Each is shown as one line.

use std::io;

use clap::error::ErrorKind;
use gatepost_audit::{CheckError, TargetError};
use gatepost_census::{CensusError, StoreError};
use gatepost_files::{InputError, SettingsError, WriteError};
use gatepost_filter::FilterError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Check(Box<CheckError>),
    #[error("{}", .0.with_flag())]
    Agent(#[from] gatepost_agent::Error),
    #[error(transparent)]
    Key(#[from] gatepost_net::KeyError),
    #[error(transparent)]
    Publish(#[from] gatepost_publish::PublishError),
    #[error(transparent)]
    Serve(#[from] gatepost_serve::ServeError),
    #[error(transparent)]
    Census(#[from] CensusError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Filter(#[from] FilterError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Watch(#[from] gatepost_watch::WatchError),
    #[error(transparent)]
    Logs(#[from] gatepost_logs::LogsError),
    #[error(transparent)]
    Metrics(#[from] gatepost_metrics::ListenError),
    #[error("cannot start the network runtime: {0}")]
    Runtime(io::Error),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl From<CheckError> for Error {
    fn from(error: CheckError) -> Self {
        Self::Check(Box::new(error))
    }
}

impl Error {
    pub(crate) fn usage(message: &str) -> Self {
        Self::Usage(message.to_owned())
    }

    /// Puts clap's message on one line. Help and version are printed in full, and end the process.
    pub(crate) fn from_clap(error: clap::Error) -> Self {
        if !error.use_stderr()
            || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
        {
            error.exit();
        }
        let rendered = error.to_string();
        let is_message = |it: &&str| !it.starts_with("Usage:") && !it.starts_with("For more");
        let paragraphs =
            rendered.trim_start_matches("error: ").split("\n\n").take_while(is_message);
        let on_one_line =
            |paragraph: &str| paragraph.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        Self::Usage(paragraphs.map(on_one_line).collect::<Vec<_>>().join("; "))
    }

    pub(crate) fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) | Self::Filter(FilterError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}
