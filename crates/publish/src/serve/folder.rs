//! A built site on disk. Nothing outside it is served, and no dotfile but `.well-known`.

use std::path::{Path, PathBuf};

use gatepost_page::MAX_HTML_BYTES;
use gatepost_text::Input;
use http_body_util::BodyExt;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, StatusCode};
use tower_http::services::ServeFile;
use url::Url;

use super::reply::{Reply, Response};
use crate::headers::{FILE_CACHE, MARKDOWN, PLAIN};

/// Canonical.
pub(super) struct Folder(pub PathBuf);

impl Folder {
    /// The file behind a URL: itself, its `index.html`, or itself with `.html`.
    pub(super) fn find(&self, url: &Url) -> Option<PathBuf> {
        let path = percent_encoding::percent_decode_str(url.path())
            .decode_utf8()
            .ok()
            .filter(|path| !path.contains(['\\', '\0']))?;
        let path = path.trim_start_matches('/');
        let names = if path.is_empty() || path.ends_with('/') {
            vec![format!("{path}index.html")]
        } else {
            vec![path.to_owned(), format!("{path}.html")]
        };
        let inside = |name: &String| {
            let file = self.0.join(name).canonicalize().ok()?;
            (is_published(Path::new(name))
                && is_published(file.strip_prefix(&self.0).ok()?)
                && file.is_file())
            .then_some(file)
        };
        names.iter().find_map(inside)
    }

    /// The URL of the file behind `url`, which robots.txt may close under that name alone.
    pub(super) fn own_url(&self, url: &Url) -> Option<Url> {
        let path = self
            .find(url)?
            .strip_prefix(&self.0)
            .ok()?
            .to_str()?
            .replace(std::path::MAIN_SEPARATOR, "/");
        Some(crate::generate::scan::url_of(&url.join("/").ok()?, &path))
    }

    pub(super) fn load(&self, url: &Url) -> Reply {
        let Some(file) = self.find(url) else { return Reply::not_found() };
        let content_type = text_type(&file).unwrap_or("application/octet-stream");
        match Input::File(file).read(MAX_HTML_BYTES) {
            Ok(body) => Reply::new(StatusCode::OK, HeaderMap::new(), body.into())
                .with(header::CONTENT_TYPE, content_type),
            Err(_) => Reply::error(StatusCode::SERVICE_UNAVAILABLE, "The file cannot be read."),
        }
    }

    /// With ranges and conditions, streamed.
    pub(super) async fn serve(&self, method: &Method, url: &Url, headers: &HeaderMap) -> Response {
        if ![Method::GET, Method::HEAD].contains(method) {
            return Reply::error(StatusCode::METHOD_NOT_ALLOWED, "Only GET and HEAD are served.")
                .with(header::ALLOW, "GET, HEAD")
                .answer(headers);
        }
        let Some(file) = self.find(url) else { return self.missing(url).answer(headers) };
        let mut request = hyper::Request::new(());
        (*request.method_mut(), *request.headers_mut()) = (method.clone(), headers.clone());
        let Ok(response) = ServeFile::new(&file).try_call(request).await else {
            return Reply::not_found().answer(headers);
        };
        let mut response = response.map(|body| body.map_err(Into::into).boxed_unsync());
        if let Some(content_type) = text_type(&file) {
            response
                .headers_mut()
                .insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
        }
        if file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"llms")) {
            response
                .headers_mut()
                .insert(header::CACHE_CONTROL, HeaderValue::from_static(FILE_CACHE));
        }
        response
    }

    /// A folder's name leads to the folder, and anything else to the site's own error page.
    fn missing(&self, url: &Url) -> Reply {
        let mut folder = url.clone();
        folder.set_path(&format!("/{}/", url.path().trim_matches('/')));
        if self.find(&folder).is_some() {
            return Reply::error(StatusCode::MOVED_PERMANENTLY, "It is a folder.")
                .with(header::LOCATION, &folder[url::Position::BeforePath..]);
        }
        let page = url
            .join("/404.html")
            .map(|page| self.load(&page))
            .ok()
            .filter(|page| page.status.is_success());
        page.map_or_else(Reply::not_found, |page| Reply { status: StatusCode::NOT_FOUND, ..page })
    }
}

fn is_published(path: &Path) -> bool {
    path.iter().enumerate().all(|(depth, name)| {
        !name.as_encoded_bytes().starts_with(b".") || depth == 0 && name == ".well-known"
    })
}

/// HTML names its own encoding.
fn text_type(file: &Path) -> Option<&'static str> {
    match file.extension()?.to_str()? {
        "html" | "htm" => Some("text/html"),
        "md" => Some(MARKDOWN),
        "txt" => Some(PLAIN),
        _ => None,
    }
}
