//! The channel from the scheduler to the thread that stores results or sends them to Redis.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::analyser::Analyser;
use super::domain_probes::DomainProbes;
use crate::model::{Notice, Observation, StoredNotice, Tally};

/// The receiver polls this often, which is cheaper than being woken for each domain.
const POLL_EVERY: Duration = Duration::from_millis(25);
/// The scheduler starts no domain while this much is waiting in the channel.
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
struct ChannelState {
    stored: Mutex<Tally>,
    queued_bytes: AtomicUsize,
    is_receiver_gone: AtomicBool,
}

impl ChannelState {
    fn stored(&self) -> MutexGuard<'_, Tally> {
        self.stored.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `tally` counts what was stored before this channel was made.
pub(crate) fn result_channel(analyser: Analyser, tally: Tally) -> (ResultSender, ResultReceiver) {
    let (sender, messages) = mpsc::channel();
    let shared = Arc::new(ChannelState { stored: tally.into(), ..ChannelState::default() });
    (
        ResultSender { messages: sender, shared: Arc::clone(&shared) },
        ResultReceiver { messages, shared, analyser, is_finished: false },
    )
}

pub(crate) struct ResultSender {
    messages: Sender<Message>,
    shared: Arc<ChannelState>,
}

impl ResultSender {
    pub(super) fn record(&self, domain: i64, attempts: u32, probes: Box<DomainProbes>) {
        self.shared.queued_bytes.fetch_add(probes.bytes(), Relaxed);
        // If the receiver is gone, its own thread reports the error.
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

    /// Returns the tally that the receiver last published.
    pub(super) fn tally(&self) -> Tally {
        self.shared.stored().clone()
    }
}

/// Analyses the probes that it receives. Dropping it stops the scheduler.
pub(crate) struct ResultReceiver {
    messages: Receiver<Message>,
    shared: Arc<ChannelState>,
    analyser: Analyser,
    is_finished: bool,
}

impl ResultReceiver {
    /// Returns the next message, or `None` once the time is `due` or the channel is finished.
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

    /// Whether the scheduler has ended and every message has been received.
    pub(crate) fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub(crate) fn tally(&self) -> Tally {
        self.shared.stored().clone()
    }

    /// Tells the scheduler what has been safely stored or delivered, for its progress reports.
    pub(crate) fn publish(&self, tally: &Tally) {
        self.shared.stored().clone_from(tally);
    }
}

impl Drop for ResultReceiver {
    fn drop(&mut self) {
        self.shared.is_receiver_gone.store(true, Relaxed);
    }
}
