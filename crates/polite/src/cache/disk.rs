//! A folder of small JSON files that several processes share. A damaged file, or one of another
//! version, is a cache miss. All file I/O runs on the blocking pool, never on the caller's runtime.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use gatepost_files::AtomicFile;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use crate::tasks::run_blocking;

const VERSION: u32 = 1;
const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILE_BYTES: u64 = 64 << 20;
/// A process prunes the folder at its first write, and again after this many.
const WRITES_PER_PRUNE: usize = 256;
/// A lock is held for one small write, so a process that holds it for this long is stuck.
const MAX_LOCK_WAIT: Duration = Duration::from_secs(1);
const FILE_PREFIX: &str = "gatepost-";

#[derive(Deserialize, Serialize)]
struct Entry<T> {
    version: u32,
    key: String,
    value: T,
}

pub(crate) struct DiskCache {
    folder: PathBuf,
    /// Part of every file's name. Clients with different partitions never see each other's entries.
    partition: String,
    writes: AtomicUsize,
    problem: OnceLock<String>,
}

/// Returns the key for a kind of entry that each origin has one of.
pub(crate) fn origin_key(kind: &str, url: &Url) -> String {
    format!("{kind} {}", url.origin().ascii_serialization())
}

impl DiskCache {
    pub(crate) fn new(folder: PathBuf, partition: String) -> Self {
        Self { folder, partition, writes: AtomicUsize::new(0), problem: OnceLock::new() }
    }

    /// The first reason why a value could not be stored.
    pub(crate) fn problem(&self) -> Option<&String> {
        self.problem.get()
    }

    pub(crate) async fn read<T: DeserializeOwned + Send + 'static>(
        &self,
        key: String,
    ) -> Option<T> {
        let path = self.path(&key);
        run_blocking(move || decode(&File::open(path).ok()?)).await
    }

    pub(crate) async fn write(
        self: &Arc<Self>,
        key: String,
        value: impl Serialize + Send + 'static,
    ) {
        let write = move |cache: &Self| {
            cache.prepare_folder()?;
            let file = AtomicFile::with_contents(&cache.path(&key), encode(&key, &value)?);
            file.and_then(AtomicFile::commit_unsynced).map_err(io::Error::other)
        };
        self.run(write).await;
    }

    /// Calls `change` with the stored value, under a lock that other processes respect. `change`
    /// returns the value to store, if any, and a result.
    ///
    /// Returns `None` without calling `change` if the file cannot be locked, or if it is missing
    /// and `may_create` is false.
    pub(crate) async fn update<T: DeserializeOwned + Serialize, R: Send + 'static>(
        self: &Arc<Self>,
        key: String,
        may_create: bool,
        change: impl FnOnce(Option<T>) -> (Option<T>, R) + Send + 'static,
    ) -> Option<R> {
        let update = move |cache: &Self| {
            let path = cache.path(&key);
            match path.exists() {
                false if may_create => cache.prepare_folder()?,
                false => return Ok(None),
                true => {}
            }
            let mut file = open_locked(&path)?;
            let (value, result) = change(decode(&file));
            if let Some(value) = value {
                let written = encode(&key, &value).and_then(|json| {
                    file.set_len(0).and_then(|()| file.rewind())?;
                    file.write_all(&json)
                });
                cache.note_failure(written);
            }
            Ok(Some(result))
        };
        self.run(update).await.flatten()
    }

    async fn run<R: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> io::Result<R> + Send + 'static,
    ) -> Option<R> {
        let cache = Arc::clone(self);
        run_blocking(move || cache.note_failure(work(&cache))).await
    }

    fn note_failure<R>(&self, result: io::Result<R>) -> Option<R> {
        let describe = |error| format!("nothing is cached in {} ({error})", self.folder.display());
        result.map_err(|error| self.problem.set(describe(error))).ok()
    }

    fn prepare_folder(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        if self.writes.fetch_add(1, Relaxed).is_multiple_of(WRITES_PER_PRUNE) {
            prune(&self.folder, MAX_FILES)?;
        }
        Ok(())
    }

    fn path(&self, key: &str) -> PathBuf {
        let digest = Sha256::digest(format!("{VERSION} {} {key}", self.partition));
        self.folder.join(format!("{FILE_PREFIX}{}.json", hex::encode(&digest[..16])))
    }
}

fn open_locked(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if started.elapsed() < MAX_LOCK_WAIT => {
                std::thread::sleep(Duration::from_millis(2));
            }
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::other("another process keeps a file there locked"));
            }
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

fn encode(key: &str, value: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Entry { version: VERSION, key: key.to_owned(), value })?)
}

fn decode<T: DeserializeOwned>(file: &File) -> Option<T> {
    let mut json = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut json).ok()?;
    let entry: Entry<T> = serde_json::from_slice(&json).ok()?;
    (entry.version == VERSION).then_some(entry.value)
}

/// Removes the oldest cache files until the rest are within the limits. Other files are left alone.
fn prune(folder: &Path, max_files: usize) -> io::Result<()> {
    let is_ours = |name: &str| {
        let hash = name.strip_prefix(FILE_PREFIX).and_then(|name| name.strip_suffix(".json"));
        hash.is_some_and(|hash| hex::decode(hash).is_ok_and(|bytes| bytes.len() == 16))
    };
    let entries = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    let mut files = Vec::from_iter(entries.filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    }));
    files.sort_unstable();
    let mut bytes = 0;
    for (nth, (_, size, path)) in files.into_iter().rev().enumerate() {
        bytes += size;
        if nth >= max_files || bytes > MAX_BYTES {
            // Another process may have removed it already.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache_in(folder: &tempfile::TempDir) -> Arc<DiskCache> {
        Arc::new(DiskCache::new(folder.path().to_owned(), String::new()))
    }

    #[tokio::test]
    async fn a_damaged_entry_is_a_miss_and_pruning_spares_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let disk = cache_in(&folder);
        for nth in 0..5 {
            disk.write(nth.to_string(), nth).await;
        }
        fs::write(disk.path("1"), "{").unwrap();
        fs::write(disk.path("2"), r#"{"version": 2, "key": "2", "value": 2}"#).unwrap();
        for (key, expected) in [("0", Some(0)), ("1", None), ("2", None)] {
            assert_eq!(disk.read(key.to_owned()).await, expected);
        }
        fs::write(folder.path().join("gatepost-key.json"), "").unwrap();
        prune(folder.path(), 2).unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
        assert!(folder.path().join("gatepost-key.json").exists());
    }

    /// The runtime has one thread, so the lock is only released if waiting for it leaves that free.
    #[tokio::test]
    async fn waiting_for_a_lock_does_not_block_the_runtime() {
        let folder = tempfile::tempdir().unwrap();
        let disk = cache_in(&folder);
        disk.write("key".to_owned(), 7).await;
        let held = open_locked(&disk.path("key")).unwrap();
        let update = disk.update("key".to_owned(), true, |stored: Option<u8>| (None, stored));
        let (stored, ()) = tokio::join!(biased; update, async { drop(held) });
        assert_eq!((stored, disk.problem()), (Some(Some(7)), None));
    }

    #[tokio::test]
    async fn a_lock_that_is_never_released_is_reported() {
        let folder = tempfile::tempdir().unwrap();
        let disk = cache_in(&folder);
        let _held = open_locked(&disk.path("key")).unwrap();
        assert_eq!(disk.update("key".to_owned(), true, |_: Option<u8>| (None, ())).await, None);
        assert!(disk.problem().unwrap().contains("locked"));
    }
}
