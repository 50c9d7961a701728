//! Renders `census report`: the headline figures, the details, and then the quality checks.

mod adoption;
mod cells;
mod headline;
mod method;
mod quality;
mod robots;

use gatepost_census::report::Report;

use crate::render::document::Document;

pub(crate) fn of_report(report: &Report) -> Document {
    let mut document = Document::default();
    let sections = [
        headline::add_headline,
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
