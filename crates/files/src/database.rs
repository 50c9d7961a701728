//! The names by which SQLite opens a user's database, and the lock of its one writer.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use url::Url;

/// Prefixes `./`, since SQLite gives names such as `:memory:` and `file:…` a special meaning.
pub fn literal_path(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// Returns the URI that opens a finished database in a folder where no WAL file can be created.
pub fn immutable_name(path: &Path) -> Option<PathBuf> {
    let url = Url::from_file_path(path.canonicalize().ok()?).ok()?;
    (!sibling_path(path, "-wal").exists()).then(|| format!("{url}?immutable=1").into())
}

/// Returns the path of a companion file. Symbolic links are resolved, so all processes agree on it.
pub fn sibling_path(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.canonicalize().unwrap_or_else(|_| database.to_owned()).into_os_string();
    path.push(suffix);
    path.into()
}

/// Lets only one process write to a database. SQLite's own locks last only for a transaction.
///
/// It locks a file beside the database, which the system releases however the process ends. A lock
/// on the database itself would clash with SQLite's locks on macOS and Windows.
pub struct WriterLock {
    path: PathBuf,
    _file: File,
}

impl WriterLock {
    pub fn take(database: &Path) -> Result<Self, TryLockError> {
        let path = sibling_path(database, "-lock");
        let file = File::create(&path).map_err(TryLockError::Error)?;
        file.try_lock()?;
        // The file is gone if the last holder removed it between our opening and locking it.
        if path.exists() { Ok(Self { path, _file: file }) } else { Err(TryLockError::WouldBlock) }
    }
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
