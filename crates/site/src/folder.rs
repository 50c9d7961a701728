//! A static site on disk. `check`, `generate` and `serve` all find its files through this type.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::page::encode_path;
use crate::resolve::{Resolved, is_published, resolve, resolve_without_redirect};

/// A file of a [`Folder`]. Names are paths below the folder, with `/` between the parts.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct FolderFile {
    /// The name that the URL led to.
    pub name: String,
    /// The name after symbolic links are followed.
    pub real_name: String,
}

#[derive(Clone, Debug)]
pub struct Folder {
    /// Canonical, so that a file's canonical path shows whether it lies inside.
    root: PathBuf,
    /// The URL path at which the folder is published, without a final slash.
    base_path: String,
    /// The canonical paths of further files and directories that no URL finds.
    hidden: Vec<PathBuf>,
}

impl Folder {
    /// The folder `root`, published at the URL path `base_path`. If `root` does not exist, no URL
    /// finds a file.
    pub fn new(root: &Path, base_path: &str) -> Self {
        Self {
            root: root.canonicalize().unwrap_or_else(|_| root.to_owned()),
            base_path: base_path.trim_end_matches('/').to_owned(),
            hidden: Vec::new(),
        }
    }

    /// Keeps these files and directories private, if they lie inside the folder.
    #[must_use]
    pub fn hiding(mut self, paths: &[PathBuf]) -> Self {
        let paths = paths.iter().filter_map(|path| path.canonicalize().ok());
        self.hidden.extend(paths.filter(|path| path.starts_with(&self.root) && *path != self.root));
        self
    }

    /// Whether `url_path` lies in the part of the site that this folder provides.
    pub fn covers(&self, url_path: &str) -> bool {
        self.below_base(url_path).is_some()
    }

    /// The file that answers `url_path`.
    pub fn resolve(&self, url_path: &str) -> Option<Resolved<FolderFile>> {
        resolve(self.below_base(url_path)?, |name| {
            Some(FolderFile { real_name: self.real_name(name)?, name: name.to_owned() })
        })
    }

    /// Where on disk the file is that answers `url_path` without a redirect.
    pub fn disk_path(&self, url_path: &str) -> Option<PathBuf> {
        let name = resolve_without_redirect(self.below_base(url_path)?, |it| self.real_name(it))?;
        Some(self.root.join(name))
    }

    /// The name of each llms.txt in a subdirectory, the shallowest first.
    pub fn nested_llms_txt(&self) -> Vec<String> {
        let entries = published_entries(&self.root).flatten();
        let found = entries.filter(|entry| entry.depth() > 1 && entry.file_name() == "llms.txt");
        let names = found.filter_map(|it| {
            Some(it.path().strip_prefix(&self.root).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/"))
        });
        let mut names = Vec::from_iter(names.filter(|name| self.real_name(name).is_some()));
        names.sort_by_cached_key(|name| (name.matches('/').count(), name.clone()));
        names
    }

    /// The URL path of the file of that name.
    pub fn url_path(&self, name: &str) -> String {
        format!("{}/{}", self.base_path, encode_path(name))
    }

    fn below_base<'u>(&self, url_path: &'u str) -> Option<&'u str> {
        url_path
            .strip_prefix(&self.base_path)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Follows symbolic links, but neither out of the folder nor to a private file.
    fn real_name(&self, name: &str) -> Option<String> {
        let path = self.root.join(name).canonicalize().ok()?;
        let real = path.strip_prefix(&self.root).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
        let is_hidden = self.hidden.iter().any(|hidden| path.starts_with(hidden));
        (is_published(&real) && !is_hidden && path.is_file()).then_some(real)
    }
}

/// Walks a built site in sorted order, past dotfiles, which are private, and past `node_modules`.
pub fn published_entries(root: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name();
        entry.depth() == 0 || !name.as_encoded_bytes().starts_with(b".") && name != "node_modules"
    })
}
