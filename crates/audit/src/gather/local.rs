//! Reads robots.txt and llms.txt from a folder or a single file, as if a server had sent them.

use std::path::Path;

use gatepost_evidence::{Exchange, FileKind, Headers, Probe, Response, classify};
use gatepost_files::{Input, MAX_INPUT_BYTES};
use url::Url;

use super::folder::Folder;
use crate::audited_site::AuditedSite;
use crate::error::CheckError;
use crate::evidence::{Evidence, FetchedFile, LlmsFile, RobotsFile};

/// The limit on all of a folder's llms.txt files together, since they are in memory at once.
const MAX_LLMS_BYTES: u64 = 128 << 20;

pub(super) fn read_folder(root: &Path, evidence: &mut Evidence<'_>) -> Result<Folder, CheckError> {
    let site = &evidence.site;
    let folder = Folder::new(root, &site.base);
    let read = |kind: FileKind, url: Url| -> Result<FetchedFile, CheckError> {
        // A page called `llms.txt.html` is not the file.
        let found = folder.find(&url).filter(|path| path.ends_with(kind.file_name()));
        let input = Input::File(found.clone().unwrap_or_else(|| root.join(kind.file_name())));
        let body = found.map(|_| input.read(MAX_INPUT_BYTES)).transpose()?;
        Ok(as_fetched(kind, url, body, site, &input))
    };
    let robots = read(FileKind::Robots, site.url_of(FileKind::Robots))?;
    evidence.robots = Some(RobotsFile::new(robots));
    let mut llms_urls = folder.nested_llms_txt(&site.base);
    if llms_urls.is_empty() || folder.find(&site.url_of(FileKind::Llms)).is_some() {
        llms_urls.insert(0, site.url_of(FileKind::Llms));
    }
    let size = |url| Some(folder.find(url)?.metadata().ok()?.len());
    if llms_urls.len() > 1 && llms_urls.iter().filter_map(size).sum::<u64>() > MAX_LLMS_BYTES {
        return Err(CheckError::TooManyFiles(root.to_owned()));
    }
    for url in llms_urls {
        evidence.llms.push(LlmsFile::new(read(FileKind::Llms, url)?)?);
    }
    evidence.page_path = folder.find(&site.base).map(|path| path.display().to_string());
    evidence.page = evidence.page_path.as_ref().map(|_| site.base.clone());
    Ok(folder)
}

pub(super) fn read_file(
    input: &Input,
    kind: Option<FileKind>,
    evidence: &mut Evidence<'_>,
) -> Result<(), CheckError> {
    let body = input.read(MAX_INPUT_BYTES)?;
    let kind = kind.unwrap_or_else(|| guess_kind(input, &body));
    let file = as_fetched(kind, evidence.site.url_of(kind), Some(body), &evidence.site, input);
    match kind {
        FileKind::Robots => evidence.robots = Some(RobotsFile::new(file)),
        _ => evidence.llms.push(LlmsFile::new(file)?),
    }
    Ok(())
}

/// Wraps a file's bytes in a 200 response, or makes a 404 response if there is no file.
fn as_fetched(
    kind: FileKind,
    url: Url,
    body: Option<Vec<u8>>,
    site: &AuditedSite,
    input: &Input,
) -> FetchedFile {
    let status = if body.is_some() { 200 } else { 404 };
    let response = Response::new(url.clone(), status, Headers::default(), body.unwrap_or_default());
    let probe = Probe::new(kind, Exchange::answered(Probe::request(url), response));
    FetchedFile::new(probe, site, Some(input.to_string()))
}

/// Guesses which file this is: by its exact name, then by its content, then by a hint in its name.
pub fn guess_kind(input: &Input, body: &[u8]) -> FileKind {
    let name = match input {
        Input::File(path) => path.file_name().unwrap_or_default().to_string_lossy().to_lowercase(),
        Input::Stdin => String::new(),
    };
    let kinds = [FileKind::Llms, FileKind::Robots];
    (kinds.into_iter().find(|kind| name == kind.file_name()))
        .or_else(|| kinds.into_iter().find(|&kind| classify(kind, body).is_present()))
        .unwrap_or(if name.contains("llms") { FileKind::Llms } else { FileKind::Robots })
}
