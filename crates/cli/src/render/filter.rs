//! Renders the summaries of `gatepost filter`.

use gatepost_filter::{Amount, HostCounts, Outcome, Reason, Summary, Unknown};
use gatepost_text::{count, grouped};

use super::document::{Document, Percent, percent, row};

pub(crate) fn of_filter(summary: &Summary, is_annotated: bool) -> Document {
    let (mut document, Summary { all, dropped, unknown, .. }) = (Document::default(), summary);
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    document.say(format!(
        "{} {} of {} ({}), and {} of {} ({}).",
        if is_annotated {
            "Every row is passed on. Without --annotate this would drop"
        } else {
            "Dropped"
        },
        grouped(dropped.documents),
        count(all.documents, "document"),
        percent(share(dropped.documents, all.documents)),
        grouped(dropped.bytes),
        count(all.bytes, "byte"),
        percent(share(dropped.bytes, all.bytes)),
    ));
    let unknown_are = if summary.unknown_are == Unknown::Keep { "kept" } else { "dropped" };
    let row = |(&reason, amount): (&Reason, &Amount)| {
        let decision = match reason.outcome() {
            Outcome::Unknown => format!("unknown, {unknown_are}"),
            outcome => <&str>::from(outcome).to_owned(),
        };
        let of_all = Percent::from(Some(share(amount.documents, all.documents)));
        row![
            decision,
            <&str>::from(reason),
            amount.documents,
            of_all,
            amount.bytes,
            reason.describe()
        ]
    };
    document.grid(
        &["Decision", "Reason", "Documents", "Share", "Bytes", "Meaning"],
        summary.reasons.iter().map(row),
    );
    if unknown.documents > 0 && summary.unknown_are == Unknown::Keep && !is_annotated {
        document.say(format!(
            "Kept with no definite answer: {}. --unknown drop drops those.",
            count(unknown.documents, "document")
        ));
    }
    summary.notes.iter().for_each(|note| document.say(note));
    document
}

pub(crate) fn of_hosts(counts: &HostCounts) -> Document {
    let mut document = Document::default();
    let (hosts, documents) = (count(counts.hosts, "host"), count(counts.documents, "document"));
    document.say(format!(
        "{hosts} to probe, with {} of {documents}.",
        grouped(counts.documents_of_hosts)
    ));
    for (documents, why) in [
        (counts.answered, "whose host has a definite answer already"),
        (
            counts.cannot_be_probed,
            "with no URL, or at an IP address or a port, which a census does not probe",
        ),
    ] {
        if documents > 0 {
            document.say(format!("Left out: {} {why}.", count(documents, "document")));
        }
    }
    document
}
