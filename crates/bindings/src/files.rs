//! Checks the arguments of the calls that read a file which the caller has already.

use gatepost_audit::check_url_or_path;
use gatepost_evidence::{FileKind, Verdict, classify_response};
use gatepost_files::MAX_INPUT_BYTES;
use gatepost_llms::LlmsTxt;

use crate::Exception;

pub fn parse_llms(body: &[u8]) -> Result<LlmsTxt, Exception> {
    if body.len() > MAX_INPUT_BYTES {
        let limit = MAX_INPUT_BYTES >> 20;
        return Err(Exception::unreadable(format!(
            "it is larger than the limit of {limit} MiB for an llms.txt"
        )));
    }
    Ok(LlmsTxt::parse(body))
}

pub fn classify(
    body: &[u8],
    file: &str,
    status: i64,
    headers: Vec<(String, String)>,
) -> Result<Verdict, Exception> {
    let kind = match file.to_lowercase().trim_end_matches(".txt") {
        "robots" => FileKind::Robots,
        "llms" => FileKind::Llms,
        _ => {
            return Err(Exception::of_argument(
                "file",
                r#"expected "robots" or "llms", after the body"#,
            ));
        }
    };
    Ok(classify_response(kind, http_status(status)?, headers.into_iter().collect(), body))
}

pub fn http_status(status: i64) -> Result<u16, Exception> {
    let known = u16::try_from(status).ok().filter(|status| (100..1000).contains(status));
    known.ok_or_else(|| Exception::of_argument("status", format!("{status} is no HTTP status")))
}

/// Rejects text that is no URL or path, since swapped arguments would be read as `/` and silently give a wrong answer.
pub fn check_url_argument(url: &str) -> Result<(), Exception> {
    let is_plain = ["/", "https://", "http://"].iter().any(|start| url.starts_with(start));
    if is_plain { Ok(()) } else { check_url_or_path(url).map_err(Exception::invalid) }
}
