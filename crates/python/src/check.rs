//! The binding of `gatepost check`.

use gatepost_audit::{CheckSettings, Deny, Rule, Target, UrlPattern, check};
use gatepost_evidence::web_address;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::REGISTRY;
use crate::error::Exception;
use crate::jobs::Job;
use crate::options::{Kwargs, as_text};
use crate::serialized::Serialized;

#[pyfunction]
pub(crate) fn start_check(
    target: &Bound<'_, PyAny>,
    options: &Bound<'_, PyDict>,
    future: Py<PyAny>,
) -> PyResult<Job> {
    let (settings, network) =
        Kwargs::read(options, |options| Ok((settings(options)?, options.network()?)))?;
    let text = as_text(target)?;
    // A path that does not exist must not be looked up as a domain, nor may a library read standard input.
    let is_path = target.hasattr("__fspath__")? || text == "-";
    let target = if is_path { Ok(Target::on_disk(text.as_ref())) } else { Target::parse(&text) };
    let target = target.map_err(Exception::invalid)?;
    Job::start(future, async move {
        let report = check(&target, &settings, &REGISTRY, network).await?;
        Ok((report.passes(settings.deny), Serialized(report)))
    })
}

fn settings(options: &Kwargs<'_>) -> PyResult<CheckSettings> {
    let defaults = CheckSettings::default();
    let levels = [("errors", Deny::Errors), ("warnings", Deny::Warnings), ("notes", Deny::Notes)];
    let rules = |names: &str| names.split(',').map(Rule::named).collect::<Result<Vec<_>, _>>();
    Ok(CheckSettings {
        guards_target: true,
        ignore: options.parse_each("ignore", rules)?.concat(),
        deny: options.one_of("deny", &levels)?.unwrap_or(defaults.deny),
        base_url: options.parse("base_url", web_address)?,
        external: options.get("external")?,
        max_links: options.get("max_links")?.unwrap_or(defaults.max_links),
        max_chars: options.get("max_chars")?.unwrap_or(defaults.max_chars),
        max_pages: options.get("max_pages")?.unwrap_or(defaults.max_pages),
        ignore_url: options.parse_each("ignore_url", str::parse::<UrlPattern>)?,
        concurrency: options.get("concurrency")?.unwrap_or(defaults.concurrency),
        ..defaults
    })
}
