//! The names by which SQLite opens a census, and the paths of the files next to it.

use std::path::{Path, PathBuf};

use url::Url;

/// SQLite gives names such as `:memory:` and `file:…` a meaning of their own.
pub(super) fn literal_path(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// The name by which a finished census is read where no file can be made beside it.
pub(super) fn immutable_name(path: &Path) -> Option<PathBuf> {
    let url = Url::from_file_path(path.canonicalize().ok()?).ok()?;
    (!sibling_path(path, "-wal").exists()).then(|| format!("{url}?immutable=1").into())
}

/// A file that goes with the census, wherever a link to that leads.
pub(super) fn sibling_path(census: &Path, suffix: &str) -> PathBuf {
    let mut path = census.canonicalize().unwrap_or_else(|_| census.to_owned()).into_os_string();
    path.push(suffix);
    path.into()
}
