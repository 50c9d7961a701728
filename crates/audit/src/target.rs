//! Parses the target that the user typed: a site, a folder or a file.

use std::path::{Path, PathBuf};

use gatepost_evidence::{AddressError, FileKind, web_address};
use gatepost_files::Input;
use url::Url;

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Target {
    Site(Url),
    Folder(PathBuf),
    /// If the kind is not given, it is guessed from the file's name and content.
    File(Input, Option<FileKind>),
}

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum TargetError {
    #[error(
        "{0}: no such file or folder, and not a domain either; give a path, a domain like example.com, or a URL"
    )]
    Unknown(String),
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("{0} is neither a URL nor a path; a path starts with /")]
    NotUrlOrPath(String),
}

impl Target {
    /// A live site's origin, such as `https://example.com`.
    pub fn origin(&self) -> Option<String> {
        if let Self::Site(url) = self { Some(url.origin().ascii_serialization()) } else { None }
    }

    /// A path that exists wins over a domain of the same name.
    pub fn parse(text: &str) -> Result<Self, TargetError> {
        match Path::new(text) {
            _ if text == "-" => Ok(Self::File(Input::Stdin, None)),
            path if path.exists() => Ok(Self::on_disk(path)),
            _ => web_address(text).map(Self::Site).map_err(|error| match error {
                AddressError::NotOne(text) => TargetError::Unknown(text),
                error => error.into(),
            }),
        }
    }

    pub fn on_disk(path: &Path) -> Self {
        if path.is_dir() {
            Self::Folder(path.to_owned())
        } else {
            Self::File(Input::File(path.to_owned()), None)
        }
    }
}

/// Refuses text that is neither a URL nor a path, which a matcher would silently take for `/`.
pub fn check_url_or_path(text: &str) -> Result<(), TargetError> {
    match Url::parse(text) {
        _ if text.is_empty() || text.starts_with('/') => Ok(()),
        Ok(url) if url.has_host() => Ok(()),
        _ => web_address(text).map(drop).map_err(|error| match error {
            AddressError::Invalid(..) => error.into(),
            _ => TargetError::NotUrlOrPath(text.to_owned()),
        }),
    }
}
