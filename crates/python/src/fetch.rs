//! The bindings of the agent's client and of its HTML conversion.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use gatepost_agent::json::{CrawlJson, PageJson, SearchJson};
use gatepost_agent::{ClientBuilder, Form, Page};
use gatepost_bindings::{Exception, Options, settings};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::raise;
use crate::jobs::Job;
use crate::options::Kwargs;
use crate::serialized::Serialized;
use crate::{crawl, text};

#[pyclass(frozen, module = "gatepost._native")]
pub(crate) struct Client {
    builder: ClientBuilder,
    /// The client, with the id of the process that built it. A forked child must build its own.
    built: Mutex<(u32, gatepost_agent::Client)>,
}

#[pymethods]
impl Client {
    #[new]
    fn new(py: Python<'_>, options: &Bound<'_, PyDict>) -> PyResult<Self> {
        let builder = Kwargs::read(options, settings::client)?;
        // The GIL stays held, since a fork during the load would leave the child waiting for ever.
        gatepost_page::load_tokeniser();
        let client = py.detach(|| builder.clone().build()).map_err(raise)?;
        Ok(Self { builder, built: Mutex::new((std::process::id(), client)) })
    }

    fn start_fetch(
        &self,
        url: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
        future: Py<PyAny>,
    ) -> PyResult<Job> {
        let (options, selection) = Kwargs::read(options, |options| {
            Ok((settings::fetch(options)?, settings::selection(options)?))
        })?;
        if options.form == Form::Som {
            selection.check_for_som().map_err(raise)?;
        }
        let (client, url) =
            (self.of_this_process().map_err(raise)?, text::string(url)?.into_owned());
        Job::start(future, async move {
            let mut page = client.fetch_with(&url, &options).await?;
            // Counting tokens takes long enough to hold up other requests.
            tokio::task::block_in_place(|| {
                Ok((Serialized(PageJson::new(&page, page.excerpt(&selection)?)), page.bytes.take()))
            })
        })
    }

    fn start_search(
        &self,
        site: String,
        phrasings: Vec<String>,
        options: &Bound<'_, PyDict>,
        future: Py<PyAny>,
    ) -> PyResult<Job> {
        let (client, options) =
            (self.of_this_process().map_err(raise)?, Kwargs::read(options, settings::search)?);
        Job::start(future, async move {
            Ok(Serialized(SearchJson::from(client.search(&site, &phrasings, &options).await?)))
        })
    }

    fn start_crawl(
        &self,
        url: String,
        file: PathBuf,
        options: &Bound<'_, PyDict>,
        future: Py<PyAny>,
    ) -> PyResult<Job> {
        let (client, options) =
            (self.of_this_process().map_err(raise)?, Kwargs::read(options, crawl::options)?);
        Job::start(future, async move {
            let summary = client.crawl(&url, file, &options).await?;
            summary
                .failure
                .clone()
                .map_or_else(|| Ok(Serialized(CrawlJson::new(&summary))), |error| Err(error.into()))
        })
    }
}

impl Client {
    fn of_this_process(&self) -> Result<gatepost_agent::Client, Exception> {
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if built.0 != std::process::id() {
            let own = (std::process::id(), self.builder.clone().build()?);
            // The old client is not dropped, since its connections still belong to the parent.
            std::mem::forget(std::mem::replace(&mut *built, own));
        }
        Ok(built.1.clone())
    }
}

/// The origin of a URL as it is typed, so that the calls for one site can share a client.
#[pyfunction]
pub(crate) fn origin_of(url: &Bound<'_, PyAny>) -> PyResult<String> {
    let url = gatepost_evidence::web_address(&text::string(url)?)
        .map_err(Exception::invalid)
        .map_err(raise)?;
    Ok(url.origin().ascii_serialization())
}

#[pyfunction]
pub(crate) fn to_markdown<'py>(
    py: Python<'py>,
    html: &Bound<'py, PyAny>,
    options: &Bound<'py, PyDict>,
) -> PyResult<Serialized<PageJson>> {
    let (url, options, selection) = Kwargs::read(options, |options| {
        let url = options.parse("url", gatepost_evidence::web_address)?;
        Ok((url, settings::conversion(options)?, settings::selection(options)?))
    })?;
    let html = text::bytes(html)?;
    // The GIL stays held, for the same reason as in `Client::new`.
    gatepost_page::load_tokeniser();
    let converted = text::run_parser(py, html.len(), || {
        let page = Page::from_html(&html, url.as_ref(), &options)?;
        Ok::<_, Exception>(PageJson::new(&page, page.excerpt(&selection)?))
    });
    Ok(Serialized(converted.map_err(raise)?))
}
