//! The errors that keep a check from being made.

use std::path::PathBuf;

use gatepost_evidence::{Failure, Verdict};
use gatepost_files::{InputError, WriteError};
use gatepost_net::SetupError;
use gatepost_text::grouped;
use url::Url;

/// Why a check could not be made. What is wrong with the site is a finding, and never an error.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("{url} is {} ({}), so there is no llms.txt to read; `gatepost check` tells more", verdict.state, verdict.reason)]
    NotPresent { url: Url, verdict: Verdict },
    #[error("cannot reach {target}: {failure}")]
    Unreachable { target: String, failure: Failure },
    #[error("the files name {} URLs, and the limit is {}; split llms.txt by directory and check each part", grouped(*found), grouped(*limit))]
    TooManyLinks { found: usize, limit: usize },
    #[error(
        "the links of {0} come to more than the limit of 32 MiB; split it by directory and check each part"
    )]
    TooLongLinks(String),
    #[error("the llms.txt files of {} come to more than the limit of 128 MiB; check each part of the folder by itself", .0.display())]
    TooManyFiles(PathBuf),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("there is no baseline {}; --update-baseline writes it", .0.display())]
    NoBaseline(PathBuf),
    #[error("{} is no baseline ({source}); name another file, or remove it and use --update-baseline", path.display())]
    BadBaseline { path: PathBuf, source: serde_json::Error },
}
