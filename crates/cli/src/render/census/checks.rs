//! Renders a cross-check, by another client or against outside labels.

use gatepost_census::{
    Comparison, CrosscheckOutput, CrosscheckResult, CrosscheckSetup, Disagreement, Excerpt,
    WithStats,
};
use gatepost_text::{count, grouped, join_some, shorten};

use super::{evidence, summary};
use crate::render::document::{Document, Percent, row};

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
    document.subheading(format!("By {}", evidence::join_known(how)));
    document.say(format!(
        "On {} UTC it fetched {} of a sample of {}, drawn with seed {} in equal shares from each state of {}. \
        Agreement leaves out the times that it was refused, or got no answer where the run has one.",
        checked.created_at.to_the_second(), grouped(checked.probed), count(checked.selected, "domain"), draw.seed, draw.file.file_name()
    ));
    if let Some(problem) = &checked.problem {
        return document.warn(problem);
    }
    for (file, states) in checked.files.iter().rev() {
        let rows = states.iter().map(|(state, it)| {
            let counts = [it.sampled, it.agreed, it.disagreed, it.refused, it.unanswered];
            row![state.to_string(), Percent::from(it.agreement); counts]
        });
        let name = file.file_name();
        document.grid(
            &[name, "Agreement", "Asked", "Agreed", "Disagreed", "Refused", "No answer"],
            rows,
        );
    }
    let Some(alive) = &checked.unreachable else { return };
    let scaled = |fraction: f64| grouped((fraction * alive.population as f64).round() as usize);
    let bounds = alive.share.interval.map(|bounds| bounds.map(scaled));
    let range =
        bounds.map_or_else(String::new, |[low, high]| format!(" (95% interval {low} to {high})"));
    let asked = count(alive.sampled, "unreachable domain");
    let share = Percent::from(Some(alive.share.fraction));
    let [answered, all, estimate] =
        [alive.answered, alive.population, alive.estimated_alive].map(grouped);
    document.say(format!("Of {asked} that it asked, {answered} answered: {share}. So of all {all}, about {estimate} are alive{range}."));
}

pub(super) fn add_disagreements(document: &mut Document, checked: &CrosscheckResult, most: usize) {
    let all: usize = checked.files.values().flatten().map(|(_, counts)| counts.disagreed).sum();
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
    let rows = labels.subjects.iter().map(|(subject, it)| {
        row![&**subject, Percent::from(it.agreement), it.agreed, it.disagreed, it.unknown]
    });
    document.long_grid(20, &["Column", "Agreement", "Agreed", "Disagreed", "Unknown"], rows);
    let some = |all: &[String], separator| all[..EXAMPLES_SHOWN.min(all.len())].join(separator);
    let rows = labels.subjects.iter().flat_map(|(subject, compared)| {
        let mismatches = compared.disagreements.iter();
        mismatches
            .map(|it| row![&**subject, &*it.ours, &*it.theirs, it.count, some(&it.domains, ", ")])
    });
    let headings = ["Column", "Ours", "Theirs", "Domains", "Such as"];
    document.long_grid(DISAGREEMENTS_SHOWN, &headings, rows);
    if !labels.not_in_census_examples.is_empty() {
        let examples = some(&labels.not_in_census_examples, ", ");
        document.say(format!("Among those not in the census: {examples}."));
    }
    if labels.repeated > 0 {
        let rows = count(labels.repeated, "row");
        document.warn(format!("Left out for repeating an earlier row's domain: {rows}."));
    }
    if labels.unreadable > 0 {
        let (unread, problems) = (count(labels.unreadable, "label"), some(&labels.problems, "; "));
        document.warn(format!("{unread} could not be read; {problems}"));
    }
    if !labels.ignored_columns.is_empty() {
        let columns = join_some(&labels.ignored_columns, 8);
        document.say(format!("Columns that were not compared: {columns}."));
    }
}
