//! Converts errors to the exceptions of `gatepost._errors`.

use std::fmt::Display;

use gatepost_bindings::Exception;
use pyo3::prelude::*;

use crate::serialized::Serialized;

pub(crate) fn python_exception(py: Python<'_>, raised: Exception) -> PyResult<Bound<'_, PyAny>> {
    let exception = py.import("gatepost._errors")?.call_method1(raised.class, (raised.message,))?;
    for (name, value) in raised.attributes.as_object().into_iter().flatten() {
        exception.setattr(name, Serialized(value))?;
    }
    Ok(exception)
}

pub(crate) fn raise(error: impl Into<Exception>) -> PyErr {
    Python::attach(|py| {
        python_exception(py, error.into()).map_or_else(|error| error, PyErr::from_value)
    })
}

pub(crate) fn invalid(argument: &str, problem: impl Display) -> PyErr {
    raise(Exception::of_argument(argument, problem))
}
