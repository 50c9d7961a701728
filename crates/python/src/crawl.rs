//! The keyword arguments of a crawl, and the bindings of its file.

use std::path::PathBuf;

use gatepost_agent::CrawlOptions;
use gatepost_agent::json::{CrawledPageJson, PassageJson, SearchJson};
use gatepost_bindings::{Options, settings};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{invalid, raise};
use crate::options::Kwargs;
use crate::serialized::Serialized;

pub(crate) fn options(given: &Kwargs<'_>) -> PyResult<CrawlOptions> {
    let mut options = CrawlOptions::default();
    options.include = given.parse_each("include", str::parse)?;
    options.exclude = given.parse_each("exclude", str::parse)?;
    options.max_pages = given.positive("max_pages")?.map_or(options.max_pages, usize::from);
    options.allow_endless = given.flag("allow_endless")?.unwrap_or_default();
    options.purpose = given.purpose()?;
    Ok(options)
}

#[pyclass(frozen, module = "gatepost._native")]
pub(crate) struct CrawlFile(gatepost_agent::CrawlFile);

#[pymethods]
impl CrawlFile {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        // The GIL stays held, since a fork during the load would leave the child waiting for ever.
        gatepost_page::load_tokeniser();
        Ok(Self(py.detach(|| gatepost_agent::CrawlFile::open(path)).map_err(raise)?))
    }

    fn pages(&self) -> CrawledPages {
        CrawledPages(self.0.pages())
    }

    fn search(
        &self,
        py: Python<'_>,
        phrasings: Vec<String>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Serialized<SearchJson>> {
        let options = Kwargs::read(options, settings::search)?;
        Ok(Serialized(py.detach(|| self.0.search(&phrasings, &options)).map_err(raise)?.into()))
    }

    fn write_folder(
        &self,
        py: Python<'_>,
        folder: PathBuf,
    ) -> PyResult<(usize, usize, Vec<PathBuf>)> {
        let written = py.detach(|| self.0.write_folder(folder)).map_err(raise)?;
        Ok((written.files, written.removed, written.left_alone))
    }
}

#[pyclass(module = "gatepost._native")]
pub(crate) struct CrawledPages(gatepost_agent::CrawledPages);

#[pymethods]
impl CrawledPages {
    fn __iter__(pages: PyRef<'_, Self>) -> PyRef<'_, Self> {
        pages
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<CrawledPage>> {
        Ok(py.detach(|| self.0.next()).transpose().map_err(raise)?.map(CrawledPage))
    }
}

#[pyclass(frozen, module = "gatepost._native")]
pub(crate) struct CrawledPage(gatepost_agent::CrawledPage);

#[pymethods]
impl CrawledPage {
    fn fields(&self) -> Serialized<CrawledPageJson> {
        Serialized(CrawledPageJson::new(&self.0))
    }

    fn chunks(&self, py: Python<'_>, max_tokens: usize) -> PyResult<Serialized<Vec<PassageJson>>> {
        if max_tokens == 0 {
            return Err(invalid("max_tokens", "expected a number above zero"));
        }
        Ok(Serialized(
            py.detach(|| self.0.chunks(max_tokens).into_iter().map(PassageJson::from).collect()),
        ))
    }
}
