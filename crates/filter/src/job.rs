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
    match Source::open(input)? {
        Source::Parquet(file) => {
            let table = Table::open(input, file, &options.columns)?;
            let as_json = match destination {
                Destination::File(_) => {
                    matches!(extension.as_deref(), Some("json" | "jsonl" | "ndjson"))
                }
                Destination::Stream { .. } => options.prefers_json,
            };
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
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned());
    Ok(Summary { notes: notes.collect(), ..summary })
}
