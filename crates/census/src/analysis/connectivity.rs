//! Checks that a cross-check's client had a working network. If not, its failures mean nothing.

use gatepost_text::{count, grouped};

use crate::model::{File, ObservedFile};

#[derive(Default)]
pub(super) struct Connectivity {
    /// How many domains answered us. `missed` counts those that did not answer the other client.
    alive: usize,
    missed: usize,
    /// How many domains answered only the other client.
    pub revived: usize,
    /// The other client's first error on a domain that answered us, and its first on any other.
    errors: [Option<String>; 2],
}

impl Connectivity {
    pub(super) fn add(&mut self, ours: ObservedFile<'_>, theirs: ObservedFile<'_>) {
        let [is_alive, has_answered] = [ours, theirs].map(|it| it.observation.origin.is_some());
        self.alive += usize::from(is_alive);
        self.missed += usize::from(is_alive && !has_answered);
        self.revived += usize::from(!is_alive && has_answered);
        let error = &mut self.errors[usize::from(!is_alive)];
        if !has_answered && error.is_none() {
            *error = theirs.observation.file(File::Robots).and_then(|it| it.result.error.clone());
        }
    }

    pub(super) fn problem(&self) -> Option<String> {
        let error = self.errors.iter().flatten().next()?;
        let finding = match (self.alive, self.revived) {
            (0, 0) => "any domain".to_owned(),
            (alive, _) if self.missed * 2 > alive => {
                format!(
                    "{} of the {} that answered gatepost",
                    grouped(self.missed),
                    count(alive, "domain")
                )
            }
            _ => return None,
        };
        Some(format!(
            "The other client had no response from {finding} ({error}), so this shows nothing. Check --client, --proxy and the network flags."
        ))
    }
}
