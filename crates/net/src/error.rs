//! The errors in setting up a client. A failed request is a `Failure` in its exchange instead.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("root certificates: {0}")]
    Cacert(#[from] gatepost_files::InputError),
    #[error("{} holds no certificate to trust; give a PEM file with a BEGIN CERTIFICATE block", .0.display())]
    NoCertificate(PathBuf),
    #[error(
        "cannot hand the root certificates to the other client ({0}); set TMPDIR to a folder that may be written"
    )]
    Bundle(std::io::Error),
    #[error("{} {problem}; install curl, or name a compatible program with --client", path.display())]
    Program { path: PathBuf, problem: String },
}

/// Holds a description of a valid value.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("expected {0}")]
pub struct InvalidSetting(pub &'static str);
