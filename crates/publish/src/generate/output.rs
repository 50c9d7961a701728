//! Writing into a folder that also holds the owner's files. A manifest tells ours from theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use gatepost_text::{Input, InputError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::PublishError;

const MANIFEST: &str = ".gatepost-generated.json";
const VERSION: u32 = 1;

/// By their path below the folder.
pub(super) type Files = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    New,
    Changed,
    Removed,
}

/// It is stored in this form.
#[derive(Deserialize, Serialize)]
struct Manifest {
    version: u32,
    /// The SHA-256 of each. While files are being replaced, both the old and the new.
    files: BTreeMap<String, BTreeSet<String>>,
}

/// A larger file is not one that we wrote.
const MAX_WRITTEN_BYTES: usize = 1 << 30;

pub(super) struct Folder {
    path: PathBuf,
    manifest: Manifest,
}

impl Folder {
    pub(super) fn open(path: &Path) -> Result<Self, PublishError> {
        let manifest = match Input::File(path.join(MANIFEST)).read(MAX_WRITTEN_BYTES) {
            Err(InputError::NotFound(_)) => {
                Some(Manifest { version: VERSION, files: BTreeMap::new() })
            }
            read => read.ok().and_then(|json| serde_json::from_slice(&json).ok()),
        };
        let is_below = |name: &String| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let manifest =
            manifest.filter(|it: &Manifest| it.version == VERSION && it.files.keys().all(is_below));
        Ok(Self {
            manifest: manifest.ok_or_else(|| PublishError::Manifest(path.join(MANIFEST)))?,
            path: path.to_owned(),
        })
    }

    /// Its path, if there is one of that name that we did not write, or that has been edited since.
    pub(super) fn owners(&self, name: &str) -> Option<PathBuf> {
        let path = self.path.join(name);
        (path.symlink_metadata().is_ok() && !self.is_ours(name)).then_some(path)
    }

    pub(super) fn changes(&self, files: &Files) -> BTreeMap<String, Change> {
        let change = |(name, text): (&String, &String)| match self.digest(name) {
            None => Some((name.clone(), Change::New)),
            Some(found) => {
                (found != digest(text.as_bytes())).then(|| (name.clone(), Change::Changed))
            }
        };
        let stale = self
            .manifest
            .files
            .keys()
            .filter(|name| !files.contains_key(*name) && self.is_ours(name));
        let mut changes: BTreeMap<_, _> = files.par_iter().filter_map(change).collect();
        changes.extend(stale.map(|name| (name.clone(), Change::Removed)));
        changes
    }

    /// Twins come before the files that link to them, and go after, so that no link is ever dead.
    pub(super) fn apply(
        mut self,
        files: &Files,
        changes: &BTreeMap<String, Change>,
    ) -> Result<(), PublishError> {
        let digests: BTreeMap<_, _> = files
            .par_iter()
            .map(|(name, text)| (name.clone(), BTreeSet::from([digest(text.as_bytes())])))
            .collect();
        digests.iter().for_each(|(name, new)| {
            self.manifest.files.entry(name.clone()).or_default().extend(new.clone())
        });
        self.write_manifest()?;
        let stage =
            |name: &str| usize::from(!name.ends_with(".md")) + usize::from(name == "llms.txt");
        for now in 0..3 {
            let due = files
                .par_iter()
                .filter(|(name, _)| stage(name) == now && changes.contains_key(*name));
            due.try_for_each(|(name, text)| write_atomically(&self.path.join(name), text))?;
        }
        for path in changes
            .iter()
            .filter(|(_, change)| **change == Change::Removed)
            .map(|(name, _)| self.path.join(name))
        {
            fs::remove_file(&path).map_err(gatepost_text::WriteError::at(&path))?;
        }
        self.manifest.files = digests;
        self.write_manifest()
    }

    fn write_manifest(&self) -> Result<(), PublishError> {
        write_atomically(
            &self.path.join(MANIFEST),
            &format!("{:#}\n", serde_json::json!(self.manifest)),
        )
    }

    fn is_ours(&self, name: &str) -> bool {
        self.manifest
            .files
            .get(name)
            .is_some_and(|ours| self.digest(name).is_some_and(|found| ours.contains(&found)))
    }

    fn digest(&self, name: &str) -> Option<String> {
        let path = self.path.join(name);
        path.symlink_metadata()
            .ok()
            .filter(fs::Metadata::is_file)
            .and_then(|_| Input::File(path).read(MAX_WRITTEN_BYTES).ok())
            .map(|bytes| digest(&bytes))
    }
}

/// The same whatever Git has made of its line ends.
fn digest(bytes: &[u8]) -> String {
    let mut hasher = Sha256::new();
    bytes.split(|&byte| byte == b'\r').for_each(|part| hasher.update(part));
    hex::encode(hasher.finalize())
}

/// A reader sees the old file or the new one.
pub(crate) fn write_atomically(path: &Path, text: &str) -> Result<(), PublishError> {
    Ok(gatepost_text::Draft::holding(path, text)?.keep_unsynced()?)
}
