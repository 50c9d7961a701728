//! Where the rows go: a stream, or a file that appears only once it is whole.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, write::GzEncoder};
use gatepost_files::{AtomicFile, WriteError};

use crate::FilterError;

const BUFFER_BYTES: usize = 256 << 10;

pub enum Destination<'w> {
    /// A name that ends in `.gz` or `.zst` is compressed so.
    File(PathBuf),
    Stream {
        writer: &'w mut (dyn Write + Send),
        is_terminal: bool,
    },
}

impl Destination<'_> {
    /// The file's extension before any of compression, in lower case.
    pub(crate) fn extension(&self) -> Option<String> {
        let Self::File(path) = self else { return None };
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) =
            name.trim_end_matches(".gz").trim_end_matches(".zst").rsplit_once('.')?;
        Some(extension.to_owned())
    }

    pub(crate) fn is_terminal(&self) -> bool {
        matches!(self, Self::Stream { is_terminal: true, .. })
    }

    pub(crate) fn write_with<T>(
        self,
        write: impl FnOnce(&mut Buffered<'_>) -> Result<T, FilterError>,
    ) -> Result<T, FilterError> {
        let write = |writer: &mut (dyn Write + Send)| {
            let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, writer);
            let outcome = write(&mut buffered)?;
            buffered.flush()?;
            Ok(outcome)
        };
        match self {
            Self::Stream { writer, .. } => write(writer),
            Self::File(path) => {
                let mut file = AtomicFile::create(&path)?;
                let outcome =
                    write_compressed(&path, &mut file, write).map_err(|error| match error {
                        FilterError::Output(error) => WriteError::at(&path)(error).into(),
                        other => other,
                    })?;
                Ok(file.commit().map(|()| outcome)?)
            }
        }
    }
}

pub(crate) type Buffered<'w> = BufWriter<&'w mut (dyn Write + Send + 'w)>;

fn write_compressed<T>(
    path: &Path,
    file: &mut AtomicFile,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T, FilterError>,
) -> Result<T, FilterError> {
    let finished = |outcome, end: io::Result<_>| Ok(end.map(|_| outcome)?);
    match path.extension().map(|it| it.to_ascii_lowercase()) {
        Some(extension) if extension == "gz" => {
            let mut encoder = GzEncoder::new(file, Compression::default());
            finished(write(&mut encoder)?, encoder.finish())
        }
        Some(extension) if extension == "zst" => {
            let mut encoder = zstd::Encoder::new(file, 0)?;
            finished(write(&mut encoder)?, encoder.finish())
        }
        _ => write(file),
    }
}
