//! The binding of `gatepost check`.

use gatepost_audit::{Target, check};
use gatepost_bindings::{Exception, REGISTRY, settings};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::raise;
use crate::jobs::Job;
use crate::options::{Kwargs, as_text};
use crate::serialized::Serialized;

#[pyfunction]
pub(crate) fn start_check(
    target: &Bound<'_, PyAny>,
    options: &Bound<'_, PyDict>,
    future: Py<PyAny>,
) -> PyResult<Job> {
    let (settings, network) = Kwargs::read(options, |options| {
        Ok((settings::check(options)?, settings::network(options)?))
    })?;
    let text = as_text(target)?;
    // A path that does not exist must not be looked up as a domain, nor may a library read standard input.
    let is_path = target.hasattr("__fspath__")? || text == "-";
    let target = if is_path { Ok(Target::on_disk(text.as_ref())) } else { Target::parse(&text) };
    let target = target.map_err(Exception::invalid).map_err(raise)?;
    Job::start(future, async move {
        let report = check(&target, &settings, &REGISTRY, network).await?;
        Ok((report.passes(settings.deny), Serialized(report)))
    })
}
