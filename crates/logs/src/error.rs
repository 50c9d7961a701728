//! The errors that prevent a report.

use std::path::PathBuf;

use gatepost_files::{InputError, WriteError};
use gatepost_net::SetupError;

#[derive(Debug, thiserror::Error)]
pub enum LogsError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Write(#[from] WriteError),
    /// No file held a request. The text is the first file's problem.
    #[error("{0}")]
    NothingRead(String),
    #[error(
        "--robots {0} is unreachable, so every request would be a violation; try again, or name a saved copy"
    )]
    PolicyUnreachable(String),
    #[error("--ranges {} has no file of ranges; `gatepost crawlers update --ranges FOLDER` fills it", .0.display())]
    NoRanges(PathBuf),
    #[error("{} {problem}; `gatepost crawlers update` fetches it again", path.display())]
    BadRanges { path: PathBuf, problem: &'static str },
}
