//! Reads arguments that may be `str` or `bytes`.

use std::borrow::Cow;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyList, PyMemoryView, PyString};

/// Parsing less than this takes less time than getting the GIL back from another thread.
const LONG_WORK_BYTES: usize = 32 << 10;

/// A mutable buffer is copied, since it may be read while other threads run.
pub(crate) fn bytes<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, [u8]>> {
    if let Ok(text) = value.cast::<PyString>() {
        if let Ok(text) = text.to_str() {
            return Ok(text.as_bytes().into());
        }
        // Lone surrogates stand for the bytes of a file that was not UTF-8.
        let restored = text.call_method1("encode", ("utf-8", "surrogateescape"));
        let restored = restored.or_else(|_| text.call_method1("encode", ("utf-8", "replace")))?;
        Ok(restored.cast::<PyBytes>()?.as_bytes().to_vec().into())
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Ok(bytes.as_bytes().into())
    } else if value.is_instance_of::<PyByteArray>() || value.is_instance_of::<PyMemoryView>() {
        Ok(PyByteArray::from(value)?.to_vec().into())
    } else {
        let kind = value.get_type().name()?;
        Err(PyTypeError::new_err(format!("expected str or bytes, not {kind}")))
    }
}

/// Bytes that are not UTF-8 are escaped as in a URL.
pub(crate) fn string<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    if let Ok(Ok(text)) = value.cast::<PyString>().map(|text| text.to_str()) {
        return Ok(text.into());
    }
    let mut text = String::new();
    for chunk in bytes(value)?.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    Ok(text.into())
}

/// Reads headers from a mapping, or from pairs.
pub(crate) fn headers(value: &Bound<'_, PyAny>) -> PyResult<Vec<(String, String)>> {
    let pairs = if value.hasattr("items")? { value.call_method0("items")? } else { value.clone() };
    let header = |pair: PyResult<Bound<'_, PyAny>>| {
        let [name, value] = pair?.extract::<[Bound<'_, PyAny>; 2]>()?;
        // Scrapy keeps a list for each name.
        let list = value.cast::<PyList>();
        let lines = list.map_or_else(|_| vec![value.clone()], |list| list.iter().collect());
        let lines = lines.iter().map(string).collect::<PyResult<Vec<_>>>()?;
        Ok((string(&name)?.into_owned(), lines.join(", ")))
    };
    pairs.try_iter()?.map(header).collect()
}

/// Runs `work`, and releases the GIL meanwhile if there are many bytes to parse.
pub(crate) fn run_parser<T: Send>(
    py: Python<'_>,
    bytes: usize,
    work: impl FnOnce() -> T + Send,
) -> T {
    if bytes < LONG_WORK_BYTES { work() } else { py.detach(work) }
}

/// Joins lines, and stops at the first that passes the size limit of a robots.txt.
#[pyfunction]
pub(crate) fn join_lines(lines: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    if let Ok(whole) = bytes(lines) {
        return Ok(whole.into_owned());
    }
    let mut joined = Vec::new();
    for line in lines.try_iter()? {
        let line = line?;
        let line = bytes(&line)?;
        joined.extend_from_slice(line.strip_suffix(b"\n").unwrap_or(&line));
        joined.push(b'\n');
        if joined.len() > gatepost_robots::DEFAULT_MAX_BYTES {
            break;
        }
    }
    Ok(joined)
}
