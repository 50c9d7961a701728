//! `gatepost._native`. It converts arguments and results, and has no logic of its own. Results go
//! out with the keys of the command line's JSON, and `python/gatepost` gives them types.

#![cfg(feature = "extension")]

mod check;
mod crawl;
mod error;
mod fetch;
mod files;
mod filter;
mod jobs;
mod options;
mod robots;
mod serialized;
mod text;

use std::ffi::OsString;

use pyo3::prelude::*;

#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gatepost::main(arguments))
}

#[pyfunction]
fn set_pdf_worker(program: OsString, arguments: Vec<OsString>) {
    gatepost_pdf::set_worker_command(program, arguments);
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<crawl::CrawledPage>()?;
    module.add_class::<crawl::CrawledPages>()?;
    module.add_class::<crawl::CrawlFile>()?;
    module.add_class::<fetch::Client>()?;
    module.add_class::<filter::CorpusFilter>()?;
    module.add_class::<jobs::Job>()?;
    module.add_class::<robots::Robots>()?;
    module.add_function(wrap_pyfunction!(check::start_check, module)?)?;
    module.add_function(wrap_pyfunction!(fetch::origin_of, module)?)?;
    module.add_function(wrap_pyfunction!(fetch::to_markdown, module)?)?;
    module.add_function(wrap_pyfunction!(files::classify, module)?)?;
    module.add_function(wrap_pyfunction!(files::parse_llms, module)?)?;
    module.add_function(wrap_pyfunction!(robots::start_robots_request, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(set_pdf_worker, module)?)?;
    module.add_function(wrap_pyfunction!(text::join_lines, module)?)?;
    jobs::stop_at_exit(module)
}
