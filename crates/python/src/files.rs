//! The bindings of the llms.txt parser and of the classifier.

use gatepost_evidence::{FileKind, classify_response};
use gatepost_files::MAX_INPUT_BYTES;
use gatepost_llms::LlmsTxt;
use pyo3::prelude::*;

use crate::error::{Exception, invalid};
use crate::serialized::Serialized;
use crate::text::{self, run_parser};

#[pyfunction]
pub(crate) fn parse_llms(py: Python<'_>, body: &Bound<'_, PyAny>) -> PyResult<Serialized<LlmsTxt>> {
    let body = text::bytes(body)?;
    if body.len() > MAX_INPUT_BYTES {
        let limit = MAX_INPUT_BYTES >> 20;
        let message = format!("it is larger than the limit of {limit} MiB for an llms.txt");
        return Err(Exception::unreadable(message).into());
    }
    Ok(Serialized(run_parser(py, body.len(), || LlmsTxt::parse(&body))))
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
        _ => return Err(invalid("file", r#"expected "robots" or "llms", after the body"#)),
    };
    let (body, headers, status) =
        (text::bytes(body)?, text::headers(headers)?, http_status(status)?);
    let verdict = run_parser(py, body.len(), || {
        classify_response(kind, status, headers.into_iter().collect(), &body)
    });
    Ok((verdict.state.into(), verdict.reason.name(), verdict.kind))
}

pub(crate) fn http_status(status: i64) -> PyResult<u16> {
    let known = u16::try_from(status).ok().filter(|status| (100..1000).contains(status));
    known.ok_or_else(|| invalid("status", format!("{status} is no HTTP status")))
}
