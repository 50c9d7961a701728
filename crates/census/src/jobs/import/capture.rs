//! Turns a WARC record into the response that it holds. Nothing here does I/O.

use std::net::{IpAddr, SocketAddr};

use gatepost_evidence::{
    BodyEnd, Cause, Exchange, Failure, Headers, MAX_FILE_BYTES, Probe, Response,
};
use gatepost_warc::{HttpResponse, Record};
use url::Url;

use crate::model::{File, Time, authority_of};

/// A file is read whole, and a little more for its headers and chunks.
pub(super) const MAX_BLOCK_BYTES: usize = MAX_FILE_BYTES + (1 << 20);
/// Common Crawl cuts bodies at these sizes, and has not always said so.
const COMMON_CRAWL_LIMITS: [usize; 2] = [1 << 20, 5 << 20];
/// Crawlers read this much of a robots.txt.
const ROBOTS_BYTES: usize = 500 << 10;

/// One archived response.
pub(super) struct Capture {
    pub at: Time,
    pub response: Response,
    pub failure: Option<Failure>,
    /// The `WARC-Payload-Digest`, in lower case.
    pub digest: Option<String>,
    /// Set if the body is that of another record. Then a status of 0 says that the headers are too.
    pub revisit: Option<Revisit>,
}

pub(super) struct Revisit {
    /// The URL of the original, for a record without a digest.
    pub url: Url,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum CaptureError {
    #[error("it has no WARC-Date that can be read")]
    Date,
    #[error("it holds no HTTP response")]
    NoResponse,
}

/// The URL that a record answers, if it holds the answer to an HTTP request.
pub(super) fn answered_url(record: &Record<'_>) -> Option<Url> {
    let kind = record.header.get("warc-type")?;
    ["response", "revisit", "resource"].iter().find(|it| it.eq_ignore_ascii_case(kind))?;
    let mut url = Url::parse(record.uri("warc-target-uri")?).ok()?;
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// The host and its file, if `url` is a host's robots.txt or llms.txt.
pub(super) fn file_at(url: &Url) -> Option<(&str, File)> {
    let name = url.path().strip_prefix('/').filter(|_| url.query().is_none())?;
    let file = File::asked(false).iter().find(|file| file.file_name() == name)?;
    Some((authority_of(url.as_str()).trim_end_matches('.'), *file))
}

impl Capture {
    /// Reads at most `max_bytes` of the body.
    pub(super) fn of(
        record: &Record<'_>,
        url: Url,
        max_bytes: usize,
    ) -> Result<Self, CaptureError> {
        let field = |name| record.header.get(name);
        let at = field("warc-date").and_then(|date| date.parse::<Time>().ok());
        let at = at.filter(|at| at.0 >= 0).ok_or(CaptureError::Date)?;
        let is_type =
            |name: &str| field("warc-type").is_some_and(|it| it.eq_ignore_ascii_case(name));
        let (mut response, mut is_short) =
            (Response::new(url, 0, Headers::default(), Vec::new()), false);
        if is_type("resource") {
            (response.status, response.body) = (200, record.block.to_vec());
            response.headers =
                field("content-type").map(|it| ("content-type", it)).into_iter().collect();
        } else if let Some(http) = HttpResponse::parse(record.block) {
            (response.status, response.headers) = (http.status, http.headers.iter().collect());
            (response.body, is_short) = (http.body.into_owned(), http.is_short);
            is_short |= is_part(&response) || field("warc-segment-number").is_some();
        } else if !is_type("revisit") {
            return Err(CaptureError::NoResponse);
        }
        let address = field("warc-ip-address").and_then(|it| it.parse::<IpAddr>().ok());
        response.address = address.zip(response.url.port_or_known_default()).map(SocketAddr::from);
        let mut digest = field("warc-payload-digest").map(str::to_ascii_lowercase);
        if is_type("revisit") || response.status == 304 {
            // A 304 stands for the whole of the earlier response, and its digest may be of no body.
            if response.status == 304 {
                (response.status, digest) = (0, None);
            }
            let original = record.uri("warc-refers-to-target-uri").and_then(|it| it.parse().ok());
            let revisit = Some(Revisit { url: original.unwrap_or_else(|| response.url.clone()) });
            response.body.clear();
            return Ok(Self { at, response, failure: None, digest, revisit });
        }
        let failure = finish_body(record, &mut response, is_short, max_bytes);
        Ok(Self { at, response, failure, digest, revisit: None })
    }

    pub(super) fn is_cut(&self) -> bool {
        matches!(self.response.end, BodyEnd::Capped | BodyEnd::Broken)
    }

    /// Whether its outcome depends on another record.
    pub(super) fn needs_join(&self) -> bool {
        self.revisit.is_some() || gatepost_net::is_redirect(self.response.status)
    }

    pub(super) fn into_exchange(self) -> Exchange {
        let begun = Exchange::begun(Probe::request(self.response.url.clone()), self.at.into());
        Exchange { response: Some(self.response), failure: self.failure, ..begun }
    }
}

/// Whether the response answers a range request, and holds less than the whole body.
fn is_part(response: &Response) -> bool {
    let whole_len = || response.headers.get("content-range")?.rsplit_once('/')?.1.parse().ok();
    response.status == 206 && whole_len() != Some(response.body.len())
}

/// Decompresses the body, and says how it ended. A body that its crawler cut at a size limit is
/// judged by its start, as ours would be, unless that is less of a robots.txt than crawlers read.
fn finish_body(
    record: &Record<'_>,
    response: &mut Response,
    is_short: bool,
    max_bytes: usize,
) -> Option<Failure> {
    let truncation = record.header.get("warc-truncated");
    let is_capped = record.is_over_limit
        || truncation.is_some_and(|reason| reason.eq_ignore_ascii_case("length"))
        || COMMON_CRAWL_LIMITS.contains(&response.body.len());
    let is_cut = is_capped || is_short || truncation.is_some() || record.damage.is_some();
    response.end = if is_cut { BodyEnd::Capped } else { BodyEnd::Complete };
    // Brotli and deflate have no signature by which to tell that the archive has undone them.
    let is_plain = response.headers.get("content-encoding").is_none()
        || str::from_utf8(&response.body).is_ok();
    let failure = if is_plain { None } else { gatepost_net::decompress(response, max_bytes) };
    if response.body.len() > max_bytes {
        response.body.truncate(max_bytes);
        response.end = BodyEnd::Capped;
    }
    let lacks_rules = response.url.path() == "/robots.txt" && response.body.len() < ROBOTS_BYTES;
    if is_cut && (!is_capped || lacks_rules || record.damage.is_some()) {
        response.end = BodyEnd::Broken;
        return Some(Failure::new(
            Cause::Truncated,
            "the archive holds only the start of the body",
        ));
    }
    failure
}
