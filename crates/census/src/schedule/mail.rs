//! How results leave the scheduler, for a thread that stores them or sends them on.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::event::Note;
use crate::observation::{Analyser, Observation};
use crate::probe::Visit;
use crate::{Notice, Tally};

/// The thread looks for work this often, which is cheaper than being woken for each visit.
const NAP: Duration = Duration::from_millis(25);
/// With this much waiting, no domain is started.
const MAX_QUEUED_BYTES: usize = 32 << 20;

enum Message {
    Visit { domain: i64, attempts: u32, visit: Box<Visit> },
    Note(Note),
}

pub(crate) enum Delivery {
    Observation(Observation),
    Note(Note),
}

#[derive(Default)]
struct Shared {
    kept: Mutex<Tally>,
    queued_bytes: AtomicUsize,
    is_abandoned: AtomicBool,
}

impl Shared {
    fn kept(&self) -> MutexGuard<'_, Tally> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `tally` is of what has been kept before.
pub(crate) fn mail(analyser: Analyser, tally: Tally) -> (Outbox, Inbox) {
    let ((sender, messages), shared) =
        (mpsc::channel(), Arc::new(Shared { kept: tally.into(), ..Shared::default() }));
    (
        Outbox { messages: sender, shared: Arc::clone(&shared) },
        Inbox { messages, shared, analyser, is_finished: false },
    )
}

pub(crate) struct Outbox {
    messages: Sender<Message>,
    shared: Arc<Shared>,
}

impl Outbox {
    pub(super) fn record(&self, domain: i64, attempts: u32, visit: Box<Visit>) {
        self.shared.queued_bytes.fetch_add(visit.bytes(), Relaxed);
        // If the inbox is gone, its thread says why.
        let _ = self.messages.send(Message::Visit { domain, attempts, visit });
    }

    pub(super) fn note(&self, notice: &Notice) {
        let _ = self.messages.send(Message::Note(notice.into()));
    }

    pub(super) fn is_behind(&self) -> bool {
        self.shared.queued_bytes.load(Relaxed) > MAX_QUEUED_BYTES
    }

    pub(super) fn is_abandoned(&self) -> bool {
        self.shared.is_abandoned.load(Relaxed)
    }

    /// Of what has been kept.
    pub(super) fn tally(&self) -> Tally {
        self.shared.kept().clone()
    }
}

/// Dropping it ends the scheduler.
pub(crate) struct Inbox {
    messages: Receiver<Message>,
    shared: Arc<Shared>,
    analyser: Analyser,
    is_finished: bool,
}

impl Inbox {
    /// `None` once it is `due`, or finished.
    pub(crate) fn next_before(&mut self, due: Instant) -> Option<Delivery> {
        while !self.is_finished && Instant::now() < due {
            match self.messages.try_recv() {
                Ok(Message::Visit { domain, attempts, visit }) => {
                    self.shared.queued_bytes.fetch_sub(visit.bytes(), Relaxed);
                    return Some(Delivery::Observation(
                        self.analyser.observe(domain, attempts, &visit),
                    ));
                }
                Ok(Message::Note(note)) => return Some(Delivery::Note(note)),
                Err(TryRecvError::Empty) => std::thread::sleep(NAP),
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
        self.shared.kept().clone()
    }

    /// Says what is now safe.
    pub(crate) fn publish(&self, tally: &Tally) {
        self.shared.kept().clone_from(tally);
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.shared.is_abandoned.store(true, Relaxed);
    }
}
