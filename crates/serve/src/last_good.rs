//! The last good copy of an origin's robots.txt or llms.txt, which is served during an outage.

use std::path::{Path, PathBuf};

use gatepost_evidence::{FileKind, Reason, classify};
use gatepost_files::{AtomicFile, Input, MAX_INPUT_BYTES};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

const VERSION: u32 = 1;

/// A stored format: later releases must still read it.
#[derive(Deserialize, Serialize)]
struct StoredCopy {
    version: u32,
    url: Url,
    text: String,
}

/// Whether a body with this verdict can be what the owner published, and is no error message. An owner
/// may empty a file, and may publish an llms.txt that has another form than the usual one.
pub(crate) fn is_good_copy(kind: FileKind, verdict: Reason) -> bool {
    match verdict {
        Reason::Ok | Reason::Empty | Reason::CommentsOnly => true,
        Reason::Converted | Reason::OtherFile => kind != FileKind::Robots,
        _ => false,
    }
}

pub(crate) struct LastGoodCopy {
    kind: FileKind,
    path: PathBuf,
    url_at_origin: Url,
}

impl LastGoodCopy {
    pub(crate) fn new(kind: FileKind, state_dir: &Path, url_at_origin: Url) -> Self {
        let name = hex::encode(&Sha256::digest(url_at_origin.as_str())[..16]);
        Self { kind, path: state_dir.join(format!("{name}.json")), url_at_origin }
    }

    pub(crate) fn read(&self) -> Option<String> {
        let json = Input::named(&self.path).read(MAX_INPUT_BYTES).ok()?;
        let copy: StoredCopy = serde_json::from_slice(&json).ok()?;
        // An earlier release may have stored an error message.
        let is_good = is_good_copy(self.kind, classify(self.kind, copy.text.as_bytes()).reason);
        (copy.version == VERSION && is_good).then_some(copy.text)
    }

    /// Only files at the root are stored. A site may answer for an llms.txt in any directory, and
    /// clients could then fill the disk.
    pub(crate) fn store(&self, text: &str) {
        let is_at_root = self.url_at_origin.path().matches('/').count() == 1;
        if !is_at_root || self.read().as_deref() == Some(text) {
            return;
        }
        let url = self.url_at_origin.clone();
        let json = serde_json::json!(StoredCopy { version: VERSION, url, text: text.to_owned() });
        if let Err(error) = AtomicFile::with_contents(&self.path, json.to_string())
            .and_then(AtomicFile::commit_unsynced)
        {
            tracing::warn!("{error}");
        }
    }

    pub(crate) fn remove(&self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
