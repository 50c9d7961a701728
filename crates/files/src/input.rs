//! Reads a file that the user names, within a limit.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek};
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

    /// Opens the input so that it can be read more than once. A pipe is copied to a temporary file,
    /// and is refused if it gives more than `limit` bytes.
    pub fn open_seekable(&self, limit: u64) -> Result<File, InputError> {
        let pipe: Box<dyn Read> = match self.open()? {
            Some(file) if file.metadata().is_ok_and(|metadata| metadata.is_file()) => {
                return Ok(file);
            }
            Some(pipe) => Box::new(pipe),
            None => Box::new(io::stdin().lock()),
        };
        self.spool(pipe, limit)
    }

    /// Copies what `pipe` gives of this input to a temporary file.
    pub fn spool(&self, pipe: impl Read, limit: u64) -> Result<File, InputError> {
        let unreadable = |source| InputError::Unreadable { input: self.clone(), source };
        let mut file = tempfile::tempfile().map_err(unreadable)?;
        if io::copy(&mut pipe.take(limit + 1), &mut file).map_err(unreadable)? > limit {
            return Err(InputError::TooLarge { input: self.clone(), limit: limit as usize });
        }
        file.rewind().map(|()| file).map_err(unreadable)
    }

    /// The name without its folder, for a record that may be passed on to others.
    pub fn file_name(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or_default().display().to_string(),
            Self::Stdin => "-".to_owned(),
        }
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
