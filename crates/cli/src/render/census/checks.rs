//! Renders a cross-check, by another client or against outside labels.

use gatepost_census::{
    AliveEstimate, Comparison, CrosscheckOutput, CrosscheckResult, CrosscheckSetup, Disagreement,
    Excerpt, WithStats,
};
use gatepost_text::{count, grouped, join_some, shorten};

use super::{evidence, summary};
use crate::render::document::{Block, Document, Entry, Percent};

const DISAGREEMENTS_SHOWN: usize = 10;
const EXAMPLES_SHOWN: usize = 3;

pub(crate) fn of_crosscheck(CrosscheckOutput { sample, labels }: &CrosscheckOutput) -> Document {
    let mut document = Document::default();
    if let Some(WithStats { result: checked, stats }) = sample {
        document.say(summary::progress(checked.probed, checked.selected, *stats));
        add_agreement(&mut document, checked);
        add_disagreements(&mut document, checked, DISAGREEMENTS_SHOWN);
    }
    labels.iter().for_each(|labels| add_comparison(&mut document, labels));
    document
}

pub(super) fn add_agreement(document: &mut Document, checked: &CrosscheckResult) {
    let CrosscheckSetup { draw, client, client_version, user_agent, vantage, proxy } =
        &checked.setup;
    let version = Vec::from_iter(client_version.split(' ').take(2)).join(" ");
    let how = [
        Some(if version.starts_with(client) { version } else { format!("{client} ({version})") }),
        user_agent.as_ref().map(|user_agent| format!("as {user_agent}")),
        vantage.as_ref().map(|vantage| format!("from {vantage}")),
        proxy.then(|| "through a proxy".to_owned()),
    ];
    document.subheading(format!("By {}", Vec::from_iter(how.into_iter().flatten()).join(", ")));
    document.say(format!(
        "On {} UTC it fetched {} of a sample of {}, drawn with seed {} in equal shares from each state of {}. \
        Agreement leaves out the times that it was refused, or got no answer where the run has one.",
        checked.created_at.to_the_second(), grouped(checked.probed), count(checked.selected, "domain"), draw.seed, draw.file.file_name()
    ));
    if let Some(problem) = &checked.problem {
        return document.add(Block::Warning(problem.clone()));
    }
    for (file, states) in checked.files.iter().rev() {
        let rows = states.iter().map(|(state, counts)| {
            let counted = [
                counts.sampled,
                counts.agreed,
                counts.disagreed,
                counts.refused,
                counts.unanswered,
            ]
            .map(Entry::from);
            [state.to_string().into(), Entry::Percent(counts.agreement.into())]
                .into_iter()
                .chain(counted)
                .collect()
        });
        document.grid(
            &[
                file.file_name(),
                "Agreement",
                "Asked",
                "Agreed",
                "Disagreed",
                "Refused",
                "No answer",
            ],
            rows,
        );
    }
    if let Some(AliveEstimate { population, sampled, answered, share, estimated_alive }) =
        checked.unreachable
    {
        let scaled = |fraction: f64| grouped((fraction * population as f64).round() as usize);
        let range = share
            .interval
            .map(|[low, high]| format!(" (95% interval {} to {})", scaled(low), scaled(high)));
        document.say(format!(
            "Of {} that it asked, {} answered: {}. So of all {}, about {} are alive{}.",
            count(sampled, "unreachable domain"),
            grouped(answered),
            Percent::from(Some(share.fraction)),
            grouped(population),
            grouped(estimated_alive),
            range.unwrap_or_default()
        ));
    }
}

pub(super) fn add_disagreements(document: &mut Document, checked: &CrosscheckResult, most: usize) {
    let all: usize = checked
        .files
        .values()
        .flat_map(|states| states.values())
        .map(|counts| counts.disagreed)
        .sum();
    for Disagreement { domain, file, ours, theirs } in checked.disagreements.iter().take(most) {
        let quote = |who: &str, excerpt: &Excerpt| {
            evidence::quote(&format!("{domain}/{}, to {who}", file.file_name()), excerpt)
        };
        document.add(quote("gatepost", ours));
        document.add(quote(&checked.setup.client, theirs));
    }
    if all > most {
        document.say(format!(
            "Not shown: {}. `--format json` has the first {}, and `census show` has any domain's.",
            count(all - most, "more disagreement"),
            grouped(checked.disagreements.len())
        ));
    }
}

pub(super) fn add_comparison(document: &mut Document, labels: &Comparison) {
    document.subheading(format!("Against the labels in {}", labels.name));
    document.say(format!(
        "{}, of which {} not in the census; compared on {} UTC; SHA-256 {}. Agreement leaves out what only one side knows.",
        count(labels.rows, "row"), grouped(labels.not_in_census), labels.created_at.to_the_second(), shorten(&labels.sha256, 16)
    ));
    let rows = labels.subjects.iter().map(|(subject, compared)| {
        let counted = [compared.agreed, compared.disagreed, compared.unknown].map(Entry::from);
        [subject.as_str().into(), Entry::Percent(compared.agreement.into())]
            .into_iter()
            .chain(counted)
            .collect()
    });
    document.long_grid(20, &["Column", "Agreement", "Agreed", "Disagreed", "Unknown"], rows);
    let mismatches = labels.subjects.iter().flat_map(|(subject, compared)| {
        compared.disagreements.iter().map(move |mismatch| (subject, mismatch))
    });
    let rows = mismatches.map(|(subject, mismatch)| {
        let examples = mismatch.domains[..EXAMPLES_SHOWN.min(mismatch.domains.len())].join(", ");
        vec![
            subject.as_str().into(),
            mismatch.ours.as_str().into(),
            mismatch.theirs.as_str().into(),
            mismatch.count.into(),
            examples.into(),
        ]
    });
    document.long_grid(
        DISAGREEMENTS_SHOWN,
        &["Column", "Ours", "Theirs", "Domains", "Such as"],
        rows,
    );
    if !labels.not_in_census_examples.is_empty() {
        let some = &labels.not_in_census_examples
            [..EXAMPLES_SHOWN.min(labels.not_in_census_examples.len())];
        document.say(format!("Among those not in the census: {}.", some.join(", ")));
    }
    if labels.repeated > 0 {
        let rows = count(labels.repeated, "row");
        document.add(Block::Warning(format!(
            "Left out for repeating an earlier row's domain: {rows}."
        )));
    }
    if labels.unreadable > 0 {
        let problems = labels.problems[..EXAMPLES_SHOWN.min(labels.problems.len())].join("; ");
        document.add(Block::Warning(format!(
            "{} could not be read; {problems}",
            count(labels.unreadable, "label")
        )));
    }
    if !labels.ignored_columns.is_empty() {
        document.say(format!(
            "Columns that were not compared: {}.",
            join_some(&labels.ignored_columns, 8)
        ));
    }
}
