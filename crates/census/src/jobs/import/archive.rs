//! Finds and opens the archives that the user names.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::{Path, PathBuf};

use gatepost_files::{Input, InputError};
use gatepost_warc::Reader;
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use super::capture::MAX_BLOCK_BYTES;
use crate::error::ArchiveError;

/// An archive that comes through a pipe is copied to a temporary file, up to this size.
const MAX_PIPED_BYTES: u64 = 32 << 30;

pub(super) struct Archive {
    pub input: Input,
    pub size: u64,
    /// The copy of a pipe. Other files are opened when their turn comes, since there may be very many.
    copy: Option<File>,
}

impl Archive {
    /// Checks each file, so that a mistake shows before hours of work. A folder stands for the archives in it.
    pub(super) fn all(paths: &[PathBuf]) -> Result<Vec<Self>, ArchiveError> {
        let mut archives = Vec::new();
        for path in paths {
            for path in if path.is_dir() { archives_in(path)? } else { vec![path.clone()] } {
                let archive = Self::new(Input::named(&path), path.is_file())?;
                archive.reader()?;
                archives.push(archive);
            }
        }
        Ok(archives)
    }

    fn new(input: Input, can_reopen: bool) -> Result<Self, ArchiveError> {
        let file = input.open_seekable(MAX_PIPED_BYTES)?;
        match file.metadata() {
            Ok(metadata) => {
                Ok(Self { input, size: metadata.len(), copy: (!can_reopen).then_some(file) })
            }
            Err(source) => Err(InputError::Unreadable { input, source }.into()),
        }
    }

    /// A hash of the whole file, by which it is known when an import resumes. A second download of a
    /// damaged archive may differ from the first anywhere.
    pub(super) fn fingerprint(&self) -> Result<String, ArchiveError> {
        let mut hasher = Xxh3::new();
        let mut file = BufReader::with_capacity(256 << 10, self.open()?);
        io::copy(&mut file, &mut hasher).map_err(|error| self.error(error))?;
        Ok(format!("{:032x}", hasher.digest128()))
    }

    pub(super) fn reader(&self) -> Result<Reader, ArchiveError> {
        Reader::new(self.open()?, MAX_BLOCK_BYTES).map_err(|error| self.error(error))
    }

    fn open(&self) -> Result<File, ArchiveError> {
        let file = match &self.copy {
            Some(copy) => copy.try_clone().and_then(|mut file| file.rewind().map(|()| file)),
            None => Ok(self.input.open_seekable(MAX_PIPED_BYTES)?),
        };
        file.map_err(|error| self.error(error))
    }

    pub(super) fn error(&self, source: impl Into<gatepost_warc::ReadError>) -> ArchiveError {
        ArchiveError::Unreadable { input: self.input.clone(), source: source.into() }
    }
}

fn archives_in(folder: &Path) -> Result<Vec<PathBuf>, ArchiveError> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let unreadable = |error: walkdir::Error| InputError::Unreadable {
            input: Input::named(folder),
            source: error.into(),
        };
        let path = entry.map_err(unreadable)?.into_path();
        let name = path.to_string_lossy().to_lowercase();
        paths.extend(
            (name.trim_end_matches(".gz").ends_with(".warc") && path.is_file()).then_some(path),
        );
    }
    if paths.is_empty() { Err(ArchiveError::EmptyFolder(folder.to_owned())) } else { Ok(paths) }
}
