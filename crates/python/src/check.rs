//! The audit.

use gatepost_audit::{CheckSettings, Deny, Rule, Target, check};
use gatepost_evidence::web_address;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::REGISTRY;
use crate::error::Raised;
use crate::jobs::Job;
use crate::options::{Options, as_text};
use crate::plain::Plain;

#[pyfunction]
pub(crate) fn start_check(
    target: &Bound<'_, PyAny>,
    options: &Bound<'_, PyDict>,
    future: Py<PyAny>,
) -> PyResult<Job> {
    let (settings, network) =
        Options::read(options, |options| Ok((settings(options)?, options.network()?)))?;
    let text = as_text(target)?;
    // A path that does not exist must not be looked up as a domain, nor may a library read standard input.
    let is_path = target.hasattr("__fspath__")? || text == "-";
    let target = if is_path {
        Target::on_disk(text.as_ref())
    } else {
        Target::parse(&text).map_err(Raised::invalid)?
    };
    Job::start(future, async move {
        let report = check(&target, &settings, &REGISTRY, network).await?;
        Ok((report.passes(settings.deny), Plain(report)))
    })
}

fn settings(options: &Options<'_>) -> PyResult<CheckSettings> {
    let defaults = CheckSettings::default();
    let levels = [("errors", Deny::Errors), ("warnings", Deny::Warnings), ("notes", Deny::Notes)];
    Ok(CheckSettings {
        guards_target: true,
        ignore: options
            .parse_each("ignore", |names| {
                names.split(',').map(Rule::named).collect::<Result<Vec<_>, _>>()
            })?
            .concat(),
        deny: options.one_of("deny", &levels)?.unwrap_or(defaults.deny),
        base_url: options.parse("base_url", web_address)?,
        external: options.get("external")?,
        max_links: options.get("max_links")?.unwrap_or(defaults.max_links),
        max_chars: options.get("max_chars")?.unwrap_or(defaults.max_chars),
        concurrency: options.get("concurrency")?.unwrap_or(defaults.concurrency),
        ..defaults
    })
}
