//! The bindings of the llms.txt parser and of the classifier.

use gatepost_llms::LlmsTxt;
use pyo3::prelude::*;

use crate::error::raise;
use crate::serialized::Serialized;
use crate::text::{self, run_parser};

#[pyfunction]
pub(crate) fn parse_llms(py: Python<'_>, body: &Bound<'_, PyAny>) -> PyResult<Serialized<LlmsTxt>> {
    let body = text::bytes(body)?;
    run_parser(py, body.len(), || gatepost_bindings::parse_llms(&body))
        .map(Serialized)
        .map_err(raise)
}

#[pyfunction]
pub(crate) fn classify(
    py: Python<'_>,
    body: &Bound<'_, PyAny>,
    file: &str,
    status: i64,
    headers: &Bound<'_, PyAny>,
) -> PyResult<(&'static str, &'static str, Option<&'static str>)> {
    let (body, headers) = (text::bytes(body)?, text::headers(headers)?);
    let classify = || gatepost_bindings::classify(&body, file, status, headers);
    let verdict = run_parser(py, body.len(), classify).map_err(raise)?;
    Ok((verdict.state.into(), verdict.reason.name(), verdict.kind))
}
