//! The state file of one target. It is replaced whole, so that a kill leaves the old state or the new.

use std::collections::VecDeque;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use gatepost_files::{AtomicFile, Input, InputError, MAX_INPUT_BYTES, WriteError};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::alert::Alert;
use crate::changes::KnownState;
use crate::error::WatchError;

const VERSION: u64 = 1;

#[derive(Deserialize, Serialize)]
pub(crate) struct State {
    version: u64,
    target: Url,
    #[serde(flatten)]
    pub known: KnownState,
    /// The alerts that the webhook has not accepted yet, the oldest first.
    pub outbox: VecDeque<Alert>,
    /// The last alerts that the webhook refused, for the user to read. They are not sent again.
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    pub refused: VecDeque<RefusedAlert>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct RefusedAlert {
    pub reply: String,
    pub alert: Alert,
}

pub(crate) struct StateFile {
    pub path: PathBuf,
    /// Without this lock, two overlapping runs from cron would both raise each alert.
    _lock: File,
}

impl StateFile {
    pub(crate) fn open(folder: &Path, target: &Url) -> Result<(Self, State), WatchError> {
        let path = folder.join(file_name(target));
        let lock = std::fs::create_dir_all(folder)
            .and_then(|()| File::create(path.with_extension("lock")));
        let lock = lock.map_err(WriteError::at(&path))?;
        // Some network file systems have no locks, and the watch goes on without one there.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(WatchError::Busy(Box::new(target.clone())));
        }
        let input = Input::File(path.clone());
        let state = match input.read(4 * MAX_INPUT_BYTES) {
            Err(InputError::NotFound(_)) => State {
                version: VERSION,
                target: target.clone(),
                known: KnownState::default(),
                outbox: VecDeque::new(),
                refused: VecDeque::new(),
            },
            bytes => parse(&bytes?, input)?,
        };
        Ok((Self { path, _lock: lock }, state))
    }

    pub(crate) fn save(&self, state: &State) -> Result<(), WriteError> {
        let json = serde_json::to_vec_pretty(state)
            .map_err(|error| WriteError::at(&self.path)(error.into()))?;
        AtomicFile::with_contents(&self.path, json)?.commit()
    }
}

fn parse(bytes: &[u8], input: Input) -> Result<State, WatchError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    match serde_json::from_slice(bytes) {
        Ok(Versioned { version }) if version > VERSION => Err(WatchError::Newer(input)),
        _ => serde_json::from_slice(bytes).map_err(|_| WatchError::Damaged(input)),
    }
}

/// The name has the host, for people to read, and a hash of the whole URL to tell targets apart.
fn file_name(target: &Url) -> String {
    let host = target.host_str().unwrap_or_default();
    let host = host.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    format!("{host:.100}-{:016x}.json", xxhash_rust::xxh3::xxh3_64(target.as_str().as_bytes()))
}
