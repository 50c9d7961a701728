//! A build folder, answering as a static host would.

use std::path::{Component, Path, PathBuf};

use gatepost_evidence::{BodyEnd, Cause, Exchange, Failure, Headers, Request, Response};
use gatepost_text::Input;
use percent_encoding::percent_decode_str;
use url::Url;

/// How deep to look for more llms.txt files.
const MAX_DEPTH: usize = 12;

pub(super) struct Folder {
    root: PathBuf,
    /// The URL path that it is published at, with a final slash.
    prefix: String,
}

impl Folder {
    pub(super) fn new(root: &Path, base: &Url) -> Self {
        Self { root: root.to_owned(), prefix: base.path().to_owned() }
    }

    /// Whether a URL of the site lies in the part that this folder is published as.
    pub(super) fn holds(&self, url: &Url) -> bool {
        self.below(url).is_some()
    }

    pub(super) fn fetch(&self, request: Request) -> Exchange {
        let url = request.url.clone();
        let Some(path) = self.find(&url) else {
            return Exchange::answered(
                request,
                Response::new(url, 404, Headers::default(), Vec::new()),
            );
        };
        match Input::File(path).read_start(request.max_bytes + 1) {
            Ok(mut body) => {
                let end = if body.len() > request.max_bytes {
                    BodyEnd::Capped
                } else {
                    BodyEnd::Complete
                };
                body.truncate(request.max_bytes);
                Exchange::answered(
                    request,
                    Response { end, ..Response::new(url, 200, Headers::default(), body) },
                )
            }
            Err(error) => Exchange::refused(request, Failure::new(Cause::Local, error.to_string())),
        }
    }

    /// The file itself, a directory's index, or the page without its `.html`.
    pub(super) fn find(&self, url: &Url) -> Option<PathBuf> {
        let relative = percent_decode_str(self.below(url)?).decode_utf8().ok()?;
        let stem = relative.trim_end_matches('/');
        let itself = (stem.len() == relative.len()).then(|| stem.to_owned());
        let others = ["/index.html", "/index.htm", ".html"].map(|suffix| format!("{stem}{suffix}"));
        itself
            .into_iter()
            .chain(others)
            .find_map(|relative| self.file(relative.trim_start_matches('/')))
    }

    /// The URL of each llms.txt below the top, in a stable order.
    pub(super) fn nested_llms_txt(&self, base: &Url) -> Vec<Url> {
        let (mut found, mut pending) = (Vec::new(), vec![(self.root.clone(), base.clone(), 0)]);
        while let Some((directory, url, depth)) = pending.pop() {
            for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
                let (name, mut url) =
                    (entry.file_name().to_string_lossy().into_owned(), url.clone());
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && !name.starts_with('.')
                    && name != "node_modules";
                if !(is_folder && depth < MAX_DEPTH || name == "llms.txt" && depth > 0) {
                    continue;
                }
                if let Ok(mut segments) = url.path_segments_mut() {
                    segments.pop_if_empty().push(&name);
                }
                if is_folder {
                    pending.push((entry.path(), url, depth + 1))
                } else {
                    found.push(url)
                }
            }
        }
        found.sort_by_key(|url| (url.path().matches('/').count(), url.to_string()));
        found
    }

    fn below<'u>(&self, url: &'u Url) -> Option<&'u str> {
        url.path()
            .strip_prefix(&self.prefix)
            .or_else(|| (url.path() == self.prefix.trim_end_matches('/')).then_some(""))
    }

    /// An escaped `..` in a link must not lead out of the folder.
    fn file(&self, relative: &str) -> Option<PathBuf> {
        let stays_inside =
            Path::new(relative).components().all(|part| matches!(part, Component::Normal(_)));
        Some(self.root.join(relative)).filter(|path| stays_inside && path.is_file())
    }
}
