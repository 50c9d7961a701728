//! The thread that analyses and stores visits, so that probing waits neither for a large file to be
//! parsed nor for the disk.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use rusqlite::Connection;

use super::writer::Writer;
use super::{Census, StoreError};
use crate::observation::Analyser;
use crate::probe::Visit;
use crate::{Notice, Tally};

/// What a crash can cost. Those domains are probed again.
const COMMIT_EVERY: Duration = Duration::from_millis(500);
/// The thread looks for work this often, which is cheaper than being woken for each visit.
const NAP: Duration = Duration::from_millis(25);
/// With this much waiting to be stored, no domain is started.
const MAX_QUEUED_BYTES: usize = 32 << 20;

enum Message {
    Visit { domain: i64, attempts: u32, visit: Box<Visit> },
    Notice(Notice, SystemTime),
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
    /// `settings` is JSON, and is stored with the sitting.
    pub(crate) fn start(
        census: Census,
        analyser: Analyser,
        settings: String,
    ) -> Result<Self, StoreError> {
        let shared =
            Arc::new(Shared { committed: Mutex::new(census.tally()?), queued_bytes: 0.into() });
        let (messages, inbox) = mpsc::channel();
        let theirs = Arc::clone(&shared);
        let thread = thread::spawn(move || {
            census.attempt(|connection| {
                store_all(connection, &inbox, analyser, &settings, &theirs)
            })?;
            Ok(census)
        });
        Ok(Self { messages, shared, thread })
    }

    pub(crate) fn record(&self, domain: i64, attempts: u32, visit: Box<Visit>) {
        self.shared.queued_bytes.fetch_add(visit.bytes(), Relaxed);
        // If the thread has failed, `finish` says why.
        let _ = self.messages.send(Message::Visit { domain, attempts, visit });
    }

    pub(crate) fn note(&self, notice: &Notice) {
        let _ = self.messages.send(Message::Notice(notice.clone(), SystemTime::now()));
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
    connection: &Connection,
    inbox: &Receiver<Message>,
    mut analyser: Analyser,
    settings: &str,
    shared: &Shared,
) -> rusqlite::Result<()> {
    let (mut writer, mut tally) =
        (Writer::begin_sitting(connection, settings)?, shared.committed().clone());
    let mut is_open = true;
    while is_open {
        let (transaction, due) =
            (connection.unchecked_transaction()?, Instant::now() + COMMIT_EVERY);
        while is_open && Instant::now() < due {
            match inbox.try_recv() {
                Ok(Message::Visit { domain, attempts, visit }) => {
                    let observation = analyser.observe(&visit);
                    writer.append(domain, attempts, &observation)?;
                    observation.files.iter().for_each(|found| {
                        tally.add(found.file, found.verdict.state, found.verdict.reason.name())
                    });
                    shared.queued_bytes.fetch_sub(visit.bytes(), Relaxed);
                }
                Ok(Message::Notice(notice, at)) => writer.note(&notice, at)?,
                Err(TryRecvError::Empty) => thread::sleep(NAP),
                Err(TryRecvError::Disconnected) => is_open = false,
            }
        }
        transaction.commit()?;
        shared.committed().clone_from(&tally);
    }
    writer.end_sitting()
}
