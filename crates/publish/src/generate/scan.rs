//! The pages of a built site.

use std::collections::HashSet;
use std::path::Path;

use gatepost_evidence::{Headers, Response};
use gatepost_page::MAX_HTML_BYTES;
use gatepost_text::Input;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rayon::prelude::*;
use url::Url;
use walkdir::WalkDir;

use crate::summary::{Contents, Summary, page_key};
use crate::{Policy, PublishError, Skip};

const MAX_PAGES: usize = 200_000;

pub(super) struct Scan {
    /// By their path below the folder, in order.
    pub pages: Vec<(String, Result<Summary, Skip>)>,
    /// Of the page that lists most of the site's own.
    pub contents: Contents,
}

impl Scan {
    pub(super) fn of(folder: &Path, base: &Url, policy: &Policy) -> Result<Self, PublishError> {
        let paths = page_paths(folder)?;
        if paths.is_empty() {
            return Err(PublishError::NoPages(folder.to_owned()));
        }
        let keys = HashSet::<_>::from_iter(paths.iter().map(|path| page_key(&url_of(base, path))));
        let read = |path: String| {
            let body = Input::File(folder.join(&path)).read_start(MAX_HTML_BYTES + 1)?;
            let page = path
                .strip_suffix("index.html")
                .filter(|rest| rest.is_empty() || rest.ends_with('/'))
                .unwrap_or(&path);
            let (summary, mut contents) = Summary::of(
                &Response::new(url_of(base, page), 200, Headers::default(), body),
                policy,
            );
            let mut seen = HashSet::new();
            contents
                .retain(|(_, url)| keys.get(&page_key(url)).is_some_and(|key| seen.insert(key)));
            Ok(Self { pages: vec![(path, summary)], contents })
        };
        paths.into_par_iter().map(read).try_reduce(
            || Self { pages: Vec::new(), contents: Vec::new() },
            |one, other| Ok(one.then(other)),
        )
    }

    fn then(mut self, later: Self) -> Self {
        self.pages.extend(later.pages);
        Self {
            contents: if later.contents.len() > self.contents.len() {
                later.contents
            } else {
                self.contents
            },
            ..self
        }
    }
}

pub(crate) fn url_of(base: &Url, path: &str) -> Url {
    const SPECIAL: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#').add(b'\\').add(b' ');
    let mut url = base.clone();
    url.set_path(&format!("{}{}", base.path(), utf8_percent_encode(path, SPECIAL)));
    url
}

/// In order. Links and dotfiles are not followed, since they may lead out of the site.
pub(crate) fn page_paths(folder: &Path) -> Result<Vec<String>, PublishError> {
    let is_published = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !entry.file_name().as_encoded_bytes().starts_with(b".")
                && entry.file_name() != "node_modules"
    };
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_published) {
        let entry = entry?;
        let path = entry
            .path()
            .strip_prefix(folder)
            .ok()
            .and_then(Path::to_str)
            .map(|path| path.replace(std::path::MAIN_SEPARATOR, "/"));
        paths.extend(path.filter(|path| {
            entry.file_type().is_file() && (path.ends_with(".html") || path.ends_with(".htm"))
        }));
        if paths.len() > MAX_PAGES {
            return Err(PublishError::TooManyPages(folder.to_owned(), MAX_PAGES));
        }
    }
    Ok(paths)
}
