//! Writes Parquet, one row group at a time, so that memory stays bounded.

use std::io::{self, Write};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical, ZstdLevel};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type as Schema;

use super::columns::{Cell, Column, Columns, Type};
use super::row::Row;

/// A row group ends when its cells take this much memory.
const GROUP_BYTES: usize = 32 << 20;

pub(super) struct ParquetWriter<W: Write + Send> {
    columns: Columns,
    buffers: Vec<Buffer>,
    bytes: usize,
    file: SerializedFileWriter<W>,
}

/// One column of a row group. Only the vectors for the column's type are used.
#[derive(Default)]
struct Buffer {
    /// Parquet's definition levels: 1 for each row with a value, and 0 for a null.
    levels: Vec<i16>,
    integers: Vec<i64>,
    numbers: Vec<f64>,
    flags: Vec<bool>,
    texts: Vec<u8>,
    text_ends: Vec<usize>,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub(super) fn new(columns: Columns, output: W) -> io::Result<Self> {
        let fields =
            columns.0.iter().map(|column| field(column).map(Arc::new)).collect::<Result<_, _>>()?;
        let schema = Schema::group_type_builder("census").with_fields(fields).build()?;
        let properties =
            WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
        let file = SerializedFileWriter::new(output, schema.into(), properties.build().into())
            .map_err(as_io)?;
        let buffers = columns.0.iter().map(|_| Buffer::default()).collect();
        Ok(Self { columns, buffers, bytes: 0, file })
    }

    pub(super) fn write(&mut self, row: &Row<'_>) -> io::Result<()> {
        for (column, buffer) in self.columns.0.iter().zip(&mut self.buffers) {
            self.bytes += buffer.push((column.read)(row));
        }
        if self.bytes >= GROUP_BYTES { self.end_group().map_err(as_io) } else { Ok(()) }
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        if self.bytes > 0 {
            self.end_group().map_err(as_io)?;
        }
        self.file.close().map(drop).map_err(as_io)
    }

    fn end_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for buffer in &mut self.buffers {
            if let Some(mut column) = group.next_column()? {
                std::mem::take(buffer).write_to(column.untyped())?;
                column.close()?;
            }
        }
        self.bytes = 0;
        group.close().map(drop)
    }
}

impl Buffer {
    /// Appends the cell, and returns about how many bytes it takes.
    fn push(&mut self, cell: Option<Cell<'_>>) -> usize {
        self.levels.push(cell.is_some().into());
        let before = self.texts.len();
        match cell {
            None => return size_of::<i16>(),
            Some(Cell::Text(text)) => {
                self.texts.extend(text.as_bytes());
                self.text_ends.push(self.texts.len());
            }
            Some(Cell::Integer(number)) => self.integers.push(number),
            Some(Cell::Time(time)) => self.integers.push(time.0),
            Some(Cell::Number(number)) => self.numbers.push(number),
            Some(Cell::Flag(flag)) => self.flags.push(flag),
        }
        size_of::<i16>() + size_of::<i64>() + self.texts.len() - before
    }

    fn write_to(self, column: &mut ColumnWriter<'_>) -> Result<usize, ParquetError> {
        let levels = Some(self.levels.as_slice());
        match column {
            ColumnWriter::Int64ColumnWriter(column) => {
                column.write_batch(&self.integers, levels, None)
            }
            ColumnWriter::DoubleColumnWriter(column) => {
                column.write_batch(&self.numbers, levels, None)
            }
            ColumnWriter::BoolColumnWriter(column) => column.write_batch(&self.flags, levels, None),
            ColumnWriter::ByteArrayColumnWriter(column) => {
                let all = Bytes::from(self.texts);
                let starts = [&0].into_iter().chain(&self.text_ends);
                let texts = starts
                    .zip(&self.text_ends)
                    .map(|(&start, &end)| ByteArray::from(all.slice(start..end)));
                column.write_batch(&Vec::from_iter(texts), levels, None)
            }
            _ => unreachable!("`field` gives no other type"),
        }
    }
}

fn field(column: &Column) -> Result<Schema, ParquetError> {
    let (physical, logical) = match column.kind {
        Type::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Type::Integer => (Physical::INT64, None),
        Type::Number => (Physical::DOUBLE, None),
        Type::Flag => (Physical::BOOLEAN, None),
        Type::Time => (Physical::INT64, Some(LogicalType::timestamp(true, TimeUnit::MILLIS))),
    };
    Schema::primitive_type_builder(&column.name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical)
        .build()
}

/// Preserves the I/O error's kind, so that the caller can recognise a closed pipe.
fn as_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        error => error.into(),
    }
}
