//! Streams every probed domain with its current states, in the list's order.

use std::io::{self, Write};
use std::path::Path;

use super::columns::Columns;
use super::csv::CsvWriter;
use super::parquet::ParquetWriter;
use super::row::{Row, Rows};
use crate::error::StoreError;
use crate::store::{self, Census, Scope};

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ExportFormat {
    #[default]
    #[strum(to_string = "jsonl", serialize = "json", serialize = "ndjson")]
    Jsonl,
    Csv,
    Parquet,
}

#[derive(Clone, Copy, Debug)]
pub struct ExportOptions {
    pub format: ExportFormat,
    pub has_bodies: bool,
}

/// Writes the export, and returns the number of rows.
pub fn export<E: From<StoreError> + From<io::Error>>(
    census: &Census,
    options: ExportOptions,
    mut output: impl Write + Send,
) -> Result<usize, E> {
    let columns = || Columns::of(census, options.has_bodies);
    match options.format {
        ExportFormat::Jsonl => each_row(census, options, |row| {
            serde_json::to_writer(&mut output, row)?;
            output.write_all(b"\n")
        })
        .and_then(|rows| Ok(output.flush().map(|()| rows)?)),
        ExportFormat::Csv => {
            let mut writer = CsvWriter::new(columns()?, output)?;
            let rows = each_row::<E>(census, options, |row| writer.write(row))?;
            Ok(writer.finish().map(|()| rows)?)
        }
        ExportFormat::Parquet => {
            let mut writer = ParquetWriter::new(columns()?, output)?;
            let rows = each_row::<E>(census, options, |row| writer.write(row))?;
            Ok(writer.finish().map(|()| rows)?)
        }
    }
}

fn each_row<E: From<StoreError> + From<io::Error>>(
    census: &Census,
    options: ExportOptions,
    mut write: impl FnMut(&Row<'_>) -> io::Result<()>,
) -> Result<usize, E> {
    let (mut rows, mut count) = (Rows::new(census, options.has_bodies)?, 0);
    store::each_history::<E>(census, Scope::All, |history| {
        count += 1;
        Ok(write(&rows.of(history)?)?)
    })?;
    Ok(count)
}

impl ExportFormat {
    pub fn of_file(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}
