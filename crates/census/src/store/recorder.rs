//! Storing a local run's visits. It has a thread of its own, so that probing waits neither for a
//! large file to be parsed nor for the disk.

use std::time::{Duration, Instant};

use super::{Census, Heading, StoreError, Writer};
use crate::Tally;
use crate::history::Pass;
use crate::schedule::{Delivery, Inbox};

/// What a crash can cost. Those domains are probed again.
const COMMIT_EVERY: Duration = Duration::from_millis(500);

/// Until the scheduler is gone, and all that it sent is stored.
pub(crate) fn record(
    census: &Census,
    pass: Pass,
    heading: Heading,
    mut inbox: Inbox,
) -> Result<Tally, StoreError> {
    let (mut writer, mut tally) = (Writer::new(census), inbox.tally());
    let sitting = writer.begin_sitting(pass, heading)?;
    while !inbox.is_finished() {
        let due = Instant::now() + COMMIT_EVERY;
        census.atomically::<_, StoreError>(|| {
            while let Some(delivery) = inbox.next_before(due) {
                match delivery {
                    Delivery::Observation(observation) => {
                        writer.append(&sitting, &observation)?;
                        tally.count(&observation);
                    }
                    Delivery::Note(note) => writer.note(&sitting, &note)?,
                }
            }
            Ok(())
        })?;
        inbox.publish(&tally);
    }
    writer.end_sitting(&sitting).map(|()| tally)
}
