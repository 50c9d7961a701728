//! Writes an export to a file, with a SHA-256 manifest next to it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use gatepost_files::{AtomicFile, WriteError};

use super::stream::{ExportOptions, export};
use crate::error::{CensusError, StoreError};
use crate::list::sha256_of;
use crate::store::Census;

#[derive(Debug)]
pub struct ExportSummary {
    pub rows: usize,
    pub file: PathBuf,
    pub manifest: PathBuf,
}

#[derive(Debug, thiserror::Error)]
enum ExportError {
    #[error(transparent)]
    Reading(#[from] StoreError),
    #[error(transparent)]
    Writing(#[from] io::Error),
}

/// If `path` is a folder, the export is named after the census. The manifest has the same name plus
/// `.sha256`, and the format that `sha256sum --check` reads.
pub fn export_to_file(
    census: &Census,
    options: ExportOptions,
    path: &Path,
) -> Result<ExportSummary, CensusError> {
    let mut file = path.to_owned();
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        std::fs::create_dir_all(path).map_err(WriteError::at(path))?;
        file.push(census.path().file_stem().unwrap_or_default());
        file.add_extension(<&str>::from(options.format));
    }
    let manifest = file.with_added_extension("sha256");
    let (mut data, mut line) = (AtomicFile::create(&file)?, AtomicFile::create(&manifest)?);
    let rows = match export(census, options, BufWriter::with_capacity(1 << 16, &mut data)) {
        Ok(rows) => rows,
        Err(ExportError::Reading(error)) => return Err(error.into()),
        Err(ExportError::Writing(error)) => return Err(WriteError::at(&file)(error).into()),
    };
    let name = file.file_name().unwrap_or_default().display();
    (File::open(data.path()).and_then(sha256_of))
        .and_then(|sha256| writeln!(line, "{sha256}  {name}"))
        .map_err(WriteError::at(&manifest))?;
    data.commit().and_then(|()| line.commit())?;
    Ok(ExportSummary { rows, file, manifest })
}
