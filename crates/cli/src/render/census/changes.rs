//! Renders how states changed: by a recheck, by a reanalysis, or between two runs.

use gatepost_census::{
    Diff, Explanation, File, Reanalysis, RecheckResult, RecheckSummary, Source, Transitions,
};
use gatepost_evidence::State;
use gatepost_text::{count, grouped, join_some};
use strum::IntoEnumIterator;

use super::anomalies::add_unmended;
use super::evidence::verdict;
use super::summary;
use crate::render::document::{Document, percent, row};

const CHANGES_SHOWN: usize = 20;

pub(crate) fn of_recheck(
    RecheckSummary { result: rechecked, stats, anomalies }: &RecheckSummary,
) -> Document {
    let mut document = Document::default();
    if rechecked.selected == 0 {
        document.say("No probed domain matches the selection, so nothing was asked.");
        return document;
    }
    document.say(summary::progress(rechecked.probed, rechecked.selected, *stats));
    rechecked.files.keys().rev().for_each(|&file| add_effect(&mut document, rechecked, file));
    let file = rechecked.selection.filter.file;
    if let Some(effect) = rechecked.files.get(&file) {
        let lead = format!("Reasons why {} had no definite answer this time", file.file_name());
        summary::add_reasons(&mut document, &lead, &effect.unknown_reasons);
    }
    add_unmended(&mut document, anomalies);
    document
}

pub(super) fn add_effect(document: &mut Document, rechecked: &RecheckResult, file: File) {
    let Some(effect) = rechecked.files.get(&file) else { return };
    add_transitions(document, file, &effect.transitions);
    let counts = effect.turned_down.iter().map(|(state, &it)| format!("{} {state}", grouped(it)));
    let counts = join_some(&Vec::from_iter(counts), usize::MAX);
    if !counts.is_empty() {
        document.say(format!(
            "Kept in the history only, since the answers before them say more: {counts}."
        ));
    }
}

/// Adds a table with a row for each state before, and a column for each state after.
fn add_transitions(document: &mut Document, file: File, transitions: &Transitions) {
    let after =
        Vec::from_iter(State::iter().filter(|&state| transitions.count(|_, to| to == state) > 0));
    let before = State::iter().filter(|&state| transitions.count(|from, _| from == state) > 0);
    let headings = Vec::from_iter(after.iter().map(|state| format!("to {state}")));
    let row =
        |from| row![format!("from {from}"); after.iter().map(|&to| transitions.between(from, to))];
    let headings = [file.file_name()].into_iter().chain(headings.iter().map(String::as_str));
    document.grid(&Vec::from_iter(headings), before.map(row));
}

pub(crate) fn of_reanalysis(reanalysis: &Reanalysis) -> Document {
    let mut document = Document::default();
    let Reanalysis { analyser, verdicts_changed, details_changed, stances_changed, .. } =
        *reanalysis;
    let verdicts = count(verdicts_changed, "verdict");
    let details = count(details_changed, "other file");
    let stances = count(stances_changed, "observation");
    let changed = match verdicts_changed + details_changed + stances_changed {
        0 => "nothing".to_owned(),
        _ => format!("{verdicts}, the details of {details}, and the stances of {stances}"),
    };
    let judged = count(reanalysis.observations, "observation");
    let verb = if reanalysis.dry_run { "without --dry-run would change" } else { "changed" };
    document.say(format!("Analyser {analyser} judged {judged} again, and {verb} {changed}."));
    for (&file, moves) in reanalysis.transitions.iter().rev().filter(|(_, it)| it.changed() > 0) {
        add_transitions(&mut document, file, moves);
    }
    let changes = reanalysis.changes.iter();
    let rows = changes
        .map(|it| row![&*it.domain, it.file.file_name(), verdict(&it.from), verdict(&it.to)]);
    document.long_grid(CHANGES_SHOWN, &["Domain", "File", "Was", "Is"], rows);
    if reanalysis.doubtful > 0 {
        document.say(format!(
            "Left standing: {} on bodies of which only the start was kept, and now reads otherwise. \
            `--doubtful FILE` lists those domains for `census recheck --list FILE`.",
            count(reanalysis.doubtful, "verdict")
        ));
    }
    add_unmended(&mut document, &reanalysis.anomalies);
    document
}

pub(crate) fn of_diff(diff: &Diff) -> Document {
    let mut document = Document::default();
    let [only_in_a, only_in_b] = [diff.only_in_a, diff.only_in_b].map(grouped);
    let in_both = count(diff.in_both, "domain");
    document.say(format!("{in_both} in both runs, {only_in_a} only in A, {only_in_b} only in B"));
    diff.caveats.iter().for_each(|caveat| document.warn(caveat));
    for (&file, file_diff) in diff.files.iter().rev() {
        let (changes, own) = (&file_diff.all, &file_diff.of_own_site);
        let [gained, lost, kept, unknown] =
            [changes.gained, changes.lost, changes.kept, changes.unknown].map(grouped);
        document.heading(file.file_name());
        document.say(format!("{gained} gained, {lost} lost, {kept} kept. Unknown in one run or both, and so neither gained nor lost: {unknown}."));
        if let Some([before, after]) = changes.shares_present.map(|shares| shares.map(percent)) {
            let definite = count(diff.in_both - changes.unknown, "domain");
            document.say(format!("Of the {definite} with a definite answer in both runs, {before} had it in A and {after} in B."));
        }
        file_diff.explained_by.iter().for_each(|explanation| document.say(explained(explanation)));
        if (own.gained, own.lost, own.kept) != (changes.gained, changes.lost, changes.kept) {
            let [gained, lost, kept] = [own.gained, own.lost, own.kept].map(grouped);
            let shares = own.shares_present.map(|shares| shares.map(percent));
            let shares = shares
                .map(|[before, after]| format!(", from {before} to {after}"))
                .unwrap_or_default();
            document.say(format!("Without the domains that redirect to another site: {gained} gained, {lost} lost, {kept} kept{shares}."));
        }
        add_transitions(&mut document, file, &changes.transitions);
    }
    if !diff.stances.is_empty() {
        let mut stances = Vec::from_iter(&diff.stances);
        stances.sort_by_key(|(_, changes)| std::cmp::Reverse(changes.tightened + changes.loosened));
        let rows =
            stances.iter().map(|(token, it)| row![token.as_str(), it.tightened, it.loosened]);
        document.heading("Stances");
        document.long_grid(CHANGES_SHOWN, &["Crawler", "Tightened", "Loosened"], rows);
    }
    document
}

fn explained(Explanation { change, source, domains, of }: &Explanation) -> String {
    let source = match source {
        Source::Host { host } => format!("redirect to one host, {host}"),
        Source::Vendor { vendor, guessed: false } => {
            format!("have the file of one vendor, {vendor}")
        }
        Source::Vendor { vendor, guessed: true } => {
            format!("have a file in the shape of one vendor's, {vendor}")
        }
        Source::Template { template_of } => {
            format!("have nearly the same file, as on {template_of}")
        }
    };
    format!("Of the {} {change}, {} {source}.", grouped(*of), grouped(*domains))
}
