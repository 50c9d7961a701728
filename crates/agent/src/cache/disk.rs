//! A folder of small JSON files that several processes share. Whatever is damaged or of another
//! version is a miss, and whatever cannot be written is only not kept.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gatepost_text::Draft;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const VERSION: u32 = 1;
const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILE_BYTES: u64 = 64 << 20;
/// A process prunes at its first write, and after every so many.
const PRUNE_EVERY: usize = 256;
const PREFIX: &str = "gatepost-";

#[derive(Deserialize, Serialize)]
struct Entry<T> {
    version: u32,
    key: String,
    value: T,
}

pub(crate) struct Disk {
    folder: PathBuf,
    /// Keeps apart the entries of clients for which a name leads elsewhere.
    partition: String,
    writes: AtomicUsize,
    problem: OnceLock<String>,
}

impl Disk {
    pub(crate) fn new(folder: PathBuf, partition: String) -> Self {
        Self { folder, partition, writes: AtomicUsize::new(0), problem: OnceLock::new() }
    }

    /// Why something could not be kept, if that has happened.
    pub(crate) fn problem(&self) -> Option<&String> {
        self.problem.get()
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        decode(&File::open(self.path(key)).ok()?)
    }

    pub(crate) fn write(&self, key: &str, value: &impl Serialize) {
        self.attempt(|| {
            self.prepare()?;
            let draft = Draft::holding(&self.path(key), encode(key, value)?);
            draft.and_then(Draft::keep_unsynced).map_err(io::Error::other)
        });
    }

    /// Replaces a value with what `change` gives, if anything, while other processes wait. Unless it
    /// `may_create` one, nothing is done for an entry that does not exist.
    pub(crate) fn update<T: DeserializeOwned + Serialize>(
        &self,
        key: &str,
        may_create: bool,
        change: impl FnOnce(Option<T>) -> Option<T>,
    ) {
        let path = self.path(key);
        self.attempt(|| {
            match path.exists() {
                false if may_create => self.prepare()?,
                false => return Ok(()),
                true => {}
            }
            let mut file =
                File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            file.lock()?;
            let Some(value) = change(decode(&file)) else { return Ok(()) };
            file.set_len(0).and_then(|()| file.rewind())?;
            file.write_all(&encode(key, &value)?)
        });
    }

    fn attempt(&self, work: impl FnOnce() -> io::Result<()>) {
        if let Err(error) = work() {
            let _ = self
                .problem
                .set(format!("nothing is cached in {} ({error})", self.folder.display()));
        }
    }

    fn prepare(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        if self.writes.fetch_add(1, Relaxed).is_multiple_of(PRUNE_EVERY) {
            prune(&self.folder, MAX_FILES)?;
        }
        Ok(())
    }

    fn path(&self, key: &str) -> PathBuf {
        let digest = Sha256::digest(format!("{VERSION} {} {key}", self.partition));
        self.folder.join(format!("{PREFIX}{}.json", hex::encode(&digest[..16])))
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

/// Removes the oldest of our own files. The folder may hold others.
fn prune(folder: &Path, max_files: usize) -> io::Result<()> {
    let is_ours = |name: &str| {
        let hash = name.strip_prefix(PREFIX).and_then(|name| name.strip_suffix(".json"));
        hash.is_some_and(|hash| hex::decode(hash).is_ok_and(|bytes| bytes.len() == 16))
    };
    let entries = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    let mut files = Vec::from_iter(entries.filter_map(|entry| {
        let about = entry.metadata().ok()?;
        Some((about.modified().ok()?, about.len(), entry.path()))
    }));
    files.sort_unstable();
    let mut bytes = 0;
    for (nth, (_, size, path)) in files.into_iter().rev().enumerate() {
        bytes += size;
        if nth >= max_files || bytes > MAX_BYTES {
            // Another process may have been quicker.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss_and_pruning_spares_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let disk = Disk::new(folder.path().to_owned(), String::new());
        (0..5).for_each(|nth| disk.write(&nth.to_string(), &nth));
        fs::write(disk.path("1"), "{").unwrap();
        fs::write(disk.path("2"), r#"{"version": 2, "key": "2", "value": 2}"#).unwrap();
        assert_eq!(["0", "1", "2"].map(|key| disk.read(key)), [Some(0), None, None]);
        fs::write(folder.path().join("gatepost-key.json"), "").unwrap();
        prune(folder.path(), 2).unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
        assert!(folder.path().join("gatepost-key.json").exists());
    }
}
