//! llms.txt, and the verdict on a response.

use gatepost_evidence::{FileKind, classify_response};
use gatepost_files::MAX_INPUT_BYTES;
use gatepost_llms::LlmsTxt;
use pyo3::prelude::*;

use crate::error::Raised;
use crate::plain::Plain;
use crate::text::{self, reading};

#[pyfunction]
pub(crate) fn parse_llms(py: Python<'_>, body: &Bound<'_, PyAny>) -> PyResult<Plain<LlmsTxt>> {
    let body = text::bytes(body)?;
    if body.len() > MAX_INPUT_BYTES {
        return Err(Raised::unreadable(format!(
            "it is larger than the limit of {} MiB for an llms.txt",
            MAX_INPUT_BYTES >> 20
        ))
        .into());
    }
    Ok(Plain(reading(py, body.len(), || LlmsTxt::parse(&body))))
}

#[pyfunction]
pub(crate) fn classify(
    py: Python<'_>,
    body: &Bound<'_, PyAny>,
    file: &str,
    status: i64,
    headers: &Bound<'_, PyAny>,
) -> PyResult<(&'static str, &'static str, Option<&'static str>)> {
    let kind = match file.to_lowercase().trim_end_matches(".txt") {
        "robots" => FileKind::Robots,
        "llms" => FileKind::Llms,
        _ => {
            return Err(Raised::invalid(
                "invalid file: expected \"robots\" or \"llms\", after the body",
            )
            .into());
        }
    };
    let (body, headers, status) =
        (text::bytes(body)?, text::headers(headers)?, http_status(status)?);
    let verdict = reading(py, body.len(), || {
        classify_response(kind, status, headers.into_iter().collect(), &body)
    });
    Ok((verdict.state.into(), verdict.reason.name(), verdict.kind))
}

pub(crate) fn http_status(status: i64) -> Result<u16, Raised> {
    let known = u16::try_from(status).ok().filter(|status| (100..1000).contains(status));
    known.ok_or_else(|| Raised::invalid(format!("invalid status: {status} is no HTTP status")))
}
