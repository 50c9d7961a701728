//! The rows of a Parquet file. It is read a column at a time, so memory does not grow with its row groups.

mod cells;
mod copy;
mod panics;
mod writer;

use std::fs::File;
use std::io::{self, Write};

use gatepost_files::Input;
use parquet::basic::{Compression, Type as Physical};
use parquet::column::reader::ColumnReader;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use serde_json::json;

use crate::destination::Buffered;
use crate::error::{CorpusProblem, FilterError};
use crate::lines::ANNOTATION_KEY;
use crate::summary::Counter;
use crate::{Columns, Decision, FilterOptions, Judge, RowDate};

/// A longer row group is written as several.
const MAX_GROUP_ROWS: usize = 128 << 10;

pub(crate) struct Table<'i> {
    input: &'i Input,
    file: SerializedFileReader<File>,
    columns: Vec<ColumnDescPtr>,
    url: usize,
    date: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
enum TableError {
    #[error(transparent)]
    Parquet(#[from] ParquetError),
    #[error(transparent)]
    Other(#[from] FilterError),
}

/// The URL and the date of some rows in a row group.
type Keys = Vec<(String, RowDate)>;

impl<'i> Table<'i> {
    pub(crate) fn open(input: &'i Input, file: File, names: &Columns) -> Result<Self, FilterError> {
        let file = guarded(input, || Ok(SerializedFileReader::new(file)?))?;
        let chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
        let mut codecs = chunks.map(|chunk| chunk.compression());
        if let Some(codec) =
            codecs.find(|it| matches!(it, Compression::BROTLI(_) | Compression::LZO))
        {
            let name = if codec == Compression::LZO { "LZO" } else { "Brotli" };
            return Err(CorpusProblem::Codec(name.to_owned()).of(input));
        }
        let columns = file.metadata().file_metadata().schema_descr().columns().to_vec();
        let found = Vec::from_iter(columns.iter().map(|column| column.path().string()));
        let find = |name: &str| {
            found
                .iter()
                .position(|it| it.eq_ignore_ascii_case(name))
                .filter(|&nth| columns[nth].max_rep_level() == 0)
        };
        let url = names
            .url_names()
            .filter_map(find)
            .find(|&nth| columns[nth].physical_type() == Physical::BYTE_ARRAY);
        let url = url.ok_or_else(|| names.no_url(&found).of(input))?;
        let date = names
            .date
            .as_deref()
            .map(|name| find(name).ok_or_else(|| names.no_date(&found).of(input)));
        Ok(Self { input, date: date.transpose()?, file, columns, url })
    }

    pub(crate) fn has_schema_in_metadata(&self) -> bool {
        let pairs = self.file.metadata().file_metadata().key_value_metadata();
        pairs.into_iter().flatten().any(writer::is_schema)
    }

    pub(crate) fn each_url(
        &self,
        take: &mut dyn FnMut(&str) -> Result<(), FilterError>,
    ) -> Result<(), FilterError> {
        guarded(self.input, || {
            (0..self.file.num_row_groups()).try_for_each(|nth| {
                self.each_slice(&*self.file.get_row_group(nth)?, &mut |keys| {
                    Ok(keys.iter().try_for_each(|(url, _)| take(url))?)
                })
            })
        })
    }

    pub(crate) fn filter(
        &self,
        judge: &mut Judge,
        options: &FilterOptions,
        as_json: bool,
        counter: &mut Counter,
        output: &mut Buffered<'_>,
    ) -> Result<(), FilterError> {
        guarded(self.input, || {
            let (mut json, mut parquet) = match as_json {
                true => (Some((self.file.get_row_iter(None)?, output)), None),
                false => {
                    (None, Some(writer::begin(self.file.metadata(), options.annotates, output)?))
                }
            };
            for nth in 0..self.file.num_row_groups() {
                let group = self.file.get_row_group(nth)?;
                let readers = (0..self.columns.len()).map(|nth| group.get_column_reader(nth));
                let mut readers: Vec<ColumnReader> = readers.collect::<Result<_, _>>()?;
                self.each_slice(&*group, &mut |keys| {
                    let decisions = judge
                        .decide_all(keys.iter().map(|(url, date)| (&**url, *date)))
                        .map_err(FilterError::from)?;
                    let keeps = Vec::from_iter(
                        decisions
                            .iter()
                            .map(|it| options.annotates || it.outcome.passes(options.unknown)),
                    );
                    let annotations = options.annotates.then_some(&decisions[..]);
                    let sizes =
                        self.copy_slice(&mut readers, &keeps, annotations, parquet.as_mut())?;
                    decisions
                        .iter()
                        .zip(sizes)
                        .for_each(|(decision, size)| counter.add(decision.reason, size));
                    let Some((rows, output)) = &mut json else { return Ok(()) };
                    for ((decision, is_kept), row) in decisions.iter().zip(keeps).zip(rows) {
                        let mut row = row?.to_json_value();
                        if options.annotates {
                            row[ANNOTATION_KEY] = json!(decision);
                        }
                        if is_kept {
                            writeln!(output, "{row}").map_err(FilterError::Output)?;
                        }
                    }
                    Ok(())
                })?;
            }
            Ok(parquet.map(SerializedFileWriter::close).transpose().map(drop)?)
        })
    }

    fn each_slice(
        &self,
        group: &dyn RowGroupReader,
        take: &mut dyn FnMut(Keys) -> Result<(), TableError>,
    ) -> Result<(), TableError> {
        let mut urls = group.get_column_reader(self.url)?;
        let mut dates =
            self.date.map(|nth| group.get_column_reader(nth).map(|it| (it, nth))).transpose()?;
        let mut left = group.metadata().num_rows().max(0) as usize;
        while let rows @ 1.. = left.min(MAX_GROUP_ROWS) {
            let dates = match &mut dates {
                Some((reader, nth)) => cells::read_dates(reader, &self.columns[*nth], rows)?,
                None => vec![RowDate::NotAsked; rows],
            };
            let urls = cells::read_texts(&mut urls, &self.columns[self.url], rows)?.into_iter();
            let urls =
                urls.map(|url| url.map(|it| String::from_utf8_lossy(it.data()).into_owned()));
            take(urls.map(Option::unwrap_or_default).zip(dates).collect())?;
            left -= rows;
        }
        Ok(())
    }

    /// Writes the rows that are kept as one row group, and returns the bytes of every row.
    fn copy_slice<W: Write + Send>(
        &self,
        readers: &mut [ColumnReader],
        keeps: &[bool],
        annotations: Option<&[Decision<'_>]>,
        file: Option<&mut SerializedFileWriter<W>>,
    ) -> Result<Vec<usize>, ParquetError> {
        let mut sizes = vec![0; keeps.len()];
        let mut group =
            file.filter(|_| keeps.contains(&true)).map(|it| it.next_row_group()).transpose()?;
        let is_replaced = |column: &ColumnDescriptor| {
            annotations.is_some() && column.path().parts()[0] == ANNOTATION_KEY
        };
        for (reader, column) in
            readers.iter_mut().zip(&self.columns).filter(|(_, it)| !is_replaced(it))
        {
            let mut writer = group.as_mut().map(|group| group.next_column()).transpose()?.flatten();
            copy::copy_rows(reader, column, keeps, &mut sizes, writer.as_mut())?;
            writer.map(|writer| writer.close()).transpose()?;
        }
        if let Some(mut group) = group {
            annotations
                .map(|decisions| writer::write_decisions(&mut group, decisions))
                .transpose()?;
            group.close()?;
        }
        Ok(sizes)
    }
}

fn too_few_rows() -> ParquetError {
    ParquetError::General("a column has another number of rows than its group".to_owned())
}

/// Runs `work`, and turns its errors into ours.
fn guarded<T>(
    input: &Input,
    work: impl FnOnce() -> Result<T, TableError>,
) -> Result<T, FilterError> {
    use io::ErrorKind::{BrokenPipe, FileTooLarge, QuotaExceeded, StorageFull};
    let damaged = |problem: &dyn ToString| CorpusProblem::Damaged(problem.to_string()).of(input);
    match panics::contain(work).ok_or_else(|| damaged(&"its Parquet data is not valid"))? {
        Ok(value) => Ok(value),
        Err(TableError::Other(error)) => Err(error),
        Err(TableError::Parquet(ParquetError::External(cause))) => {
            match cause.downcast::<io::Error>() {
                Ok(error)
                    if matches!(
                        error.kind(),
                        BrokenPipe | FileTooLarge | QuotaExceeded | StorageFull
                    ) =>
                {
                    Err(FilterError::Output(*error))
                }
                Ok(error) => Err(damaged(&error)),
                Err(error) => Err(damaged(&error)),
            }
        }
        Err(TableError::Parquet(error)) => Err(damaged(&error)),
    }
}
