//! Reads keyword arguments.

use std::fmt::Display;
use std::path::PathBuf;

use gatepost_bindings::{Exception, Options};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::{invalid, raise};

/// The keyword arguments that have not been read yet. `None` counts as not given.
pub(crate) struct Kwargs<'py>(Bound<'py, PyDict>);

impl<'py> Kwargs<'py> {
    /// Raises `TypeError` for any argument that `read` does not take, as Python does for an unknown keyword.
    pub(crate) fn read<T>(
        given: &Bound<'py, PyDict>,
        read: impl FnOnce(&Self) -> PyResult<T>,
    ) -> PyResult<T> {
        let options = Self(given.copy()?);
        let value = read(&options)?;
        let Some(name) = options.0.keys().iter().next() else { return Ok(value) };
        Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")))
    }

    fn take(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(Some(self.0.call_method1("pop", (name, None::<()>))?).filter(|value| !value.is_none()))
    }

    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.take(name)? else { return Ok(None) };
        let extracted = value.extract().map_err(Into::<PyErr>::into);
        extracted.map(Some).map_err(|error| invalid(name, error.value(value.py())))
    }
}

impl Options for Kwargs<'_> {
    type Error = PyErr;

    fn error(exception: Exception) -> PyErr {
        raise(exception)
    }

    fn invalid(name: &str, problem: impl Display) -> PyErr {
        invalid(name, problem)
    }

    fn text(&self, name: &str) -> PyResult<Option<String>> {
        self.take(name)?.as_ref().map(as_text).transpose()
    }

    fn texts(&self, name: &str) -> PyResult<Vec<String>> {
        let Some(value) = self.take(name)? else { return Ok(Vec::new()) };
        // An `ipaddress` network is iterable too, and is one value.
        let is_list = !value.is_instance_of::<PyString>() && value.len().is_ok();
        let values =
            if is_list { value.try_iter()?.collect::<PyResult<_>>()? } else { vec![value] };
        values.iter().map(as_text).collect()
    }

    fn flag(&self, name: &str) -> PyResult<Option<bool>> {
        self.get(name)
    }

    fn number(&self, name: &str) -> PyResult<Option<usize>> {
        self.get(name)
    }

    fn path(&self, name: &str) -> PyResult<Option<PathBuf>> {
        self.get(name)
    }
}

pub(crate) fn as_text(value: &Bound<'_, PyAny>) -> PyResult<String> {
    let value =
        if value.hasattr("__fspath__")? { &value.call_method0("__fspath__")? } else { value };
    crate::text::string(value).map(Into::into).or_else(|_| Ok(value.str()?.to_string()))
}
