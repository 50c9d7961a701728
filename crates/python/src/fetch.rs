//! The bindings of the agent's client and of its HTML conversion.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use gatepost_agent::json::{CrawlJson, PageJson, SearchJson};
use gatepost_agent::{ClientBuilder, FetchOptions, Form, Page, Prefer, Selection};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::Exception;
use crate::jobs::Job;
use crate::options::Kwargs;
use crate::serialized::Serialized;
use crate::{crawl, search, text};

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
        let builder = Kwargs::read(options, builder)?;
        // The GIL stays held, since a fork during the load would leave the child waiting for ever.
        gatepost_page::load_tokeniser();
        let client = py.detach(|| builder.clone().build()).map_err(Exception::from)?;
        Ok(Self { builder, built: Mutex::new((std::process::id(), client)) })
    }

    fn start_fetch(
        &self,
        url: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
        future: Py<PyAny>,
    ) -> PyResult<Job> {
        let (options, selection) =
            Kwargs::read(options, |options| Ok((fetch_options(options)?, selection(options)?)))?;
        if options.form == Form::Som {
            selection.check_for_som().map_err(Exception::from)?;
        }
        let (client, url) = (self.of_this_process()?, text::string(url)?.into_owned());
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
        let (client, options) = (self.of_this_process()?, Kwargs::read(options, search::options)?);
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
        let (client, options) = (self.of_this_process()?, Kwargs::read(options, crawl::options)?);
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
    let url = gatepost_evidence::web_address(&text::string(url)?).map_err(Exception::invalid)?;
    Ok(url.origin().ascii_serialization())
}

#[pyfunction]
pub(crate) fn to_markdown<'py>(
    py: Python<'py>,
    html: &Bound<'py, PyAny>,
    options: &Bound<'py, PyDict>,
) -> PyResult<Serialized<PageJson>> {
    let (url, options, selection) = Kwargs::read(options, |options| {
        let mut conversion = FetchOptions::default();
        conversion.full_page = options.get("full_page")?.unwrap_or_default();
        Ok((options.parse("url", gatepost_evidence::web_address)?, conversion, selection(options)?))
    })?;
    let html = text::bytes(html)?;
    // The GIL stays held, for the same reason as in `Client::new`.
    gatepost_page::load_tokeniser();
    let converted = text::run_parser(py, html.len(), || {
        let page = Page::from_html(&html, url.as_ref(), &options)?;
        Ok::<_, Exception>(PageJson::new(&page, page.excerpt(&selection)?))
    });
    Ok(Serialized(converted?))
}

fn builder(options: &Kwargs<'_>) -> PyResult<ClientBuilder> {
    let mut builder = ClientBuilder::on(options.network()?);
    if let Some(token) = options.parse("agent", str::parse::<String>)? {
        builder = builder.agent(&token);
    }
    if let Some(folder) = options.get::<PathBuf>("cache_dir")? {
        builder = builder.cache_dir(folder);
    }
    let origin = options.parse("header_origin", str::parse::<String>)?;
    for header in options.parse_each("header", str::parse::<String>)? {
        let unnamed =
            || Exception::invalid("header needs header_origin, to name the one site that gets it");
        builder = builder.header(origin.as_deref().ok_or_else(unnamed)?, &header);
    }
    let seconds = |text: &str| {
        let wait = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
        wait.ok_or("expected seconds")
    };
    if let Some(wait) = options.parse("max_wait", seconds)? {
        builder = builder.max_wait(wait);
    }
    Ok(builder)
}

fn fetch_options(options: &Kwargs<'_>) -> PyResult<FetchOptions> {
    let mut fetch = FetchOptions::default();
    let sources = [("markdown", Prefer::Markdown), ("som", Prefer::Som), ("html", Prefer::Html)];
    let forms = [("markdown", Form::Markdown), ("raw", Form::Raw), ("som", Form::Som)];
    fetch.purpose = options.purpose()?;
    fetch.prefer = options.one_of("prefer", &sources)?;
    fetch.form = options.one_of("form", &forms)?.unwrap_or_default();
    fetch.full_page = options.get("full_page")?.unwrap_or_default();
    Ok(fetch)
}

fn selection(options: &Kwargs<'_>) -> PyResult<Selection> {
    let mut selection = Selection::default();
    selection.section = options.get("section")?;
    selection.query = options.parse_each("query", str::parse)?;
    selection.outline = options.get("outline")?.unwrap_or_default();
    selection.outline_depth = options.get::<NonZeroUsize>("outline_depth")?.map(usize::from);
    selection.start_index = options.get("start_index")?.unwrap_or_default();
    selection.max_tokens = options.get::<NonZeroUsize>("max_tokens")?.map(usize::from);
    Ok(selection)
}
