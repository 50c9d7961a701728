//! Opens a list's file, hashes it, and decompresses zip or gzip.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use flate2::read::MultiGzDecoder;
use gatepost_files::{Input, InputError};
use gatepost_text::join_some;
use sha2::{Digest, Sha256};
use zip::ZipArchive;

use crate::error::ListError;

const BUFFER_BYTES: usize = 64 << 10;
const MAX_BYTES: u64 = 32 << 30;

const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (b"\xD0\xCF\x11\xE0", "a spreadsheet"),
    (b"SQLite format 3", "a database"),
    (b"PAR1", "a Parquet file"),
    (b"\xFD7zXZ", "compressed with xz"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd"),
    (b"BZh91AY", "compressed with bzip2"),
    (b"{\\rtf", "rich text"),
];

pub struct ListFile {
    pub input: Input,
    file: File,
}

impl ListFile {
    /// A pipe is copied to a temporary file, since a list is read twice and a zip needs seeking.
    pub fn open(input: &Input) -> Result<Self, ListError> {
        let file = input.open_seekable(MAX_BYTES)?;
        if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
            return Err(
                InputError::TooLarge { input: input.clone(), limit: MAX_BYTES as usize }.into()
            );
        }
        Ok(Self { input: input.clone(), file })
    }

    pub(crate) fn sha256(&mut self) -> Result<String, ListError> {
        let hash = self.file.rewind().and_then(|()| sha256_of(&self.file));
        hash.map_err(|error| self.damaged(error))
    }

    pub(super) fn with_text<T>(
        &mut self,
        read: impl FnOnce(&mut dyn BufRead) -> T,
    ) -> Result<T, ListError> {
        let mut start = Vec::new();
        let mut file = &self.file;
        let peek = file.rewind().and_then(|()| file.take(16).read_to_end(&mut start));
        peek.and_then(|_| file.rewind()).map_err(|error| self.damaged(error))?;
        if let Some((_, what)) = OTHER_FORMATS.iter().find(|(mark, _)| start.starts_with(mark)) {
            return Err(ListError::WrongFormat { input: self.input.clone(), what });
        }
        let read = |text: &mut dyn Read| read(&mut BufReader::with_capacity(BUFFER_BYTES, text));
        Ok(match start[..] {
            [0x1F, 0x8B, ..] => read(&mut MultiGzDecoder::new(file)),
            [b'P', b'K', 3 | 5, ..] => {
                let mut archive = ZipArchive::new(file).map_err(|error| self.damaged(error))?;
                let name =
                    self.list_among(archive.file_names().flatten().map(String::from).collect())?;
                read(&mut archive.by_name(&name).map_err(|error| self.damaged(error))?)
            }
            _ => read(&mut file),
        })
    }

    fn list_among(&self, mut names: Vec<String>) -> Result<String, ListError> {
        let input = self.input.clone();
        if names.iter().any(|name| name == "[Content_Types].xml" || name == "mimetype") {
            return Err(ListError::WrongFormat { input, what: "a spreadsheet" });
        }
        let is_extra = |name: &str| {
            let last = name.rsplit('/').next().unwrap_or_default().to_lowercase();
            last.is_empty() || [".", "readme", "licen"].iter().any(|start| last.starts_with(start))
        };
        names.retain(|name| !is_extra(name));
        match names.len() {
            1 => Ok(names.remove(0)),
            0 => Err(ListError::NoDomain { input, place: String::new() }),
            _ => Err(ListError::Archive { input, names: join_some(&names, 4) }),
        }
    }

    fn damaged(&self, error: impl Into<io::Error>) -> ListError {
        ListError::Damaged { input: self.input.clone(), source: error.into() }
    }
}

pub(crate) fn sha256_of(mut file: impl Read) -> io::Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; BUFFER_BYTES]);
    while let len @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..len]);
    }
    Ok(hex::encode(hash.finalize()))
}
