//! `census export`: every probed domain with its current states, streamed in the list's order.

mod columns;
mod csv;
mod file;
mod parquet;
mod row;

use std::io::{self, Write};

use self::columns::Columns;
pub use self::file::Exported;
use self::row::{Row, Rows};
use crate::store::Scope;
use crate::{Census, StoreError};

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
pub struct Export {
    pub format: ExportFormat,
    pub has_bodies: bool,
}

impl Census {
    /// Gives the number of rows.
    pub fn export<E>(&self, export: Export, mut output: impl Write + Send) -> Result<usize, E>
    where
        E: From<StoreError> + From<io::Error>,
    {
        let columns = || Columns::of(self, export.has_bodies);
        match export.format {
            ExportFormat::Jsonl => self
                .each_row(export, |row| {
                    serde_json::to_writer(&mut output, row)?;
                    output.write_all(b"\n")
                })
                .and_then(|rows| Ok(output.flush().map(|()| rows)?)),
            ExportFormat::Csv => {
                let mut writer = csv::Writer::new(columns()?, output)?;
                let rows = self.each_row::<E>(export, |row| writer.write(row))?;
                Ok(writer.finish().map(|()| rows)?)
            }
            ExportFormat::Parquet => {
                let mut writer = parquet::Writer::new(columns()?, output)?;
                let rows = self.each_row::<E>(export, |row| writer.write(row))?;
                Ok(writer.finish().map(|()| rows)?)
            }
        }
    }

    fn each_row<E>(
        &self,
        export: Export,
        mut write: impl FnMut(&Row<'_>) -> io::Result<()>,
    ) -> Result<usize, E>
    where
        E: From<StoreError> + From<io::Error>,
    {
        let (mut rows, mut count) = (Rows::new(self, export.has_bodies)?, 0);
        self.each_history::<E>(Scope::All, |history| {
            count += 1;
            Ok(write(&rows.of(history)?)?)
        })?;
        Ok(count)
    }
}
