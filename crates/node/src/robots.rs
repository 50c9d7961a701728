//! The binding of the robots.txt parser.

use std::borrow::Cow;

use gatepost_bindings::{Exception, REGISTRY, check_url_argument, http_status};
use gatepost_robots::json::{self, DecisionJson};
use gatepost_robots::{AgentRules, Fetch};
use napi::bindgen_prelude::ObjectFinalize;
use napi::{Env, Result};
use napi_derive::napi;

use crate::site::Site;
use crate::values::{Text, bytes, throw, to_json};

#[napi(custom_finalize)]
pub struct Robots {
    robots: gatepost_robots::Robots,
    /// The site that the file is for, if it was made for `gatepost/robots-parser`.
    site: Option<Site>,
    /// V8 is told of this much memory, since it would otherwise put off collecting the small wrapper.
    heap_bytes: i64,
}

#[napi]
impl Robots {
    /// Without a `status`, no response came.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: Env,
        body: Text,
        status: Option<i64>,
        dialect: Option<String>,
        max_bytes: Option<i64>,
    ) -> Result<Self> {
        let mut options = gatepost_robots::Options::new();
        if let Some(name) = dialect {
            options = options.dialect(name.parse().map_err(Exception::invalid).map_err(throw)?);
        }
        if let Some(max_bytes) = max_bytes {
            let positive = usize::try_from(max_bytes).ok().filter(|&bytes| bytes > 0);
            let invalid =
                || throw(Exception::of_argument("maxBytes", "expected a number above zero"));
            options = options.max_bytes(positive.ok_or_else(invalid)?);
        }
        let (body, status) = (bytes(&body), status.map(http_status).transpose().map_err(throw)?);
        let fetch = status.map_or(Fetch::Failed, |status| Fetch::Response { status, body });
        let (robots, heap_bytes) =
            (gatepost_robots::Robots::from_fetch(fetch, options), 2 * body.len() as i64);
        env.adjust_external_memory(heap_bytes).map(|_| Self { robots, site: None, heap_bytes })
    }

    #[napi(catch_unwind)]
    pub fn is_allowed(&self, agent: String, url: String) -> Result<bool> {
        check_url_argument(&url).map_err(throw)?;
        Ok(self.rules(&agent).is_allowed(&url))
    }

    #[napi(catch_unwind)]
    pub fn decide(
        &self,
        agent: String,
        url: String,
        headers: Vec<(String, String)>,
    ) -> Result<String> {
        check_url_argument(&url).map_err(throw)?;
        let rules = self.rules(&agent);
        let (decision, mut usage) = (rules.decide(&url), rules.usage(&url));
        if decision.is_allowed() {
            usage.add_headers(headers.iter().map(|(name, value)| (&**name, &**value)));
        }
        to_json(&DecisionJson::new(&url, &decision, &usage))
    }

    #[napi(catch_unwind)]
    pub fn crawl_delay(&self, agent: String) -> Option<f64> {
        self.rules(&agent).crawl_delay().map(|delay| delay.as_secs_f64())
    }

    #[napi(catch_unwind)]
    pub fn licenses(&self, agent: String) -> Vec<String> {
        self.rules(&agent).licenses().into_iter().map(Cow::into_owned).collect()
    }

    #[napi(catch_unwind)]
    pub fn sitemaps(&self) -> Vec<String> {
        self.robots.sitemaps().map(Cow::into_owned).collect()
    }

    #[napi(catch_unwind)]
    pub fn host(&self) -> Option<String> {
        self.robots.host().map(|host| host.to_lowercase())
    }

    #[napi]
    pub fn is_truncated(&self) -> bool {
        self.robots.is_truncated()
    }

    #[napi(catch_unwind)]
    pub fn stances(&self) -> Result<String> {
        to_json(&REGISTRY.stances(&self.robots))
    }

    #[napi(catch_unwind)]
    pub fn groups(&self) -> Result<String> {
        to_json(&json::groups(&self.robots))
    }

    #[napi(catch_unwind)]
    pub fn som(&self) -> Result<String> {
        to_json(&json::som(&self.robots))
    }

    /// Takes the URL of robots.txt, for the methods below.
    #[napi(catch_unwind)]
    pub fn set_url(&mut self, url: String) {
        self.site = Site::of(&url);
    }

    /// The line of the rule that decides, negated for a `Disallow`. It is 0 if no rule does, and
    /// `None` for a URL of another site.
    #[napi(catch_unwind)]
    pub fn matching_line(&self, agent: String, url: String) -> Option<i64> {
        let decision = self.rules(&agent).decide(&self.site.as_ref()?.normalised(&url)?);
        let line = decision.rule().map_or(0, |rule| rule.line() as i64);
        Some(if decision.is_allowed() { line } else { -line })
    }

    #[napi(catch_unwind)]
    pub fn is_named(&self, agent: String) -> bool {
        self.rules(&agent).is_named()
    }

    fn rules(&self, agent: &str) -> AgentRules<'_> {
        REGISTRY.rules_for_user_agent(agent, &self.robots)
    }
}

impl ObjectFinalize for Robots {
    fn finalize(self, env: Env) -> Result<()> {
        env.adjust_external_memory(-self.heap_bytes).map(drop)
    }
}
