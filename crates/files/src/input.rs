//! Reads a file that the user names, within a limit.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The most that is read of one file. The largest llms-full.txt known has 40 MB.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

/// A file, or standard input.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Input {
    File(PathBuf),
    Stdin,
}

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("{0}: no such file; check the path")]
    NotFound(Input),
    #[error("{0} is a folder; name a file in it")]
    IsFolder(Input),
    #[error("{input} is larger than the limit of {} MiB; check that it is the right file", limit >> 20)]
    TooLarge { input: Input, limit: usize },
    #[error("cannot read {input}: {source}")]
    Unreadable { input: Input, source: io::Error },
}

impl Input {
    /// The file at `path`, or standard input if that is `-`.
    pub fn named(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        if path == Path::new("-") { Self::Stdin } else { Self::File(path.to_owned()) }
    }

    /// Reads all the bytes, and fails if there are more than `limit`.
    pub fn read(&self, limit: usize) -> Result<Vec<u8>, InputError> {
        let too_large = || InputError::TooLarge { input: self.clone(), limit };
        if matches!(self, Self::File(path) if path.metadata().is_ok_and(|it| it.is_file() && it.len() > limit as u64))
        {
            return Err(too_large());
        }
        Some(self.read_start(limit + 1)?).filter(|bytes| bytes.len() <= limit).ok_or_else(too_large)
    }

    /// Reads the first `limit` bytes.
    pub fn read_start(&self, limit: usize) -> Result<Vec<u8>, InputError> {
        let mut bytes = Vec::new();
        let read = match self.open()? {
            None => io::stdin().lock().take(limit as u64).read_to_end(&mut bytes),
            Some(file) => file.take(limit as u64).read_to_end(&mut bytes),
        };
        read.map(|_| bytes).map_err(|source| InputError::Unreadable { input: self.clone(), source })
    }

    /// Opens the file, or returns `None` for standard input.
    pub fn open(&self) -> Result<Option<File>, InputError> {
        let Self::File(path) = self else { return Ok(None) };
        match File::open(path) {
            _ if path.is_dir() => Err(InputError::IsFolder(self.clone())),
            Ok(file) => Ok(Some(file)),
            Err(source) if source.kind() == io::ErrorKind::NotFound => {
                Err(InputError::NotFound(self.clone()))
            }
            Err(source) => Err(InputError::Unreadable { input: self.clone(), source }),
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("-"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_failure_has_its_own_error() {
        let folder = tempfile::tempdir().unwrap();
        let file = Input::named(folder.path().join("a"));
        assert!(matches!(file.read(3), Err(InputError::NotFound(_))));
        std::fs::write(folder.path().join("a"), "abc").unwrap();
        assert_eq!(file.read(3).unwrap(), b"abc");
        assert!(matches!(file.read(2), Err(InputError::TooLarge { .. })));
        assert!(matches!(Input::named(folder.path()).read(3), Err(InputError::IsFolder(_))));
    }
}
