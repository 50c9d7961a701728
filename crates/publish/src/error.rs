//! Why `init`, `generate` or `edge` could not do its job.

use std::path::PathBuf;

use gatepost_evidence::Failure;
use gatepost_files::{InputError, WriteError};
use gatepost_net::SetupError;
use url::Url;

#[derive(Debug, thiserror::Error)]
pub enum PublishError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("cannot read the folder ({0}); check its permissions")]
    Walk(#[from] walkdir::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{} exists, and is left alone; --force replaces it, and `--out -` prints instead", .0.display())]
    Exists(PathBuf),
    #[error("{} has no HTML page; name the folder that your site was built into", .0.display())]
    NoPages(PathBuf),
    #[error("{} has more than the limit of {} pages; generate for each part of it", .0.display(), gatepost_text::grouped(*.1))]
    TooManyPages(PathBuf, usize),
    #[error("{} is damaged, or from a newer gatepost; upgrade, or remove it and use --force", .0.display())]
    BadManifest(PathBuf),
    #[error(
        "{0:?} cannot be written into a server's configuration; use a path of letters, digits, spaces and /._-+@"
    )]
    UnsafePath(String),
    #[error(
        "{0:?} cannot be written as a base path; use one like /docs, of letters, digits and /._-~"
    )]
    UnsafeBasePath(String),
    #[error("cannot reach {url}: {failure}")]
    Unreachable { url: Box<Url>, failure: Failure },
    #[error(
        "no sitemap of {site} leads to a page that may be listed{}; publish /sitemap.xml, or name the built folder",
        if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) }
    )]
    NoSitemap { site: Box<Url>, notes: Vec<String> },
}
