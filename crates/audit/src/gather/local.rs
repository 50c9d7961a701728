//! Starting from a folder or a single file.

use std::collections::HashMap;
use std::path::Path;

use gatepost_evidence::{Exchange, FileKind, Headers, Probe, Response, classify};
use gatepost_files::{Input, MAX_INPUT_BYTES};
use gatepost_net::Client;
use url::Url;

use super::Start;
use super::client::polite_client;
use super::folder::Folder;
use super::link_checker::LinkChecker;
use crate::error::CheckError;
use crate::evidence::{FetchedFile, LlmsFile, RobotsFile};
use crate::settings::CheckSettings;
use crate::site::Site;

/// All of them are held at once.
const MAX_LLMS_BYTES: u64 = 128 << 20;

pub(super) async fn start_in_folder(
    root: &Path,
    settings: &CheckSettings,
    client: &Client,
) -> Result<Start, CheckError> {
    let site = Site::published_at(settings.base_url.as_ref());
    let folder = Folder::new(root, &site.base);
    let read = |kind: FileKind, url: Url| -> Result<FetchedFile, CheckError> {
        // A page called `llms.txt.html` is not the file.
        let Some(path) = folder.find(&url).filter(|path| path.ends_with(kind.file_name())) else {
            return Ok(saved(
                kind,
                url,
                None,
                &site,
                root.join(kind.file_name()).display().to_string(),
            ));
        };
        let input = Input::File(path);
        Ok(saved(kind, url, Some(input.read(MAX_INPUT_BYTES)?), &site, input.to_string()))
    };
    let robots = RobotsFile::new(read(FileKind::Robots, in_base(&site, FileKind::Robots))?);
    let mut llms_urls = folder.nested_llms_txt(&site.base);
    if llms_urls.is_empty() || folder.find(&in_base(&site, FileKind::Llms)).is_some() {
        llms_urls.insert(0, in_base(&site, FileKind::Llms));
    }
    let size = |url| Some(folder.find(url)?.metadata().ok()?.len());
    if llms_urls.len() > 1 && llms_urls.iter().filter_map(size).sum::<u64>() > MAX_LLMS_BYTES {
        return Err(CheckError::TooManyFiles(root.to_owned()));
    }
    let llms = llms_urls
        .into_iter()
        .map(|url| LlmsFile::new(read(FileKind::Llms, url)?))
        .collect::<Result<_, _>>()?;

    let page_path = folder.find(&site.base).map(|path| path.display().to_string());
    let page = page_path.as_ref().map(|_| site.base.clone());
    let client = polite_client(&site, settings, client);
    let checker = LinkChecker::new(site, client, Some(folder));
    let mut visits = HashMap::new();
    if let Some(page) = &page {
        visits.insert(page.clone(), checker.visit(page).await);
    }
    Ok(Start { checker, robots: Some(robots), llms, page, page_path, visits })
}

pub(super) fn start_at_file(
    input: &Input,
    kind: Option<FileKind>,
    settings: &CheckSettings,
    client: &Client,
) -> Result<Start, CheckError> {
    let site = Site::published_at(settings.base_url.as_ref());
    let body = input.read(MAX_INPUT_BYTES)?;
    let kind = kind.unwrap_or_else(|| guess_kind(input, &body));
    let file = saved(kind, in_base(&site, kind), Some(body), &site, input.to_string());
    let (robots, llms) = if kind == FileKind::Robots {
        (Some(RobotsFile::new(file)), Vec::new())
    } else {
        (None, vec![LlmsFile::new(file)?])
    };
    let client = polite_client(&site, settings, client);
    Ok(Start {
        checker: LinkChecker::new(site, client, None),
        robots,
        llms,
        page: None,
        page_path: None,
        visits: HashMap::new(),
    })
}

fn in_base(site: &Site, kind: FileKind) -> Url {
    site.base.join(kind.file_name()).unwrap_or_else(|_| site.base.clone())
}

fn saved(
    kind: FileKind,
    url: Url,
    body: Option<Vec<u8>>,
    site: &Site,
    path: String,
) -> FetchedFile {
    let response = Response::new(
        url.clone(),
        if body.is_some() { 200 } else { 404 },
        Headers::default(),
        body.unwrap_or_default(),
    );
    FetchedFile::new(
        Probe::new(kind, Exchange::answered(Probe::request(url), response)),
        site,
        Some(path),
    )
}

/// The file's own name, then its content, then a hint in its name.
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
