//! Filters one corpus file from start to end.

use std::io::Write;

use gatepost_files::Input;
use gatepost_text::printable_lines;

use crate::parquet::Table;
use crate::source::Source;
use crate::summary::Counter;
use crate::{Destination, FilterError, FilterOptions, Judge, Reason, Summary, lines};

pub fn filter(
    input: &Input,
    judge: &mut Judge,
    options: &FilterOptions,
    destination: Destination<'_>,
) -> Result<Summary, FilterError> {
    let (mut counter, extension) = (Counter::default(), destination.extension());
    let is_terminal = destination.is_terminal();
    if matches!(extension.as_deref(), Some("bz2" | "xz" | "zip" | "br" | "lz4" | "7z")) {
        return Err(FilterError::Destination(
            "that compression cannot be written; end the name of --out in .gz or .zst",
        ));
    }
    let mut drops_metadata = false;
    match Source::open(input)? {
        Source::Parquet(file) => {
            let table = Table::open(input, file, &options.columns)?;
            let as_json = match destination {
                Destination::File(_) => {
                    matches!(extension.as_deref(), Some("json" | "jsonl" | "ndjson"))
                }
                Destination::Stream { .. } => options.prefers_json,
            };
            drops_metadata = options.annotates && !as_json && table.has_schema_in_metadata();
            if is_terminal && !as_json {
                return Err(FilterError::Destination(
                    "Parquet is binary; name a file with --out, or give --format json",
                ));
            }
            destination
                .write_with(|output| table.filter(judge, options, as_json, &mut counter, output))?;
        }
        Source::Text(_) if extension.as_deref() == Some("parquet") => {
            return Err(FilterError::Destination(
                "only the rows of a Parquet file can be written as Parquet; give --out another ending",
            ));
        }
        Source::Text(text) => destination.write_with(|output| {
            lines::each_batch(input, text, &options.columns, |rows| {
                let decisions = judge.decide_all(rows.iter().map(|row| (&*row.url, row.date)))?;
                for (row, decision) in rows.iter().zip(decisions) {
                    counter.add(decision.reason, row.line.len());
                    match decision.outcome.passes(options.unknown) {
                        _ if options.annotates => row.write_annotated(&decision, &mut *output),
                        true if is_terminal => writeln!(
                            output,
                            "{}",
                            printable_lines(String::from_utf8_lossy(row.line).trim_end())
                        ),
                        true => output.write_all(row.line),
                        false => Ok(()),
                    }?;
                }
                Ok(())
            })
        })?,
    }
    let summary = counter.finish(options.unknown);
    let notes = [
        (
            summary.reasons.contains_key(&Reason::NotInCensus),
            "Some hosts are not in the census; --hosts lists them for `census run`.",
        ),
        (
            judge.has_ignored_preferences(),
            "Some hosts state usage preferences, which were not applied; --purpose train-ai applies those on training.",
        ),
        (
            drops_metadata,
            "The file's Arrow, Spark or Hugging Face schema would lack the new column, and was left out. The values are the same, but time zones and dictionary types may read differently.",
        ),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned());
    Ok(Summary { notes: judge.agent_notes.iter().cloned().chain(notes).collect(), ..summary })
}
