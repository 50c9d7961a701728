//! The bindings of `gatepost filter`.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gatepost_bindings::{Exception, Options, REGISTRY};
use gatepost_census::Time;
use gatepost_files::Input;
use gatepost_filter::{
    Columns, Destination, FilterError, FilterOptions, HostCounts, Judge, JudgeOptions, RowDate,
    Summary, Unknown, filter, list_hosts, parse_agent,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};

use crate::error::raise;
use crate::options::Kwargs;
use crate::serialized::Serialized;

#[pyclass(frozen, module = "gatepost._native")]
pub(crate) struct CorpusFilter {
    judge: Mutex<Judge>,
    unknown: Unknown,
}

#[pymethods]
impl CorpusFilter {
    #[new]
    fn new(py: Python<'_>, censuses: Vec<PathBuf>, options: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (options, unknown) = Kwargs::read(options, |given| {
            let (agents, as_of) = (
                given.parse_each("agents", parse_agent)?,
                given.parse("as_of", Time::parse_inclusive)?,
            );
            let unknown =
                given.one_of("unknown", &[("keep", Unknown::Keep), ("drop", Unknown::Drop)])?;
            Ok((
                JudgeOptions { censuses, agents, purpose: given.purpose()?, as_of },
                unknown.unwrap_or_default(),
            ))
        })?;
        let registry = &*REGISTRY;
        let judge = py
            .detach(|| Judge::new(options, registry))
            .map_err(Exception::unreadable)
            .map_err(raise)?;
        Ok(Self { judge: Mutex::new(judge), unknown })
    }

    fn decide(&self, py: Python<'_>, url: &str, date: Option<&str>) -> PyResult<Serialized<Value>> {
        let decided = py.detach(|| {
            let mut judge = self.lock();
            let decision = judge
                .decide(url, date.map_or(RowDate::NotAsked, RowDate::parse))
                .map_err(Exception::unreadable)?;
            let mut fields = json!(decision);
            fields["passes"] = decision.outcome.passes(self.unknown).into();
            Ok::<_, Exception>(fields)
        });
        Ok(Serialized(decided.map_err(raise)?))
    }

    fn filter_file(
        &self,
        py: Python<'_>,
        source: PathBuf,
        out: PathBuf,
        annotate: bool,
        url_column: Option<String>,
        date_column: Option<String>,
    ) -> PyResult<Serialized<Summary>> {
        let columns = Columns { url: url_column, date: date_column };
        let options = FilterOptions {
            columns,
            unknown: self.unknown,
            annotates: annotate,
            prefers_json: false,
        };
        let summary = py.detach(|| {
            filter(&Input::File(source), &mut self.lock(), &options, Destination::File(out))
        });
        Ok(Serialized(summary.map_err(exception).map_err(raise)?))
    }

    fn list_hosts(
        &self,
        py: Python<'_>,
        source: PathBuf,
        out: PathBuf,
        url_column: Option<String>,
    ) -> PyResult<Serialized<HostCounts>> {
        let columns = Columns { url: url_column, date: None };
        let counts = py.detach(|| {
            list_hosts(&Input::File(source), &mut self.lock(), &columns, Destination::File(out))
        });
        Ok(Serialized(counts.map_err(exception).map_err(raise)?))
    }
}

impl CorpusFilter {
    fn lock(&self) -> MutexGuard<'_, Judge> {
        self.judge.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn exception(error: FilterError) -> Exception {
    match error {
        FilterError::Input(_) | FilterError::Store(_) | FilterError::Corpus { .. } => {
            Exception::unreadable(error)
        }
        FilterError::Destination(_) => Exception::invalid(error),
        _ => Exception::other(error),
    }
}
