//! The errors that stop a watch, or one of its rounds.

use gatepost_audit::CheckError;
use gatepost_evidence::FileKind;
use gatepost_files::{Input, InputError, WriteError};
use gatepost_net::SetupError;
use url::Url;

#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    #[error(transparent)]
    Check(Box<CheckError>),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(
        "another gatepost watches {0} with the same --state-dir; stop it, or name another folder"
    )]
    Busy(Box<Url>),
    #[error("{0} is damaged; remove it, and the next round starts afresh")]
    Damaged(Input),
    #[error("{0} is from a newer gatepost; upgrade")]
    Newer(Input),
    #[error("--expect names two files that are each a {0}; name at most one of each kind")]
    TwoExpected(FileKind),
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
}

impl From<CheckError> for WatchError {
    fn from(error: CheckError) -> Self {
        Self::Check(Box::new(error))
    }
}
