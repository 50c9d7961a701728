//! Answers `check`'s requests from a build folder, with the files that `serve` would give.

use std::path::{Path, PathBuf};

use gatepost_evidence::{BodyEnd, Cause, Exchange, Failure, Headers, Request, Response};
use gatepost_files::Input;
use url::Url;

/// How many directories deep to look for more llms.txt files.
const MAX_DEPTH: usize = 12;

pub(super) struct Folder {
    /// The path as the user gave it, which is how reports name files.
    root: PathBuf,
    files: gatepost_site::Folder,
}

impl Folder {
    /// The folder `root`, which is to be published at `base`.
    pub(super) fn new(root: &Path, base: &Url) -> Self {
        Self { root: root.to_owned(), files: gatepost_site::Folder::new(root, base.path()) }
    }

    /// Whether a URL of the site lies in the part that this folder provides.
    pub(super) fn holds(&self, url: &Url) -> bool {
        self.files.covers(url.path())
    }

    pub(super) fn fetch(&self, request: Request) -> Exchange {
        let mut response = Response::new(request.url.clone(), 404, Headers::default(), Vec::new());
        if let Some(path) = self.find(&request.url) {
            response.status = 200;
            response.body = match Input::File(path).read_start(request.max_bytes + 1) {
                Ok(body) => body,
                Err(error) => {
                    return Exchange::refused(
                        request,
                        Failure::new(Cause::Local, error.to_string()),
                    );
                }
            };
        }
        if response.body.len() > request.max_bytes {
            response.body.truncate(request.max_bytes);
            response.end = BodyEnd::Capped;
        }
        Exchange::answered(request, response)
    }

    /// The file that is served for `url`, directly or after a redirect to its directory.
    pub(super) fn find(&self, url: &Url) -> Option<PathBuf> {
        Some(self.root.join(self.files.resolve(url.path())?.file.name))
    }

    /// The URL of each llms.txt in a subdirectory, the shallowest first.
    pub(super) fn nested_llms_txt(&self, base: &Url) -> Vec<Url> {
        let (mut found, mut pending) = (Vec::new(), vec![(self.root.clone(), base.clone(), 0)]);
        while let Some((directory, url, depth)) = pending.pop() {
            for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && !name.starts_with('.')
                    && name != "node_modules";
                if !(is_folder && depth < MAX_DEPTH || name == "llms.txt" && depth > 0) {
                    continue;
                }
                let mut url = url.clone();
                if let Ok(mut segments) = url.path_segments_mut() {
                    segments.pop_if_empty().push(&name);
                }
                if is_folder {
                    pending.push((entry.path(), url, depth + 1))
                } else if self.find(&url).is_some() {
                    found.push(url)
                }
            }
        }
        found.sort_by_key(|url| (url.path().matches('/').count(), url.to_string()));
        found
    }
}
