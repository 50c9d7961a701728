//! robots.txt.

use std::borrow::Cow;
use std::fmt::Write;

use gatepost_audit::{CheckError, check_url_or_path, request_robots};
use gatepost_crawlers::Stances;
use gatepost_evidence::web_address;
use gatepost_robots::json::{self, DecisionJson, GroupJson, SomJson};
use gatepost_robots::{AgentRules, DEFAULT_MAX_BYTES, Fetch, Key};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyType};

use crate::REGISTRY;
use crate::error::Raised;
use crate::files::http_status;
use crate::jobs::Job;
use crate::options::Options;
use crate::plain::Plain;
use crate::text::{self, reading};

type Any<'py> = Bound<'py, PyAny>;
/// The constructor's.
type Arguments = (Py<PyAny>, &'static str, usize, Option<u16>);

/// At worst, a check costs about as much as parsing the file's size times the URL's, over this.
const CHECK_COST: usize = 2048;

#[pyclass(frozen, subclass, module = "gatepost._native")]
pub(crate) struct Robots {
    robots: gatepost_robots::Robots,
    bytes: usize,
    /// A pickle holds these, and so does not depend on how the engine lays a file out.
    arguments: Arguments,
}

#[pymethods]
impl Robots {
    #[new]
    #[pyo3(signature = (body, dialect = "rfc9309", max_bytes = DEFAULT_MAX_BYTES as i64, status = Some(200)))]
    fn new(
        py: Python<'_>,
        body: &Any<'_>,
        dialect: &str,
        max_bytes: i64,
        status: Option<i64>,
    ) -> PyResult<Self> {
        let dialect = dialect.parse().map_err(Raised::invalid)?;
        let max_bytes = usize::try_from(max_bytes).ok().filter(|&bytes| bytes > 0);
        let max_bytes = max_bytes
            .ok_or_else(|| Raised::invalid("invalid max_bytes: expected a number above 0"))?;
        let (bytes, status) = (text::bytes(body)?, status.map(http_status).transpose()?);
        let fetch = status.map_or(Fetch::Failed, |status| Fetch::Response { status, body: &bytes });
        let options = gatepost_robots::Options::new().dialect(dialect).max_bytes(max_bytes);
        let robots =
            reading(py, bytes.len(), || gatepost_robots::Robots::from_fetch(fetch, options));
        let kept = if matches!(bytes, Cow::Borrowed(_)) {
            body.clone()
        } else {
            PyBytes::new(py, &bytes).into_any()
        };
        Ok(Self {
            robots,
            bytes: bytes.len().min(max_bytes),
            arguments: (kept.unbind(), dialect.name(), max_bytes, status),
        })
    }

    /// Whether the crawler may fetch `url`, which is a whole URL or a path.
    fn is_allowed(&self, agent: &Any<'_>, url: &Any<'_>) -> PyResult<bool> {
        self.ask(agent, &url_or_path(url)?, |rules, url| rules.is_allowed(url))
    }

    /// The seconds between requests that `Crawl-delay` asks for. They are not capped.
    fn crawl_delay(&self, agent: &Any<'_>) -> PyResult<Option<f64>> {
        Ok(self.rules(agent)?.crawl_delay().map(|delay| delay.as_secs_f64()))
    }

    /// The URLs of the RSL licences for this crawler.
    fn licenses(&self, agent: &Any<'_>) -> PyResult<Vec<Cow<'_, str>>> {
        Ok(self.rules(agent)?.licenses())
    }

    #[getter]
    fn sitemaps(&self) -> Vec<Cow<'_, str>> {
        self.robots.sitemaps().collect()
    }

    #[getter]
    fn dialect(&self) -> &'static str {
        self.robots.dialect().name()
    }

    /// Whether the file went on past `max_bytes`.
    #[getter]
    fn truncated(&self) -> bool {
        self.robots.is_truncated()
    }

    /// Whether everything is disallowed because the file could not be reached.
    #[getter]
    fn unreachable(&self) -> bool {
        self.robots.is_unreachable()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyType>, Any<'py>)> {
        Ok((this.get_type(), (&this.get().arguments).into_pyobject(this.py())?.into_any()))
    }

    fn __repr__(&self) -> String {
        format!(
            "<gatepost.Robots, {}, {}>",
            self.dialect(),
            gatepost_text::count(self.robots.groups().len(), "group")
        )
    }

    /// For the stand-ins, whose originals take any text.
    fn _is_allowed_unchecked(&self, agent: &Any<'_>, url: &Any<'_>) -> PyResult<bool> {
        self.ask(agent, &text::string(url)?, |rules, url| rules.is_allowed(url))
    }

    fn _decide(
        &self,
        agent: &Any<'_>,
        url: &Any<'_>,
        headers: &Any<'_>,
    ) -> PyResult<Plain<DecisionJson>> {
        let headers = text::headers(headers)?;
        let found = self.ask(agent, &url_or_path(url)?, |rules, url| {
            let (decision, mut usage) = (rules.decide(url), rules.usage(url));
            if decision.is_allowed() {
                usage.add_headers(
                    headers.iter().map(|(name, value)| (name.as_str(), value.as_str())),
                );
            }
            DecisionJson::new(url, &decision, &usage)
        })?;
        Ok(Plain(found))
    }

    fn _request_rate(&self, agent: &Any<'_>) -> PyResult<Option<(u32, u64)>> {
        Ok(self.rules(agent)?.request_rate().map(|rate| (rate.requests, rate.per.as_secs())))
    }

    fn _stance(&self, agent: &Any<'_>) -> PyResult<(&'static str, bool)> {
        let rules = self.rules(agent)?;
        let stance = agent.py().detach(|| rules.stance());
        Ok((stance.access.name(), stance.is_named))
    }

    fn _stances(&self, py: Python<'_>) -> Plain<Stances> {
        Plain(py.detach(|| REGISTRY.stances(&self.robots)))
    }

    fn _groups(&self) -> Plain<Vec<GroupJson<'_>>> {
        Plain(json::groups(&self.robots))
    }

    /// In the order in which urllib prints them.
    fn _groups_as_text(&self) -> String {
        let mut text = String::new();
        for group in self.robots.groups() {
            let agents = group.agents().map(|agent| format!("User-agent: {}", agent.value()));
            let paces = group
                .records()
                .filter(|record| matches!(record.key(), Key::CrawlDelay | Key::RequestRate));
            let paces = paces
                .map(|pace| format!("{}: {}", pace.key().name().unwrap_or_default(), pace.value()));
            let lines = Vec::from_iter(
                agents.chain(paces).chain(group.rules().map(|rule| rule.to_string())),
            );
            let _ = write!(text, "{}\n\n", lines.join("\n"));
        }
        text.trim_end().to_owned()
    }

    fn _som(&self) -> Plain<Option<SomJson>> {
        Plain(json::som(&self.robots))
    }
}

impl Robots {
    fn rules(&self, agent: &Any<'_>) -> PyResult<AgentRules<'_>> {
        Ok(REGISTRY.rules_for_user_agent(&text::string(agent)?, &self.robots))
    }

    fn ask<T: Send>(
        &self,
        agent: &Any<'_>,
        url: &str,
        ask: impl FnOnce(&AgentRules<'_>, &str) -> T + Send,
    ) -> PyResult<T> {
        let rules = self.rules(agent)?;
        Ok(reading(agent.py(), self.bytes.saturating_mul(url.len()) / CHECK_COST, || {
            ask(&rules, url)
        }))
    }
}

/// An agent in the place of the URL would be taken for `/`, with a wrong answer and no sign of it.
fn url_or_path<'a>(url: &'a Any<'_>) -> PyResult<Cow<'a, str>> {
    let url = text::string(url)?;
    if !["/", "https://", "http://"].iter().any(|start| url.starts_with(start)) {
        check_url_or_path(&url).map_err(Raised::invalid)?;
    }
    Ok(url)
}

/// Its result is the status and the body.
#[pyfunction]
pub(crate) fn start_robots_request(
    url: &str,
    options: &Bound<'_, PyDict>,
    future: Py<PyAny>,
) -> PyResult<Job> {
    let (url, network) =
        (web_address(url).map_err(Raised::invalid)?, Options::read(options, Options::network)?);
    Job::start(future, async move {
        let probe = request_robots(&url, DEFAULT_MAX_BYTES, network).await?;
        match probe.as_robots_fetch() {
            Fetch::Response { status, body } => Ok((status, body.to_vec())),
            _ => Err(probe.file.failure.map_or_else(
                || Raised::other("no answer came"),
                |failure| CheckError::Unreachable { target: url.into(), failure }.into(),
            )),
        }
    })
}
