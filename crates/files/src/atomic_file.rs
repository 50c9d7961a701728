//! Writes a file under a temporary name, and renames it once it is whole.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("{} is a database, or part of one, and is left alone; name another file", .0.display())]
    Database(PathBuf),
    #[error("{} is a link, a folder or a device, and is left alone; name a regular file", .0.display())]
    NoFile(PathBuf),
    #[error("cannot write {} ({source}); check that its folder exists, may be written and has room", path.display())]
    Io { path: PathBuf, source: io::Error },
}

impl WriteError {
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Io { path: path.to_owned(), source }
    }
}

/// A file that is being written. If it is dropped without a commit, any earlier file of its name stays as it was.
pub struct AtomicFile {
    file: NamedTempFile,
    destination: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self, WriteError> {
        check_replaceable(path)?;
        // It is made in the same folder so that it can be renamed, and with a new file's usual permissions.
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let file = Builder::new()
            .prefix(".gatepost-")
            .suffix(".part")
            .make_in(folder, |file| File::create_new(file));
        Ok(Self { file: file.map_err(WriteError::at(path))?, destination: path.to_owned() })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Creates the file and any missing folders, and writes `bytes` to it.
    pub fn with_contents(path: &Path, bytes: impl AsRef<[u8]>) -> Result<Self, WriteError> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(WriteError::at(path))?;
        let mut file = Self::create(path)?;
        file.write_all(bytes.as_ref()).map_err(WriteError::at(path))?;
        Ok(file)
    }

    /// Like [`Self::with_contents`], for an edit of a file that exists. It keeps that file's permissions.
    pub fn replacing(path: &Path, bytes: impl AsRef<[u8]>) -> Result<Self, WriteError> {
        let permissions = path.metadata().map_err(WriteError::at(path))?.permissions();
        let file = Self::with_contents(path, bytes)?;
        file.file.as_file().set_permissions(permissions).map_err(WriteError::at(path))?;
        Ok(file)
    }

    pub fn commit(self) -> Result<(), WriteError> {
        self.file.as_file().sync_all().map_err(WriteError::at(&self.destination))?;
        self.commit_unsynced()
    }

    /// Commits without waiting for the disk. That is much quicker, for a file that can be made again.
    pub fn commit_unsynced(self) -> Result<(), WriteError> {
        let renamed = self.file.persist(&self.destination);
        renamed.map(drop).map_err(|error| WriteError::at(&self.destination)(error.error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_file_mut().flush()
    }
}

/// Refuses to replace anything but a regular file, and any database, so that a mistyped path cannot destroy a census.
fn check_replaceable(path: &Path) -> Result<(), WriteError> {
    const SQLITE: &[u8] = b"SQLite format 3";
    // A rename would replace a link itself, such as /dev/stdout, and not what it leads to.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(WriteError::NoFile(path.to_owned()));
    }
    let mut start = [0; SQLITE.len()];
    let is_database = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == SQLITE;
    let is_log = ["-wal", "-shm"].iter().any(|end| path.to_string_lossy().ends_with(end));
    if is_database || is_log { Err(WriteError::Database(path.to_owned())) } else { Ok(()) }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("file"), "kept").unwrap();
        for target in ["file", "nothing"] {
            let link = folder.path().join(format!("to-{target}"));
            std::os::unix::fs::symlink(target, &link).unwrap();
            assert!(matches!(AtomicFile::create(&link), Err(WriteError::NoFile(_))), "{target}");
        }
    }
}
