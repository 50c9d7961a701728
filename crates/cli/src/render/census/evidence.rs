//! Renders stored exchanges and bodies, for `census show` and `census sample`.

use gatepost_census::{
    DomainDetails, Excerpt, ObservationDetails, Role, SampledFile, StoredEnd, StoredExchange,
    StoredVerdict,
};
use gatepost_text::{count, grouped, join_some};

use crate::render::document::{Block, Document};

pub(crate) fn of_domain(details: &DomainDetails, has_headers: bool) -> Document {
    let mut document = Document::default();
    document.add(Block::Title(details.domain.clone()));
    let states =
        details.files.iter().map(|(file, it)| (file.file_name(), Some(verdict(&it.verdict))));
    let stances = details.stances.as_object().into_iter().flatten();
    let blocked = stances.filter(|(_, stance)| stance["access"] == "blocked");
    let blocked = Vec::from_iter(blocked.map(|(token, _)| token));
    let others = [
        ("blocks", (!blocked.is_empty()).then(|| join_some(&blocked, 8))),
        ("rank", details.rank.map(|rank| grouped(rank as usize))),
        ("control groups", (!details.controls.is_empty()).then(|| details.controls.join(", "))),
    ];
    document.add(known_facts(states.chain(others)));
    details.history.iter().for_each(|probed| add_observation(&mut document, probed, has_headers));
    document
}

fn add_observation(document: &mut Document, probed: &ObservationDetails, has_headers: bool) {
    let ObservationDetails { pass, probed_at, worker, .. } = probed;
    let attempts = count(probed.attempts as usize, "attempt");
    document.heading(format!("{pass} at {probed_at}, by {worker}, in {attempts}"));
    let steps = probed.exchanges.iter().flat_map(|exchange| steps(exchange, has_headers));
    document.add(Block::Facts(steps.collect()));
    // An import stores each answer with a placeholder for the other file.
    for (file, excerpt) in
        probed.files.iter().filter(|(_, it)| it.result.verdict.reason != "not-asked")
    {
        let marker = if probed.current.contains(file) { " (current)" } else { "" };
        document.add(quote(&format!("{}{marker}", file.file_name()), excerpt));
    }
    for revision in &probed.revisions {
        let (file, was) = (revision.file.file_name(), verdict(&revision.verdict));
        let time = revision.replaced_at.to_the_second();
        document.say(format!("Until it was judged again on {time} UTC, {file} was {was}."));
    }
}

/// Lists the request, each redirect, the last response, and any error.
fn steps(exchange: &StoredExchange<'_>, has_headers: bool) -> Vec<(String, String)> {
    let purpose = match exchange.role {
        Role::LlmsControl | Role::LlmsFullControl => ", the control request",
        Role::OtherRobots => ", for a redirect",
        _ => "",
    };
    let (url, elapsed) = (&exchange.url, grouped(exchange.elapsed as usize));
    let mut steps = vec![("GET".to_owned(), format!("{url} ({elapsed} ms{purpose})"))];
    for hop in &exchange.hops {
        let target = hop.target.as_deref().unwrap_or("nowhere");
        steps.push((format!("  {}", hop.status), format!("to {target}")));
    }
    if let Some(response) = &exchange.response {
        let content_type = response.headers.iter().find(|(name, _)| name == "content-type");
        let notes = [
            content_type.map(|(_, value)| value.to_string()),
            response.address.map(|address| format!("from {address}")),
            (response.end != StoredEnd::Complete).then(|| format!("body {}", response.end)),
        ];
        let is_last_hop = exchange.error.is_some()
            && exchange.hops.last().is_some_and(|hop| hop.status == response.status);
        if !is_last_hop {
            steps.push((format!("  {}", response.status), join_known(notes)));
        }
        let headers = response.headers.iter().filter(|_| has_headers);
        steps.extend(headers.map(|(name, value)| (String::new(), format!("{name}: {value}"))));
    }
    if let Some(error) = &exchange.error {
        steps.push(("  error".to_owned(), format!("{}: {}", error.cause, error.detail)));
    }
    steps
}

pub(crate) fn of_sampled_file(SampledFile { domain, file, excerpt, .. }: &SampledFile) -> Document {
    let mut document = Document::default();
    document.add(quote(&format!("{domain}/{}", file.file_name()), excerpt));
    document
}

pub(super) fn quote(subject: &str, Excerpt { result, body, lines_left_out }: &Excerpt) -> Block {
    let notes = [
        Some(verdict(&result.verdict)),
        result.status.map(|status| format!("status {status}")),
        result.error.clone(),
        (*lines_left_out > 0).then(|| format!("{} not shown", count(*lines_left_out, "line"))),
    ];
    let caption = format!("{subject}: {}", join_known(notes));
    Block::Quote { caption, text: body.clone().unwrap_or_default() }
}

/// Formats a verdict, as in `absent (html, parked)` or `present`.
pub(super) fn verdict(StoredVerdict { state, reason, kind }: &StoredVerdict) -> String {
    let words = Some(reason).filter(|reason| *reason != "ok").into_iter().chain(kind);
    match Vec::from_iter(words.map(String::as_str)).join(", ").as_str() {
        "" => state.to_string(),
        words => format!("{state} ({words})"),
    }
}

/// Joins with commas the parts that are there.
pub(super) fn join_known(parts: impl IntoIterator<Item = Option<String>>) -> String {
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// Lists the facts that have a value.
pub(super) fn known_facts<'n>(facts: impl Iterator<Item = (&'n str, Option<String>)>) -> Block {
    Block::Facts(facts.filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
}
