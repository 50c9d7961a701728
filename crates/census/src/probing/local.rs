//! Probes and stores in one process. Storing has its own thread, so that requests never wait for
//! analysis or for the disk.

use std::time::{Duration, Instant};

use super::monitor::Monitor;
use super::prober::Prober;
use super::results::{ResultMessage, ResultReceiver, result_channel};
use super::scheduler::{Canaries, Scheduler};
use super::session::{SessionStats, SessionWork};
use super::settings::NodeSettings;
use crate::error::{CensusError, StoreError, StoreResult};
use crate::model::{Pass, SessionInfo, Tally};
use crate::store::{self, Census, Writer};

/// A crash loses at most this much work, which is then probed again.
const COMMIT_EVERY: Duration = Duration::from_millis(500);

/// Probes the pending domains. The storing thread owns the census meanwhile, so it is returned.
pub(crate) async fn probe_locally(
    census: Census,
    SessionWork { pass, settings, mut pending, notices }: SessionWork,
    node: NodeSettings,
    stop: impl Future<Output = ()>,
    monitor: &Monitor,
) -> Result<(Census, SessionStats), CensusError> {
    let prober = Prober::new(&node, &settings)?;
    let before = store::tally_of_pass(&census, pass)?;
    let canaries = Canaries::new(pending.canaries()?, before.domains);
    let (sender, receiver) = result_channel(settings.analyser(), before.clone());
    let session_info = node.session_info(&settings);
    let recorder = std::thread::spawn(move || {
        record(&census, pass, session_info, receiver).map(|tally| (census, tally))
    });
    let scheduler = Scheduler::new(&prober, &mut pending, sender, canaries, monitor);
    let outcome = tokio::select! {
        outcome = scheduler.run(node.cut_notice.into_iter().chain(notices)) => outcome,
        () = stop => Ok(()),
    };
    let (census, after) =
        recorder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let probed_now = after.probed - before.probed;
    outcome.map(|()| (census, SessionStats { probed_now, ..SessionStats::default() }))
}

/// Stores results until the scheduler has ended and the channel is empty.
fn record(
    census: &Census,
    pass: Pass,
    session_info: SessionInfo,
    mut receiver: ResultReceiver,
) -> StoreResult<Tally> {
    let (mut writer, mut tally) = (Writer::new(census), receiver.tally());
    let session = writer.begin_session(pass, session_info)?;
    while !receiver.is_finished() {
        let due = Instant::now() + COMMIT_EVERY;
        census.atomically::<_, StoreError>(|| {
            while let Some(message) = receiver.next_before(due) {
                match message {
                    ResultMessage::Observation(observation) => {
                        writer.append(&session, &observation)?;
                        tally.count(&observation);
                    }
                    ResultMessage::Notice(notice) => writer.insert_notice(&session, &notice)?,
                }
            }
            Ok(())
        })?;
        tracing::trace!(probed = tally.probed, "committed");
        receiver.publish(&tally);
    }
    writer.end_session(&session).map(|()| tally)
}
