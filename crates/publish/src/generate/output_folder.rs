//! Writes generated files into a folder that also holds the owner's files. A manifest of hashes
//! records which files are generated, so that no other is replaced or removed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use gatepost_files::{AtomicFile, Input, InputError, WriteError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::PublishError;

const MANIFEST_NAME: &str = ".gatepost-generated.json";
const MANIFEST_VERSION: u32 = 1;

/// The text of each generated file, by its path below the folder.
pub(super) type FileTexts = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FileChange {
    New,
    Changed,
    Removed,
}

/// A stored format: later releases must still read it.
#[derive(Deserialize, Serialize)]
struct Manifest {
    version: u32,
    /// The SHA-256 of each generated file. During a run a file has both its old hash and its new
    /// one, so that it is still known after a crash.
    files: BTreeMap<String, BTreeSet<String>>,
}

/// A larger file cannot be a generated one, so it is not hashed.
const MAX_WRITTEN_BYTES: usize = 1 << 30;

pub(super) struct OutputFolder {
    path: PathBuf,
    manifest: Manifest,
}

impl OutputFolder {
    pub(super) fn open(path: &Path) -> Result<Self, PublishError> {
        let file = path.join(MANIFEST_NAME);
        let manifest = match Input::File(file.clone()).read(MAX_WRITTEN_BYTES) {
            Err(InputError::NotFound(_)) => {
                Some(Manifest { version: MANIFEST_VERSION, files: BTreeMap::new() })
            }
            read => read.ok().and_then(|json| serde_json::from_slice(&json).ok()),
        };
        let stays_inside = |name: &String| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let manifest = manifest
            .filter(|it| it.version == MANIFEST_VERSION && it.files.keys().all(stays_inside))
            .ok_or(PublishError::BadManifest(file))?;
        Ok(Self { manifest, path: path.to_owned() })
    }

    /// The path of the file `name`, if it exists and the owner wrote it or has edited it.
    pub(super) fn owner_file(&self, name: &str) -> Option<PathBuf> {
        let path = self.path.join(name);
        (path.symlink_metadata().is_ok() && !self.is_generated(name)).then_some(path)
    }

    /// What must change for the folder to hold `files`, and no other generated file.
    pub(super) fn changes(&self, files: &FileTexts) -> BTreeMap<String, FileChange> {
        let change = |(name, text): (&String, &String)| match self.digest_on_disk(name) {
            None => Some((name.clone(), FileChange::New)),
            Some(found) => {
                (found != digest(text.as_bytes())).then(|| (name.clone(), FileChange::Changed))
            }
        };
        let known = self.manifest.files.keys();
        let stale = known.filter(|name| !files.contains_key(*name) && self.is_generated(name));
        let mut changes: BTreeMap<_, _> = files.par_iter().filter_map(change).collect();
        changes.extend(stale.map(|name| (name.clone(), FileChange::Removed)));
        changes
    }

    /// A file is written before the files that link to it, and removed after they are rewritten, so
    /// that a server never gives a dead link.
    pub(super) fn apply(
        &mut self,
        files: &FileTexts,
        changes: &BTreeMap<String, FileChange>,
    ) -> Result<(), PublishError> {
        let digests: BTreeMap<_, _> = files
            .par_iter()
            .map(|(name, text)| (name.clone(), BTreeSet::from([digest(text.as_bytes())])))
            .collect();
        for (name, new) in &digests {
            self.manifest.files.entry(name.clone()).or_default().extend(new.clone());
        }
        self.write_manifest()?;
        let stage_of = |name: &str| match name {
            _ if name.ends_with(".md") => 0,
            "llms.txt" => 3,
            _ if name.ends_with("/llms.txt") || name == "llms-full.txt" => 2,
            _ => 1,
        };
        for stage in 0..4 {
            files
                .par_iter()
                .filter(|(name, _)| stage_of(name) == stage && changes.contains_key(*name))
                .try_for_each(|(name, text)| self.write(name, text))?;
        }
        for (name, _) in changes.iter().filter(|(_, change)| **change == FileChange::Removed) {
            let path = self.path.join(name);
            fs::remove_file(&path).map_err(WriteError::at(&path))?;
        }
        self.manifest.files = digests;
        self.write_manifest()
    }

    fn write_manifest(&self) -> Result<(), PublishError> {
        self.write(MANIFEST_NAME, &format!("{:#}\n", serde_json::json!(self.manifest)))
    }

    /// The file is replaced atomically, so a server never gives a part of it.
    fn write(&self, name: &str, text: &str) -> Result<(), PublishError> {
        Ok(AtomicFile::with_contents(&self.path.join(name), text)?.commit_unsynced()?)
    }

    fn is_generated(&self, name: &str) -> bool {
        self.manifest.files.get(name).is_some_and(|known| {
            self.digest_on_disk(name).is_some_and(|found| known.contains(&found))
        })
    }

    fn digest_on_disk(&self, name: &str) -> Option<String> {
        let path = self.path.join(name);
        path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        Some(digest(&Input::File(path).read(MAX_WRITTEN_BYTES).ok()?))
    }
}

/// Carriage returns are ignored, since Git may change the line ends of a file that it checks out.
fn digest(bytes: &[u8]) -> String {
    let mut hasher = Sha256::new();
    bytes.split(|&byte| byte == b'\r').for_each(|part| hasher.update(part));
    hex::encode(hasher.finalize())
}
