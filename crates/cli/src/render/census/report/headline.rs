//! The top of the report: what was measured, the warnings, and the figures to quote.

use gatepost_census::File;
use gatepost_census::report::{CountAndShare, FileReport, Report};
use gatepost_evidence::State;
use gatepost_text::{count, grouped, join_some};

use super::cells::share;
use super::method::dates;
use crate::render::document::{Block, Document, Figure, percent};

pub(super) fn add_headline(document: &mut Document, report: &Report) {
    let Report { method, probed, reachable, .. } = report;
    let noun = if method.archives.is_some() { "host" } else { "domain" };
    document.add(Block::Title(format!("llms.txt and robots.txt on {}", count(*probed, noun))));
    let name = &method.list.name;
    let list = method.plan.list_id.as_ref().map_or(name.clone(), |id| format!("{name} ({id})"));
    let sample = method.plan.sample.map(|_| {
        format!(" It is a sample of the list's {}: shares are weighted by rank band and have 95% intervals, and counts are not weighted.", count(method.list.domains, "domain"))
    });
    document.say(match method.archives {
        Some(_) => format!(
            "A census imported from {list}, captured {}. No control request was made.",
            dates(method)
        ),
        None => format!(
            "A census of {list}, probed {}. {} of its domains gave an HTTP response.{}",
            dates(method),
            grouped(*reachable),
            sample.unwrap_or_default()
        ),
    });
    report.warnings.iter().for_each(|warning| document.warn(warning));
    let lacks_llms =
        method.archives.as_ref().is_some_and(|it| !it.counts.answers.contains_key(&File::Llms));
    let (file, name) =
        if lacks_llms { (File::Robots, "a robots.txt") } else { (File::Llms, "an llms.txt") };
    if method.archives.as_ref().is_none_or(|it| !it.only_successes.contains_key(&file)) {
        add_figures(document, &report.files[&file], name, noun);
    }
}

fn add_figures(document: &mut Document, found: &FileReport, name: &str, noun: &str) {
    let adoption = found.summary.adoption;
    let [of_definite, of_reachable] = adoption.portions();
    let mut figures = vec![
        (of_definite, format!("of {noun}s with a definite answer have {name}"), adoption.definite),
        (of_reachable, format!("of reachable {noun}s have {name}"), adoption.reachable),
    ];
    if adoption.own_site_definite < adoption.definite {
        let label = format!("of definite answers, without {noun}s that redirect to another site");
        figures.push((adoption.own_site_portion(), label, adoption.own_site_definite));
    }
    let figure = |(portion, label, whole): (CountAndShare, String, usize)| {
        let [present, whole] = [portion.count, whole].map(grouped);
        let range = share(portion).range().map(|range| format!("; 95% interval {range}"));
        Figure {
            value: share(portion).value(),
            label,
            note: format!("{present} of {whole}{}", range.unwrap_or_default()),
        }
    };
    document.add(Block::Figures(figures.into_iter().map(figure).collect()));
    let mut unknown = [State::Skipped, State::Blocked, State::Error]
        .map(|state| (found.summary.states.of(state), state));
    unknown.sort_by(|one, other| other.cmp(one));
    let unknown = unknown.iter().filter(|(domains, _)| *domains > 0);
    let unknown =
        Vec::from_iter(unknown.map(|(domains, state)| format!("{} {state}", grouped(*domains))));
    let bounds = adoption.bounds.filter(|_| !unknown.is_empty()).map(|bounds| bounds.map(percent));
    let bounds = bounds.map(|[low, high]| format!(
        " The second figure counts the unknown as having no file: {}. They are not a random part, so the true share of the reachable {noun}s may lie anywhere from {low} to {high}.",
        join_some(&unknown, 3)
    ));
    document.say(format!(
        "A definite answer is present or absent.{} Name the denominator with any figure.",
        bounds.unwrap_or_default()
    ));
}
