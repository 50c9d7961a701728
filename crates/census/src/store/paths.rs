//! The names by which SQLite opens a census, and the paths of the files next to it.

use std::path::{Path, PathBuf};

use url::Url;

/// Prefixes `./`, since SQLite gives names such as `:memory:` and `file:…` a special meaning.
pub(super) fn literal_path(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// Returns the URI that opens a finished census in a folder where no WAL file can be created.
pub(super) fn immutable_name(path: &Path) -> Option<PathBuf> {
    let url = Url::from_file_path(path.canonicalize().ok()?).ok()?;
    (!sibling_path(path, "-wal").exists()).then(|| format!("{url}?immutable=1").into())
}

/// Returns the path of a companion file. Symbolic links are resolved, so all processes agree on it.
pub(super) fn sibling_path(census: &Path, suffix: &str) -> PathBuf {
    let mut path = census.canonicalize().unwrap_or_else(|_| census.to_owned()).into_os_string();
    path.push(suffix);
    path.into()
}
