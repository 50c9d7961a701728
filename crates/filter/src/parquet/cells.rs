//! Reads a column that has one value for each row, as URLs or as dates.

use gatepost_census::Time;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use crate::RowDate;

const DAY_MS: i64 = 86_400_000;

pub(super) fn read_texts(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    rows: usize,
) -> Result<Vec<Option<ByteArray>>> {
    match reader {
        ColumnReader::ByteArrayColumnReader(reader) => read(reader, column, rows, Some),
        _ => Err(ParquetError::General("the column is not text".to_owned())),
    }
}

pub(super) fn read_dates(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    rows: usize,
) -> Result<Vec<RowDate>> {
    let at = |milliseconds| Some(Time::from_millisecond(milliseconds).into());
    let parsed = |text: &str| Some(RowDate::parse(text));
    let per_millisecond = match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(it)), _) if it.unit == TimeUnit::NANOS => Some(1_000_000),
        (_, ConvertedType::TIMESTAMP_MICROS) => Some(1000),
        (_, ConvertedType::TIMESTAMP_MILLIS) => Some(1),
        _ => None,
    };
    let dates = match reader {
        ColumnReader::ByteArrayColumnReader(it) => {
            read(it, column, rows, |text| parsed(text.as_utf8().ok()?))
        }
        ColumnReader::Int32ColumnReader(it) if column.converted_type() == ConvertedType::DATE => {
            read(it, column, rows, |day| at((i64::from(day) + 1) * DAY_MS - 1))
        }
        ColumnReader::Int32ColumnReader(it) => {
            read(it, column, rows, |number| parsed(&number.to_string()))
        }
        ColumnReader::Int64ColumnReader(it) => {
            read(it, column, rows, |number| match per_millisecond {
                Some(units) => at(number / units),
                None => parsed(&number.to_string()),
            })
        }
        ColumnReader::Int96ColumnReader(it) => read(it, column, rows, |time| at(time.to_millis())),
        ColumnReader::DoubleColumnReader(it) => {
            read(it, column, rows, |number| parsed(&number.to_string()))
        }
        _ => Ok(vec![None; rows]),
    }?;
    Ok(dates.into_iter().map(|date| date.unwrap_or(RowDate::Invalid)).collect())
}

/// Gives `None` for a null.
fn read<T: DataType, V>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    rows: usize,
    convert: impl Fn(T::T) -> Option<V>,
) -> Result<Vec<Option<V>>> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    if reader.read_records(rows, Some(&mut levels), None, &mut values)?.0 < rows {
        return Err(super::too_few_rows());
    }
    let mut values = values.into_iter();
    let has_value =
        |row: usize| levels.get(row).is_none_or(|&level| level == column.max_def_level());
    Ok((0..rows)
        .map(|row| has_value(row).then(|| values.next()).flatten().and_then(&convert))
        .collect())
}
