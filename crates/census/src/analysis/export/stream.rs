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
    let has_columns = matches!(options.format, ExportFormat::Csv | ExportFormat::Parquet);
    let tokens = if has_columns { store::crawler_tokens(census)? } else { Vec::new() };
    let columns = || Columns::of(census, &tokens, options.has_bodies);
    let (mut rows, mut count) = (Rows::new(census, &tokens, options.has_bodies)?, 0);
    let mut each_row = |write: &mut dyn FnMut(&Row<'_>) -> io::Result<()>| {
        store::each_history::<E>(census, Scope::All, |history| {
            count += 1;
            Ok(write(&rows.of(history)?)?)
        })
    };
    match options.format {
        ExportFormat::Jsonl => {
            each_row(&mut |row| {
                serde_json::to_writer(&mut output, row)?;
                output.write_all(b"\n")
            })?;
            output.flush()?;
        }
        ExportFormat::Csv => {
            let mut writer = CsvWriter::new(columns()?, output)?;
            each_row(&mut |row| writer.write(row))?;
            writer.finish()?;
        }
        ExportFormat::Parquet => {
            let mut writer = ParquetWriter::new(columns()?, output)?;
            each_row(&mut |row| writer.write(row))?;
            writer.finish()?;
        }
    }
    Ok(count)
}

impl ExportFormat {
    pub fn of_file(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}
