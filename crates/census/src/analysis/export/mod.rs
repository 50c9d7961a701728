//! `census export`: one row for each probed domain, as JSON Lines, CSV or Parquet.

mod columns;
mod csv;
mod file;
mod parquet;
mod row;
mod stream;

pub use self::file::export_to_file;
pub use self::stream::{ExportFormat, ExportOptions, export};
