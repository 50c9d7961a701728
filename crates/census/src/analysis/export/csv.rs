//! Writes CSV that is safe to open in a spreadsheet, or to print.

use std::io::{self, Write};

use gatepost_text::escape_csv_cell;

use super::columns::{Cell, Columns};
use super::row::Row;

pub(super) struct CsvWriter<W: Write> {
    columns: Columns,
    csv: csv::Writer<W>,
}

impl<W: Write> CsvWriter<W> {
    pub(super) fn new(columns: Columns, output: W) -> io::Result<Self> {
        let mut csv = csv::Writer::from_writer(output);
        csv.write_record(columns.0.iter().map(|column| &column.name)).map_err(as_io)?;
        Ok(Self { columns, csv })
    }

    pub(super) fn write(&mut self, row: &Row<'_>) -> io::Result<()> {
        for column in &self.columns.0 {
            match (column.read)(row) {
                None => self.csv.write_field(""),
                Some(Cell::Text(text)) => self.csv.write_field(escape_csv_cell(&text).as_bytes()),
                Some(Cell::Integer(number)) => self.csv.write_field(number.to_string()),
                Some(Cell::Number(number)) => self.csv.write_field(number.to_string()),
                Some(Cell::Flag(flag)) => self.csv.write_field(flag.to_string()),
                Some(Cell::Time(time)) => self.csv.write_field(time.to_string()),
            }
            .map_err(as_io)?;
        }
        self.csv.write_record(None::<&[u8]>).map_err(as_io)
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// Preserves the I/O error's kind, so that the caller can recognise a closed pipe.
fn as_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
