//! Lets only one process write to a census. SQLite's own locks last only for a transaction.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::paths::sibling_path;
use crate::error::{StoreProblem, StoreResult};

/// A lock on a file beside the census, which the system releases however the process ends. A lock
/// on the census file itself would clash with SQLite's locks on macOS and Windows.
pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub(super) fn take(census: &Path) -> StoreResult<Self> {
        let path = sibling_path(census, "-lock");
        let file = File::create(&path).map_err(|error| StoreProblem::from(error).at(census))?;
        match file.try_lock() {
            // The file is gone if the last holder removed it between our opening and locking it.
            Ok(()) if path.exists() => Ok(Self { path, _file: file }),
            Ok(()) | Err(TryLockError::WouldBlock) => Err(StoreProblem::InUse.at(census)),
            Err(TryLockError::Error(error)) => Err(StoreProblem::from(error).at(census)),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
