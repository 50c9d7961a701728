//! Renders what an import read from its archives.

use std::time::Duration;

use gatepost_census::{ArchiveSummary, ImportSummary};
use gatepost_text::{count, join_some};

use super::progress::roughly;
use super::summary::add_state_counts;
use crate::render::document::Document;

pub(crate) fn of_import(
    ImportSummary { seconds, tally, archives, warnings, .. }: &ImportSummary,
) -> Document {
    let mut document = Document::default();
    let time = roughly(Duration::from_secs_f64(*seconds));
    document.say(format!(
        "Finished in {time}. The census has {}. {}",
        count(tally.domains, "host"),
        contents(archives)
    ));
    add_state_counts(
        &mut document,
        "",
        tally.files.iter().map(|(file, it)| (file.file_name(), *it)),
    );
    if tally.domains > 0 {
        document
            .say("A file is skipped if the archives do not hold it, or the end of its redirects.");
    }
    warnings.iter().for_each(|warning| document.warn(warning));
    document
}

pub(super) fn contents(ArchiveSummary { files, counts, .. }: &ArchiveSummary) -> String {
    let answers = counts
        .answers
        .iter()
        .map(|(file, it)| format!("{} for {}", count(it.all, "answer"), file.file_name()));
    let problems = [
        (counts.cut, "cut answer"),
        (counts.damaged, "damaged record"),
        (counts.left_out, "surplus answer"),
    ];
    let problems = problems
        .into_iter()
        .filter(|&(number, _)| number > 0)
        .map(|(number, noun)| count(number, noun));
    let among =
        [(", with ", Vec::from_iter(answers)), (". Among them: ", Vec::from_iter(problems))];
    let among = among.iter().filter(|(_, items)| !items.is_empty());
    let among = String::from_iter(
        among.map(|(start, items)| format!("{start}{}", join_some(items, usize::MAX))),
    );
    format!("Read from {}: {}{among}.", count(*files, "archive"), count(counts.records, "record"))
}
