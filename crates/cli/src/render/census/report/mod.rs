//! Renders `census report`: the headline figures, the details, and then the quality checks.

mod adoption;
mod cells;
mod method;
mod quality;
mod robots;

use gatepost_census::File;
use gatepost_census::report::{CountAndShare, Report};
use gatepost_text::{count, grouped};

use self::cells::share;
use crate::render::document::{Block, Document, Figure};

pub(crate) fn of_report(report: &Report) -> Document {
    let mut document = Document::default();
    let sections = [
        add_headline,
        adoption::add_states,
        adoption::add_slices,
        adoption::add_authors,
        robots::add_stances,
        robots::add_preferences,
        robots::add_closed_links,
        quality::add_quality,
        quality::add_rechecks,
        quality::add_crosschecks,
        method::add_method,
    ];
    sections.into_iter().for_each(|add| add(&mut document, report));
    document
}

fn add_headline(document: &mut Document, report: &Report) {
    let Report { method, probed, reachable, .. } = report;
    document.add(Block::Title(format!("llms.txt and robots.txt on {}", count(*probed, "domain"))));
    let name = &method.list.name;
    let list = method.plan.list_id.as_ref().map_or(name.clone(), |id| format!("{name} ({id})"));
    let sample = method.plan.sample.map(|_| {
        format!(" It is a sample of the list's {}: shares are weighted by rank band and have 95% intervals, and counts are not weighted.", count(method.list.domains, "domain"))
    });
    document.say(format!(
        "A census of {list}, probed {}. {} of its domains gave an HTTP response.{}",
        method::dates(method),
        grouped(*reachable),
        sample.unwrap_or_default()
    ));
    report.warnings.iter().for_each(|warning| document.warn(warning));
    let adoption = report.files[&File::Llms].summary.adoption;
    let wholes = [
        ("domains with a definite answer", adoption.definite),
        ("reachable domains", adoption.reachable),
    ];
    let figure = |(portion, (name, whole)): (CountAndShare, (&str, usize))| {
        let [present, whole] = [portion.count, whole].map(grouped);
        let range = share(portion).range().map(|range| format!("; 95% interval {range}"));
        Figure {
            value: share(portion).value(),
            label: format!("of {name} have an llms.txt"),
            note: format!("{present} of {whole}{}", range.unwrap_or_default()),
        }
    };
    document.add(Block::Figures(adoption.portions().into_iter().zip(wholes).map(figure).collect()));
    document.say(
        "A definite answer is present or absent. The second figure counts a domain that blocked us or failed \
        as one without the file, though that is unknown. Name the denominator with either.",
    );
}
