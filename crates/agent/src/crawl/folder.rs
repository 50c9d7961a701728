//! Writes a crawl's pages as Markdown files, none of them outside the folder.

use std::path::{Path, PathBuf};

use gatepost_files::{AtomicFile, Input};
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};
use url::Url;

use super::database::to_json;
use super::file::{Change, CrawlFile, CrawledPage};
use crate::error::Error;

/// File systems allow 255 bytes in a name, and some only 1,024 in a path.
const MAX_SEGMENT_BYTES: usize = 100;
const MAX_PATH_BYTES: usize = 600;
/// Windows takes these names for devices, whatever their extension.
const DEVICE_NAMES: [&str; 6] = ["aux", "com", "con", "lpt", "nul", "prn"];
/// A file that does not start so is the user's own.
const OUR_START: &str = "---\nurl: \"";

/// What [`CrawlFile::write_folder`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WrittenFolder {
    /// How many pages the folder has a file for.
    pub files: usize,
    /// How many files of pages that are gone were removed.
    pub removed: usize,
    /// The places where a page was not written, since a link or a file of the user's is in the way.
    pub left_alone: Vec<PathBuf>,
}

impl CrawlFile {
    /// Writes each page to a file named after its URL's path, with its URL and title as front matter.
    /// It removes the files of pages that are gone, and does not touch a file that is up to date.
    pub fn write_folder(&self, folder: impl AsRef<Path>) -> Result<WrittenFolder, Error> {
        let (folder, mut written) = (folder.as_ref(), WrittenFolder::default());
        let failed = |error: &dyn std::fmt::Display| Error::File {
            path: folder.to_owned(),
            problem: format!("cannot take the pages: {error}"),
        };
        std::fs::create_dir_all(folder).map_err(|error| failed(&error))?;
        for page in self.pages_ever_held() {
            let page = page?;
            // The stored name is made safe again, since the file may come from anyone.
            let segments = Vec::from_iter(page.file_name.split('/').map(safe_segment));
            let (path, text) = (folder.join(segments.join("/")), file_text(&page));
            match (what_is_at(folder, &segments, text.len()), page.change) {
                (Found::Nothing | Found::Foreign, Change::Gone) => {}
                (Found::Foreign, _) => written.left_alone.push(path),
                (Found::Ours(_), Change::Gone) => {
                    std::fs::remove_file(&path).map_err(|error| failed(&error))?;
                    written.removed += 1;
                }
                (Found::Ours(old), _) if old == text.as_bytes() => written.files += 1,
                _ => {
                    let file = AtomicFile::with_contents(&path, text);
                    file.and_then(AtomicFile::commit_unsynced).map_err(|error| failed(&error))?;
                    written.files += 1;
                }
            }
        }
        Ok(written)
    }
}

enum Found {
    Nothing,
    /// A file that we wrote, with enough of its start to compare it.
    Ours(Vec<u8>),
    Foreign,
}

/// No symbolic link is followed, since one could lead out of the folder.
fn what_is_at(folder: &Path, segments: &[String], new_length: usize) -> Found {
    let mut path = folder.to_owned();
    for (depth, segment) in segments.iter().enumerate() {
        path.push(segment);
        let Ok(found) = path.symlink_metadata() else { return Found::Nothing };
        if !(if depth + 1 == segments.len() { found.is_file() } else { found.is_dir() }) {
            return Found::Foreign;
        }
    }
    let start = Input::File(path).read_start(new_length + 1).ok();
    start.filter(|it| it.starts_with(OUR_START.as_bytes())).map_or(Found::Foreign, Found::Ours)
}

/// JSON's strings are YAML's too.
fn file_text(page: &CrawledPage) -> String {
    let usage = Some(page.usage.to_string()).filter(|it| !it.is_empty());
    let fields =
        [("url", Some(page.url.to_string())), ("title", page.title.clone()), ("usage", usage)];
    let lines = fields
        .iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}\n", to_json(value.as_ref()?))));
    format!("---\n{}---\n\n{}", String::from_iter(lines), page.content)
}

/// The names that a page's file may have, best first: `/a/b.html` is `a/b.md`, and `/a/` is
/// `a/index.md`. The last has a hash of the URL, so no other page has it.
pub(super) fn file_names(url: &Url) -> impl Iterator<Item = String> {
    let (directory, name) = url.path().rsplit_once('/').unwrap_or_default();
    let decoded = |segment| percent_decode_str(segment).decode_utf8_lossy();
    let mut path = String::new();
    for segment in
        directory.split('/').filter(|it| !it.is_empty()).map(|it| safe_segment(&decoded(it)))
    {
        // No folder may have the name of a page's file.
        let mark = if segment.to_lowercase().ends_with(".md") { "_" } else { "" };
        if path.len() < MAX_PATH_BYTES {
            path += &format!("{segment}{mark}/");
        }
    }
    let stem = [".md", ".html", ".htm"]
        .iter()
        .fold(name, |name, end| name.strip_suffix(end).unwrap_or(name));
    let stem = if stem.is_empty() { "index".into() } else { decoded(stem) };
    let query = url.query().map(|query| format!("_{}", decoded(query))).unwrap_or_default();
    let stem = safe_segment(&format!("{stem}{query}"));
    let stem = &stem[..stem.floor_char_boundary(MAX_SEGMENT_BYTES - 24)];
    let hash = hex::encode(&Sha256::digest(url.as_str())[..8]);
    [format!("{path}{stem}.md"), format!("{path}{stem}-{hash}.md")].into_iter()
}

/// A name that means only itself on every system. Making it safe again changes nothing.
fn safe_segment(segment: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.=+,@".contains(c);
    let mut name = segment.replace(|c| !is_safe(c), "_");
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(char::is_numeric);
    if name.is_empty()
        || name.starts_with(['.', '-'])
        || DEVICE_NAMES.iter().any(|it| it.eq_ignore_ascii_case(stem))
    {
        name.insert(0, '_');
    }
    name.truncate(name.floor_char_boundary(MAX_SEGMENT_BYTES));
    if name.ends_with('.') {
        name.replace_range(name.len() - 1.., "_");
    }
    name
}

#[test]
fn a_file_is_named_after_its_path_and_stays_in_the_folder() {
    for (path, expected) in [
        ("/", "index.md"),
        ("/a/b.html", "a/b.md"),
        ("/a.md/b.html.md", "a.md_/b.md"),
        ("/%E8%8C%B6/a.pdf?x=1&y=../..", "茶/a.pdf_x=1_y=.._._.md"),
        ("/..%2f..%2fetc/.git/%2e%2e%5cC:", "_.._.._etc/_.git/_.._C_.md"),
        ("//COM1/nul.html", "_COM1/_nul.md"),
    ] {
        let name = file_names(&format!("https://a.test{path}").parse().unwrap()).next().unwrap();
        assert_eq!(name, expected);
        assert!(name.split('/').all(|segment| safe_segment(segment) == segment));
    }
}
