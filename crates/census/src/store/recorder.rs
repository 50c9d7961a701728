//! The thread that analyses and stores visits, so that probing waits neither for a large file to be
//! parsed nor for the disk.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::writer::Writer;
use super::{Census, StoreError};
use crate::history::{Answer, Pass};
use crate::observation::Analyser;
use crate::probe::Visit;
use crate::{Notice, Tally, Time};

/// What a crash can cost. Those domains are probed again.
const COMMIT_EVERY: Duration = Duration::from_millis(500);
/// The thread looks for work this often, which is cheaper than being woken for each visit.
const NAP: Duration = Duration::from_millis(25);
/// With this much waiting to be stored, no domain is started.
const MAX_QUEUED_BYTES: usize = 32 << 20;

enum Message {
    Visit { domain: i64, attempts: u32, visit: Box<Visit> },
    Notice(Notice, Time),
}

/// What is stored with a sitting and its observations.
pub(crate) struct Heading {
    pub pass: Pass,
    pub worker: String,
    /// As JSON.
    pub settings: String,
}

pub(crate) struct Recorder {
    messages: Sender<Message>,
    shared: Arc<Shared>,
    thread: JoinHandle<Result<Census, StoreError>>,
}

struct Shared {
    committed: Mutex<Tally>,
    queued_bytes: AtomicUsize,
}

impl Shared {
    fn committed(&self) -> MutexGuard<'_, Tally> {
        self.committed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Recorder {
    pub(crate) fn start(
        census: Census,
        analyser: Analyser,
        heading: Heading,
    ) -> Result<Self, StoreError> {
        let committed = Mutex::new(census.tally(heading.pass)?);
        let shared = Arc::new(Shared { committed, queued_bytes: 0.into() });
        let (messages, inbox) = mpsc::channel();
        let theirs = Arc::clone(&shared);
        let thread = thread::spawn(move || {
            store_all(&census, &inbox, analyser, &heading, &theirs).map(|()| census)
        });
        Ok(Self { messages, shared, thread })
    }

    pub(crate) fn record(&self, domain: i64, attempts: u32, visit: Box<Visit>) {
        self.shared.queued_bytes.fetch_add(visit.bytes(), Relaxed);
        // If the thread has failed, `finish` says why.
        let _ = self.messages.send(Message::Visit { domain, attempts, visit });
    }

    pub(crate) fn note(&self, notice: &Notice) {
        let _ = self.messages.send(Message::Notice(notice.clone(), Time::now()));
    }

    pub(crate) fn is_behind(&self) -> bool {
        self.shared.queued_bytes.load(Relaxed) > MAX_QUEUED_BYTES
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Of what has been committed.
    pub(crate) fn tally(&self) -> Tally {
        self.shared.committed().clone()
    }

    /// Waits for everything to be stored, and gives the file back.
    pub(crate) fn finish(self) -> Result<(Census, Tally), StoreError> {
        drop(self.messages);
        let census = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok((census, self.shared.committed().clone()))
    }
}

fn store_all(
    census: &Census,
    inbox: &Receiver<Message>,
    mut analyser: Analyser,
    heading: &Heading,
    shared: &Shared,
) -> Result<(), StoreError> {
    let (mut writer, mut tally) = (Writer::new(census)?, shared.committed().clone());
    let sitting = writer.begin_sitting(heading.pass, &heading.settings)?;
    let mut is_open = true;
    while is_open {
        let due = Instant::now() + COMMIT_EVERY;
        census.atomically::<_, StoreError>(|| {
            while is_open && Instant::now() < due {
                match inbox.try_recv() {
                    Ok(Message::Visit { domain, attempts, visit }) => {
                        let observation = analyser.observe(&visit, attempts);
                        writer.append(&sitting, &heading.worker, domain, &observation)?;
                        for Answer { file, verdict, .. } in &observation.judgement.answers {
                            tally.add(*file, verdict.state, &verdict.reason);
                        }
                        shared.queued_bytes.fetch_sub(visit.bytes(), Relaxed);
                    }
                    Ok(Message::Notice(notice, at)) => writer.note(&sitting, &notice, at)?,
                    Err(TryRecvError::Empty) => thread::sleep(NAP),
                    Err(TryRecvError::Disconnected) => is_open = false,
                }
            }
            Ok(())
        })?;
        shared.committed().clone_from(&tally);
    }
    writer.end_sitting(sitting)
}
