//! Writes a Parquet file with the columns of another, and with `--annotate` a column of decisions.

use std::io::Write;
use std::sync::Arc;

use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::errors::Result;
use parquet::file::metadata::{KeyValue, ParquetMetaData};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::Type;

use crate::Decision;
use crate::lines::ANNOTATION_KEY;

const ANNOTATION_SCHEMA: &str = "message row { required group gatepost {
    optional binary decision (STRING); optional binary reason (STRING); optional binary agent (STRING);
    optional int64 line; optional int64 observed_at (TIMESTAMP(MILLIS, true)); } }";

/// Whether an entry of the metadata describes the columns a second time, and so would lack a new one.
pub(super) fn is_schema(pair: &KeyValue) -> bool {
    ["ARROW:schema", "huggingface", "org.apache.spark.sql.parquet.row.metadata"]
        .contains(&&*pair.key)
}

/// Starts a file with the schema, the metadata and the compression of the input.
pub(super) fn begin<W: Write + Send>(
    input: &ParquetMetaData,
    annotates: bool,
    output: W,
) -> Result<SerializedFileWriter<W>> {
    let file = input.file_metadata();
    let (mut schema, mut pairs) =
        (file.schema_descr().root_schema_ptr(), file.key_value_metadata().cloned());
    if annotates {
        let own =
            schema.get_fields().iter().filter(|field| field.name() != ANNOTATION_KEY).cloned();
        let fields =
            own.chain(parse_message_type(ANNOTATION_SCHEMA)?.get_fields().to_vec()).collect();
        schema = Arc::new(Type::group_type_builder(schema.name()).with_fields(fields).build()?);
        pairs.iter_mut().for_each(|pairs| pairs.retain(|pair| !is_schema(pair)));
    }
    let mut properties = WriterProperties::builder().set_key_value_metadata(pairs);
    if let Some(column) = input.row_groups().first().and_then(|group| group.columns().first()) {
        properties = properties.set_compression(column.compression());
    }
    SerializedFileWriter::new(output, schema, properties.build().into())
}

pub(super) fn write_decisions<W: Write + Send>(
    group: &mut SerializedRowGroupWriter<'_, W>,
    decisions: &[Decision<'_>],
) -> Result<()> {
    let each = || decisions.iter();
    let word = |word: &'static str| Some(ByteArray::from(word));
    write_column::<ByteArrayType, _>(group, each().map(|it| word(it.outcome.into())))?;
    write_column::<ByteArrayType, _>(group, each().map(|it| word(it.reason.into())))?;
    write_column::<ByteArrayType, _>(group, each().map(|it| it.agent.map(ByteArray::from)))?;
    write_column::<Int64Type, _>(group, each().map(|it| it.line.map(|line| line as i64)))?;
    write_column::<Int64Type, _>(
        group,
        each().map(|it| it.observed_at.map(|time| time.as_millisecond())),
    )
}

fn write_column<T: DataType, W: Write + Send>(
    group: &mut SerializedRowGroupWriter<'_, W>,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut levels = Vec::new();
    let values = Vec::from_iter(cells.inspect(|cell| levels.push(cell.is_some().into())).flatten());
    let Some(mut column) = group.next_column()? else { return Ok(()) };
    column.typed::<T>().write_batch(&values, Some(&levels), None)?;
    column.close()
}
