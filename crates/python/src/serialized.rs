//! Converts any serialisable result to Python's dictionaries and lists.

use pyo3::prelude::*;
use serde::Serialize;

pub(crate) struct Serialized<T>(pub T);

impl<'py, T: Serialize> IntoPyObject<'py> for Serialized<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(pythonize::pythonize(py, &self.0)?)
    }
}
