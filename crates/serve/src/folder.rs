//! Turns the files of a built site into HTTP responses.

use std::io;
use std::path::Path;

use gatepost_files::{Input, InputError};
use gatepost_page::MAX_HTML_BYTES;
use gatepost_publish::headers::{CRAWLER_FILE_CACHE_CONTROL, MARKDOWN, PLAIN_TEXT};
use gatepost_site::Folder;
use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::header::{self, HeaderMap, HeaderValue};
use tower_http::services::ServeFile;
use url::{Position, Url};

use crate::reply::{Reply, Response};
use crate::request::ClientRequest;

/// Reads the file at `url` into memory.
pub(crate) fn load(folder: &Folder, url: &Url) -> Reply {
    let Some(file) = folder.disk_path(url.path()) else { return Reply::not_found() };
    let content_type = text_content_type(&file).unwrap_or("application/octet-stream");
    match Input::File(file).read(MAX_HTML_BYTES) {
        Ok(body) => Reply::new(StatusCode::OK, HeaderMap::new(), body.into())
            .with_header(header::CONTENT_TYPE, content_type),
        Err(error) => unreadable(&error),
    }
}

/// Streams the file at `url`, and honours range and conditional requests.
pub(crate) async fn serve(folder: &Folder, request: &ClientRequest<'_>, url: &Url) -> Response {
    if !request.is_get_or_head() {
        return Reply::error(StatusCode::METHOD_NOT_ALLOWED, "Only GET and HEAD are served.")
            .with_header(header::ALLOW, "GET, HEAD")
            .to_response(request.headers());
    }
    let Some(file) = folder.disk_path(url.path()) else {
        return reply_without_file(folder, url).to_response(request.headers());
    };
    let mut file_request = hyper::Request::new(());
    *file_request.method_mut() = request.head.method.clone();
    *file_request.headers_mut() = request.headers().clone();
    // The file was just found, so a 404 here means that it may not be opened.
    let opened = match ServeFile::new(&file).try_call(file_request).await {
        Ok(response) if response.status() == StatusCode::NOT_FOUND => {
            Err(io::ErrorKind::PermissionDenied.into())
        }
        opened => opened,
    };
    let response = match opened {
        Ok(response) => response,
        Err(source) => {
            let error = InputError::Unreadable { input: Input::File(file), source };
            return unreadable(&error).to_response(request.headers());
        }
    };
    let mut response = response.map(|body| body.map_err(Into::into).boxed_unsync());
    let headers = response.headers_mut();
    if let Some(content_type) = text_content_type(&file) {
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    }
    if file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"llms")) {
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(CRAWLER_FILE_CACHE_CONTROL));
    }
    response
}

/// The reply for a file that exists and cannot be read, as when the process is out of file descriptors.
/// A 404 would tell crawlers to forget the page.
fn unreadable(error: &InputError) -> Reply {
    tracing::warn!("answering 503: {error}");
    Reply::error(StatusCode::SERVICE_UNAVAILABLE, "The file cannot be read just now.")
        .with_header(header::RETRY_AFTER, "60")
}

/// A directory's name is redirected to the directory. Any other URL gets the site's 404 page.
fn reply_without_file(folder: &Folder, url: &Url) -> Reply {
    if folder.resolve(url.path()).is_some_and(|it| it.needs_slash) {
        // With two slashes at its start, the location would name another host.
        let (path, query) = (url.path().trim_matches('/'), &url[Position::AfterPath..]);
        return Reply::error(StatusCode::MOVED_PERMANENTLY, "It is a folder.")
            .with_header(header::LOCATION, &format!("/{path}/{query}"));
    }
    match url.join("/404.html").map(|page| load(folder, &page)) {
        Ok(page) if page.status.is_success() => Reply { status: StatusCode::NOT_FOUND, ..page },
        _ => Reply::not_found(),
    }
}

/// HTML gets no charset, because a page declares its own.
fn text_content_type(file: &Path) -> Option<&'static str> {
    match file.extension()?.to_str()? {
        "html" | "htm" => Some("text/html"),
        "md" => Some(MARKDOWN),
        "txt" => Some(PLAIN_TEXT),
        _ => None,
    }
}
