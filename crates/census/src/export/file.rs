//! An export in a file, with its manifest.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Export, ExportFormat};
use crate::list::sha256_of;
use gatepost_files::{AtomicFile, WriteError};

use crate::{Census, CensusError, StoreError};

#[derive(Debug)]
pub struct Exported {
    pub rows: usize,
    pub file: PathBuf,
    pub manifest: PathBuf,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Reading(#[from] StoreError),
    #[error(transparent)]
    Writing(#[from] io::Error),
}

impl ExportFormat {
    pub fn of_file(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}

impl Census {
    /// In a folder, the file is named after the census. Beside it goes its name with `.sha256`, as
    /// `sha256sum --check` reads it.
    pub fn export_to(&self, export: Export, path: &Path) -> Result<Exported, CensusError> {
        let mut file = path.to_owned();
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            std::fs::create_dir_all(path).map_err(WriteError::at(path))?;
            file.push(self.path().file_stem().unwrap_or_default());
            file.add_extension(<&str>::from(export.format));
        }
        let manifest = file.with_added_extension("sha256");
        let (mut data, mut line) = (AtomicFile::create(&file)?, AtomicFile::create(&manifest)?);
        let rows = match self.export(export, BufWriter::with_capacity(1 << 16, &mut data)) {
            Ok(rows) => rows,
            Err(Failure::Reading(error)) => return Err(error.into()),
            Err(Failure::Writing(error)) => return Err(WriteError::at(&file)(error).into()),
        };
        let name = file.file_name().unwrap_or_default().display();
        (File::open(data.path()).and_then(sha256_of))
            .and_then(|sha256| writeln!(line, "{sha256}  {name}"))
            .map_err(WriteError::at(&manifest))?;
        data.commit().and_then(|()| line.commit())?;
        Ok(Exported { rows, file, manifest })
    }
}
