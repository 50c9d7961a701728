//! The binding of the robots.txt parser.

use std::borrow::Cow;

use gatepost_audit::{CheckError, request_robots};
use gatepost_bindings::{Exception, REGISTRY, check_url_argument, http_status, settings};
use gatepost_crawlers::Stances;
use gatepost_evidence::web_address;
use gatepost_robots::json::{self, DecisionJson, GroupJson, SomJson};
use gatepost_robots::{AgentRules, DEFAULT_MAX_BYTES, Fetch, Key, Record};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyType};

use crate::error::{invalid, raise};
use crate::jobs::Job;
use crate::options::Kwargs;
use crate::serialized::Serialized;
use crate::text::{self, run_parser};

type Any<'py> = Bound<'py, PyAny>;
/// The constructor's arguments: body, dialect, `max_bytes` and status.
type Arguments = (Py<PyAny>, &'static str, usize, Option<u16>);

/// At worst, a check takes as long as parsing (file size × URL length ÷ this) bytes.
const CHECK_COST: usize = 2048;

#[pyclass(frozen, subclass, module = "gatepost._native")]
pub(crate) struct Robots {
    robots: gatepost_robots::Robots,
    bytes: usize,
    /// A pickle stores these, so that it does not depend on the parser's internal layout.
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
        let dialect = dialect.parse().map_err(Exception::invalid).map_err(raise)?;
        let max_bytes = usize::try_from(max_bytes).ok().filter(|&bytes| bytes > 0);
        let max_bytes =
            max_bytes.ok_or_else(|| invalid("max_bytes", "expected a number above 0"))?;
        let (bytes, status) =
            (text::bytes(body)?, status.map(http_status).transpose().map_err(raise)?);
        let fetch = status.map_or(Fetch::Failed, |status| Fetch::Response { status, body: &bytes });
        let options = gatepost_robots::Options::new().dialect(dialect).max_bytes(max_bytes);
        let robots =
            run_parser(py, bytes.len(), || gatepost_robots::Robots::from_fetch(fetch, options));
        let is_immutable = matches!(bytes, Cow::Borrowed(_));
        let kept = if is_immutable { body.clone() } else { PyBytes::new(py, &bytes).into_any() };
        let arguments = (kept.unbind(), dialect.name(), max_bytes, status);
        Ok(Self { robots, bytes: bytes.len().min(max_bytes), arguments })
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
        let groups = gatepost_text::count(self.robots.groups().len(), "group");
        format!("<gatepost.Robots, {}, {groups}>", self.dialect())
    }

    /// Does not validate `url`, since the urllib and Scrapy classes that we replace accept any text.
    fn _is_allowed_unchecked(&self, agent: &Any<'_>, url: &Any<'_>) -> PyResult<bool> {
        self.ask(agent, &text::string(url)?, |rules, url| rules.is_allowed(url))
    }

    fn _decide(
        &self,
        agent: &Any<'_>,
        url: &Any<'_>,
        headers: &Any<'_>,
    ) -> PyResult<Serialized<DecisionJson>> {
        let headers = text::headers(headers)?;
        let found = self.ask(agent, &url_or_path(url)?, |rules, url| {
            let (decision, mut usage) = (rules.decide(url), rules.usage(url));
            if decision.is_allowed() {
                usage.add_headers(headers.iter().map(|(name, value)| (&**name, &**value)));
            }
            DecisionJson::new(url, &decision, &usage)
        })?;
        Ok(Serialized(found))
    }

    fn _request_rate(&self, agent: &Any<'_>) -> PyResult<Option<(u32, u64)>> {
        Ok(self.rules(agent)?.request_rate().map(|rate| (rate.requests, rate.per.as_secs())))
    }

    fn _stance(&self, agent: &Any<'_>) -> PyResult<(&'static str, bool)> {
        let rules = self.rules(agent)?;
        let stance = agent.py().detach(|| rules.stance());
        Ok((stance.access.name(), stance.is_named))
    }

    fn _stances(&self, py: Python<'_>) -> Serialized<Stances> {
        Serialized(py.detach(|| REGISTRY.stances(&self.robots)))
    }

    fn _groups(&self) -> Serialized<Vec<GroupJson<'_>>> {
        Serialized(json::groups(&self.robots))
    }

    /// Formats the groups as urllib prints them.
    fn _groups_as_text(&self) -> String {
        let is_pace = |it: &Record<'_>| matches!(it.key(), Key::CrawlDelay | Key::RequestRate);
        let pace = |it: Record<'_>| format!("{}: {}", it.key().name().unwrap_or(""), it.value());
        let groups = self.robots.groups().map(|group| {
            let agents = group.agents().map(|agent| format!("User-agent: {}", agent.value()));
            let lines = agents.chain(group.records().filter(is_pace).map(pace));
            Vec::from_iter(lines.chain(group.rules().map(|rule| rule.to_string()))).join("\n")
        });
        Vec::from_iter(groups).join("\n\n").trim_end().to_owned()
    }

    fn _som(&self) -> Serialized<Option<SomJson>> {
        Serialized(json::som(&self.robots))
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
        let cost = self.bytes.saturating_mul(url.len()) / CHECK_COST;
        Ok(run_parser(agent.py(), cost, || ask(&rules, url)))
    }
}

fn url_or_path<'a>(url: &'a Any<'_>) -> PyResult<Cow<'a, str>> {
    let url = text::string(url)?;
    check_url_argument(&url).map_err(raise)?;
    Ok(url)
}

/// Fetches a robots.txt. The future's result is the status and the body.
#[pyfunction]
pub(crate) fn start_robots_request(
    url: &str,
    options: &Bound<'_, PyDict>,
    future: Py<PyAny>,
) -> PyResult<Job> {
    let (url, network) = (
        web_address(url).map_err(Exception::invalid).map_err(raise)?,
        Kwargs::read(options, settings::network)?,
    );
    Job::start(future, async move {
        let probe = request_robots(&url, DEFAULT_MAX_BYTES, network).await?;
        match probe.as_robots_fetch() {
            Fetch::Response { status, body } => Ok((status, body.to_vec())),
            _ => Err(probe.file.failure.map_or_else(
                || Exception::other("no answer came"),
                |failure| CheckError::Unreachable { target: url.into(), failure }.into(),
            )),
        }
    })
}
