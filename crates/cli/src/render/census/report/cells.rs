//! Table cells that several sections of the report share.

use gatepost_census::report::{Adoption, CountAndShare};

use crate::render::document::{Entry, Percent, Tone, row};

pub(super) const ADOPTION_HEADINGS: [&str; 2] = ["Of definite answers", "Of reachable domains"];

pub(super) fn share(CountAndShare { fraction, interval, .. }: CountAndShare) -> Percent {
    Percent { fraction, interval }
}

/// Makes a row with a name, its count, and its share as a bar.
pub(super) fn counted(name: impl Into<Entry>, portion: CountAndShare, tone: Tone) -> Vec<Entry> {
    vec![name.into(), portion.count.into(), Entry::Bar(share(portion), tone)]
}

pub(super) fn adoption_row(name: impl Into<Entry>, count: usize, adoption: Adoption) -> Vec<Entry> {
    let [of_definite, of_reachable] = adoption.portions().map(share);
    row![name.into(), count, Entry::Bar(of_definite, Tone::Blue), of_reachable]
}
