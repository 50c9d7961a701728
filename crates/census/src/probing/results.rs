//! How results leave the scheduler, for a thread that stores them or sends them on.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::analyser::Analyser;
use super::domain_probes::DomainProbes;
use crate::model::{Notice, Observation, StoredNotice, Tally};

/// The thread looks for work this often, which is cheaper than being woken for each visit.
const POLL_EVERY: Duration = Duration::from_millis(25);
/// With this much waiting, no domain is started.
const MAX_QUEUED_BYTES: usize = 32 << 20;

enum Message {
    DomainProbes { domain: i64, attempts: u32, probes: Box<DomainProbes> },
    Notice(StoredNotice),
}

pub(crate) enum ResultMessage {
    Observation(Observation),
    Notice(StoredNotice),
}

#[derive(Default)]
struct Shared {
    stored: Mutex<Tally>,
    queued_bytes: AtomicUsize,
    is_receiver_gone: AtomicBool,
}

impl Shared {
    fn stored(&self) -> MutexGuard<'_, Tally> {
        self.stored.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `tally` is of what has been kept before.
pub(crate) fn result_channel(analyser: Analyser, tally: Tally) -> (ResultSender, ResultReceiver) {
    let (sender, messages) = mpsc::channel();
    let shared = Arc::new(Shared { stored: tally.into(), ..Shared::default() });
    (
        ResultSender { messages: sender, shared: Arc::clone(&shared) },
        ResultReceiver { messages, shared, analyser, is_finished: false },
    )
}

pub(crate) struct ResultSender {
    messages: Sender<Message>,
    shared: Arc<Shared>,
}

impl ResultSender {
    pub(super) fn record(&self, domain: i64, attempts: u32, probes: Box<DomainProbes>) {
        self.shared.queued_bytes.fetch_add(probes.bytes(), Relaxed);
        // If the inbox is gone, its thread says why.
        let _ = self.messages.send(Message::DomainProbes { domain, attempts, probes });
    }

    pub(super) fn store_notice(&self, notice: &Notice) {
        let _ = self.messages.send(Message::Notice(notice.into()));
    }

    pub(super) fn is_behind(&self) -> bool {
        self.shared.queued_bytes.load(Relaxed) > MAX_QUEUED_BYTES
    }

    pub(super) fn is_receiver_gone(&self) -> bool {
        self.shared.is_receiver_gone.load(Relaxed)
    }

    /// Of what has been kept.
    pub(super) fn tally(&self) -> Tally {
        self.shared.stored().clone()
    }
}

/// Dropping it ends the scheduler.
pub(crate) struct ResultReceiver {
    messages: Receiver<Message>,
    shared: Arc<Shared>,
    analyser: Analyser,
    is_finished: bool,
}

impl ResultReceiver {
    /// `None` once it is `due`, or finished.
    pub(crate) fn next_before(&mut self, due: Instant) -> Option<ResultMessage> {
        while !self.is_finished && Instant::now() < due {
            match self.messages.try_recv() {
                Ok(Message::DomainProbes { domain, attempts, probes }) => {
                    self.shared.queued_bytes.fetch_sub(probes.bytes(), Relaxed);
                    return Some(ResultMessage::Observation(
                        self.analyser.observe(domain, attempts, &probes),
                    ));
                }
                Ok(Message::Notice(notice)) => return Some(ResultMessage::Notice(notice)),
                Err(TryRecvError::Empty) => std::thread::sleep(POLL_EVERY),
                Err(TryRecvError::Disconnected) => self.is_finished = true,
            }
        }
        None
    }

    /// Whether the scheduler is gone, and has nothing more to deliver.
    pub(crate) fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub(crate) fn tally(&self) -> Tally {
        self.shared.stored().clone()
    }

    /// Says what is now safe.
    pub(crate) fn publish(&self, tally: &Tally) {
        self.shared.stored().clone_from(tally);
    }
}

impl Drop for ResultReceiver {
    fn drop(&mut self) {
        self.shared.is_receiver_gone.store(true, Relaxed);
    }
}
