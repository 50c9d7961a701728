//! Answers `check`'s requests from a build folder, with the files that `serve` would give.

use std::path::{Path, PathBuf};

use gatepost_evidence::{BodyEnd, Cause, Exchange, Failure, Headers, Request, Response};
use gatepost_files::Input;
use gatepost_site::url_of_file;
use url::Url;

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

    pub(super) fn needs_slash(&self, url: &Url) -> bool {
        self.files.resolve(url.path()).is_some_and(|found| found.needs_slash)
    }

    /// The URL of each llms.txt in a subdirectory, the shallowest first.
    pub(super) fn nested_llms_txt(&self, base: &Url) -> Vec<Url> {
        self.files.nested_llms_txt().iter().map(|name| url_of_file(base, name)).collect()
    }
}
