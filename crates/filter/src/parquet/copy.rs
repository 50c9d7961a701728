//! Copies some of the rows of a column, however deeply it is nested, without converting its values.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::Result;
use parquet::file::writer::SerializedColumnWriter;
use parquet::schema::types::ColumnDescriptor;

/// This many rows are read at a time. Their values hold on to the pages that they came from.
const ROWS_AT_A_TIME: usize = 256;

/// Reads as many rows as `keeps` has, adds the bytes of each to `sizes`, and writes those that it
/// keeps, if there is a `writer`.
pub(super) fn copy_rows(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    keeps: &[bool],
    sizes: &mut [usize],
    writer: Option<&mut SerializedColumnWriter<'_>>,
) -> Result<()> {
    match reader {
        ColumnReader::BoolColumnReader(it) => copy(it, column, keeps, sizes, writer),
        ColumnReader::Int32ColumnReader(it) => copy(it, column, keeps, sizes, writer),
        ColumnReader::Int64ColumnReader(it) => copy(it, column, keeps, sizes, writer),
        ColumnReader::Int96ColumnReader(it) => copy(it, column, keeps, sizes, writer),
        ColumnReader::FloatColumnReader(it) => copy(it, column, keeps, sizes, writer),
        ColumnReader::DoubleColumnReader(it) => copy(it, column, keeps, sizes, writer),
        ColumnReader::ByteArrayColumnReader(it) => copy(it, column, keeps, sizes, writer),
        ColumnReader::FixedLenByteArrayColumnReader(it) => copy(it, column, keeps, sizes, writer),
    }
}

fn copy<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    keeps: &[bool],
    sizes: &mut [usize],
    mut writer: Option<&mut SerializedColumnWriter<'_>>,
) -> Result<()> {
    for (keeps, sizes) in keeps.chunks(ROWS_AT_A_TIME).zip(sizes.chunks_mut(ROWS_AT_A_TIME)) {
        // Dremel's encoding: a repetition level of 0 starts a row, and only the highest definition level has a value.
        let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let (rows, _, levels) = reader.read_records(
            keeps.len(),
            Some(&mut definitions),
            Some(&mut repetitions),
            &mut values,
        )?;
        if rows < keeps.len() {
            return Err(super::too_few_rows());
        }
        let (mut kept_definitions, mut kept_repetitions, mut kept_values) =
            (Vec::new(), Vec::new(), Vec::new());
        let (mut values, mut row) = (values.into_iter(), 0);
        for nth in 0..levels {
            let (definition, repetition) =
                (definitions.get(nth).copied(), repetitions.get(nth).copied());
            row += usize::from(nth > 0 && repetition.unwrap_or(0) == 0);
            let value = definition
                .is_none_or(|it| it == column.max_def_level())
                .then(|| values.next())
                .flatten();
            let (size, &is_kept) =
                sizes.get_mut(row).zip(keeps.get(row)).ok_or_else(super::too_few_rows)?;
            *size += value.as_ref().map_or(0, |value| value.as_bytes().len());
            if is_kept {
                kept_definitions.extend(definition);
                kept_repetitions.extend(repetition);
                kept_values.extend(value);
            }
        }
        if let Some(writer) = writer.as_mut().filter(|_| keeps.contains(&true)) {
            writer.typed::<T>().write_batch(
                &kept_values,
                (column.max_def_level() > 0).then_some(&kept_definitions),
                (column.max_rep_level() > 0).then_some(&kept_repetitions),
            )?;
        }
    }
    Ok(())
}
