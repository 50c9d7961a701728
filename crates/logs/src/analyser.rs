//! Counts the requests of one or more logs in a single pass.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::{ControlFlow, Range};

use gatepost_crawlers::Crawler;
use gatepost_net::Client;
use gatepost_robots::AgentRules;
use gatepost_text::{grouped, shorten};
use jiff::Timestamp;
use strum::{EnumCount, IntoEnumIterator};

use crate::address::is_internal;
use crate::agents::{AgentClaim, AgentMatcher};
use crate::counts::TrafficCounts;
use crate::entry::{LogEntry, TrackedFile, bare_host};
use crate::format::{LineParser, LogFormat, without_docker};
use crate::identity::{DnsCheck, DnsQueue, Identity, RangeCheck, RequestCounts, check_ranges};
use crate::lines::{MAX_LINE_BYTES, for_each_line};
use crate::referrals::Referrals;
use crate::repeats::SeenRequests;
use crate::report::{BadLine, LogFile};
use crate::top::TopCounter;
use crate::{LogSettings, RobotsPolicy, policy, proxy};

const MAX_HOSTS: usize = 200;
const MAX_SAMPLES: usize = 10;
/// A file with this many lines and no request among them is not an access log.
const MAX_LINES_BEFORE_A_REQUEST: usize = 100_000;
/// The memory for counting all paths and landing pages together.
const MAX_TOP_BYTES: usize = 24 << 20;

/// Counts of the requests that the report's warnings are about.
#[derive(Default)]
pub(crate) struct Caveats {
    pub without_agent: usize,
    /// The requests among those whose client may have sent a user agent that was not logged.
    pub without_agent_field: usize,
    pub without_path: usize,
    /// The requests of known crawlers among those.
    pub crawlers_without_path: usize,
    pub repeats: usize,
    pub in_custom_format: usize,
    pub without_host: usize,
    pub for_other_hosts: usize,
    pub before_policy: usize,
    pub from_proxy: usize,
    pub without_dns_answer: usize,
    pub truncated_agents: usize,
}

pub struct LogAnalyser<'s> {
    pub(crate) settings: &'s LogSettings,
    pub(crate) crawlers: Vec<&'s Crawler>,
    pub(crate) referrals: Referrals,
    pub(crate) files: Vec<LogFile>,
    pub(crate) samples: Vec<BadLine>,
    /// The totals come first. With `--by-host`, one entry for each host follows.
    pub(crate) counts: Vec<TrafficCounts>,
    /// Maps each host to its index in `counts`.
    pub(crate) hosts: BTreeMap<String, usize>,
    pub(crate) caveats: Caveats,
    /// The last host as it was logged, with its index in `counts`, or `None` if it is left out.
    last_host: (String, Option<usize>),
    window: Range<i64>,
    judged_from: i64,
    agents: AgentMatcher<'s>,
    rules: Vec<Option<AgentRules<'s>>>,
    dns_checks: DnsQueue,
    seen_requests: SeenRequests,
    top_bytes: usize,
}

impl<'s> LogAnalyser<'s> {
    pub fn new(settings: &'s LogSettings) -> Self {
        let second = |time: Option<Timestamp>, default| time.map_or(default, Timestamp::as_second);
        let policy = settings.policy.as_ref();
        Self {
            settings,
            crawlers: settings.registry.iter().collect(),
            referrals: Referrals::new(),
            files: Vec::new(),
            samples: Vec::new(),
            counts: vec![TrafficCounts::default()],
            hosts: BTreeMap::new(),
            caveats: Caveats::default(),
            last_host: ("\n".to_owned(), None),
            window: second(settings.since, i64::MIN)..second(settings.until, i64::MAX),
            judged_from: second(policy.and_then(RobotsPolicy::judged_from), i64::MIN),
            agents: AgentMatcher::new(&settings.registry),
            rules: settings.registry.iter().map(|crawler| policy?.rules_for(crawler)).collect(),
            dns_checks: DnsQueue::default(),
            seen_requests: SeenRequests::default(),
            top_bytes: 0,
        }
    }

    /// Counts one log. An error in reading it goes into the report.
    pub fn add(&mut self, name: String, log: impl Read) {
        let mut row = LogFile { file: name, ..LogFile::default() };
        let mut parser = LineParser::new(self.settings);
        let mut formats = [0_usize; LogFormat::COUNT];
        let (mut other_lines, mut without_agent, mut without_agent_field) = (0, 0, 0);
        let outcome = for_each_line(log, |number, line| {
            let line = &*without_docker(line);
            let may_be_request = line.len() <= MAX_LINE_BYTES && !line.starts_with('#');
            let parsed = if may_be_request { parser.parse(line) } else { None };
            match parsed {
                // Caddy logs a failed request a second time, as an error.
                Some((LogFormat::Caddy, _)) if is_caddy_error(line) => {}
                Some((_, ref entry))
                    if !entry.request_id.is_empty()
                        && self.seen_requests.is_repeat(&entry.request_id) =>
                {
                    self.caveats.repeats += 1;
                    return ControlFlow::Continue(());
                }
                Some((format, ref entry)) => {
                    formats[format as usize] += 1;
                    row.lines += 1;
                    row.has_user_agents |= !entry.agent.is_empty();
                    row.has_paths |= !entry.target.is_empty();
                    if entry.agent.is_empty() {
                        without_agent += 1;
                        without_agent_field += usize::from(!parser.has_agent_field(format, line));
                    }
                    self.caveats.without_path += usize::from(entry.target.is_empty());
                    self.caveats.truncated_agents +=
                        usize::from(format == LogFormat::Haproxy && is_truncated(&entry.agent));
                    self.count(entry, format);
                    return ControlFlow::Continue(());
                }
                None if line.starts_with('#') => parser.read_directive(line),
                None => {
                    (row.lines, row.unparsed) = (row.lines + 1, row.unparsed + 1);
                    if row.lines == 1 {
                        row.why_unparsed = parser.why_unparsed(line);
                    }
                    if self.samples.len() < MAX_SAMPLES && row.unparsed <= MAX_SAMPLES / 2 {
                        let (file, text) = (row.file.clone(), shorten(line, 200).into());
                        self.samples.push(BadLine { file, line: number, text });
                    }
                }
            }
            other_lines += 1;
            let may_be_log = other_lines < MAX_LINES_BEFORE_A_REQUEST || row.lines > row.unparsed;
            if may_be_log { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.caveats.without_agent += without_agent;
        // Some clients send no user agent, but most do.
        let is_mostly_missing = without_agent > (row.lines - row.unparsed) / 2;
        self.caveats.without_agent_field +=
            if is_mostly_missing { without_agent } else { without_agent_field };
        let lines_in = |format: &LogFormat| formats[*format as usize];
        self.caveats.in_custom_format += lines_in(&LogFormat::Custom);
        row.format = LogFormat::iter().filter(|it| lines_in(it) > 0).max_by_key(lines_in);
        let (file, lines) = (&row.file, grouped(row.lines));
        let gave_up = other_lines >= MAX_LINES_BEFORE_A_REQUEST && row.format.is_none();
        row.error = match outcome {
            Err(error) if row.lines == 0 => Some(format!("cannot read {file}: {error}")),
            Err(why) => Some(format!("only the first {lines} lines of {file} were read: {why}")),
            Ok(()) => gave_up.then(|| row.not_a_log()),
        };
        self.files.push(row);
    }

    fn count(&mut self, entry: &LogEntry<'_>, format: LogFormat) {
        if !self.window.contains(&entry.time) {
            return;
        }
        let Some(of_host) = self.index_of_logged_host(&entry.host) else { return };
        let indexes = &[0, of_host][..1 + usize::from(of_host > 0)];
        let (path, _) = entry.path_and_query();
        let file = TrackedFile::at(path);
        let (mut crawler, mut engine) = (None, None);
        match self.agents.claim(&entry.agent) {
            AgentClaim::Crawler { index, is_local_tool } => {
                crawler = Some(self.crawlers[index]);
                self.count_crawler(index, is_local_tool, entry, indexes);
            }
            // This format logs every user agent, and a browser always sends one.
            AgentClaim::Nothing if entry.agent.is_empty() && format == LogFormat::Combined => {}
            AgentClaim::Nothing => engine = self.referrals.visit(entry),
            AgentClaim::OtherRobot => {}
        }
        for &index in indexes {
            let counts = &mut self.counts[index];
            counts.add_request(entry, file);
            self.top_bytes += engine.map_or(0, |engine| counts.add_visit(engine, path));
            if file == Some(TrackedFile::Llms) {
                counts.add_llms_reader(crawler, entry);
            }
        }
        if self.top_bytes > MAX_TOP_BYTES {
            let tops = self.counts.iter_mut().flat_map(TrafficCounts::tops).collect();
            self.top_bytes = TopCounter::shrink_all(tops, MAX_TOP_BYTES * 2 / 3);
        }
    }

    fn count_crawler(
        &mut self,
        crawler: usize,
        is_local_tool: bool,
        entry: &LogEntry<'_>,
        indexes: &[usize],
    ) {
        let settings = self.settings;
        let is_other_host = settings.policy.as_ref().is_some_and(|policy| !policy.is_for(entry));
        let is_before_policy = entry.time < self.judged_from;
        self.caveats.crawlers_without_path += usize::from(entry.target.is_empty());
        self.caveats.for_other_hosts += usize::from(is_other_host);
        self.caveats.before_policy += usize::from(is_before_policy);
        let rules = self.rules[crawler].as_ref().filter(|_| !is_other_host && !is_before_policy);
        let violated = rules.and_then(|rules| policy::violated_rule(rules, entry));
        let mut is_proxy = false;
        let check = check_ranges(settings, crawler, self.crawlers[crawler], is_local_tool, || {
            let address = proxy::client_of(entry, settings)?;
            is_proxy = proxy::is_proxy(address, settings);
            // An operator's ranges may be private, as in a test, but a trusted proxy is never a crawler.
            (!is_proxy || is_internal(address)).then_some(address)
        });
        let is_verified = check == RangeCheck::Decided(Identity::Verified);
        self.caveats.from_proxy += usize::from(is_proxy && !is_verified);
        let request = RequestCounts { requests: 1, violations: violated.is_some().into() };
        for &index in indexes {
            let counts = self.counts[index].crawlers.entry(crawler).or_default();
            self.top_bytes += counts.add(entry);
            violated.iter().for_each(|rule| counts.add_violation(rule, entry));
            match check {
                RangeCheck::Decided(identity) => counts.identities[identity as usize] += request,
                RangeCheck::NeedsDns { address, if_unconfirmed } => {
                    let check = DnsCheck { crawler, address, if_unconfirmed, counts: index };
                    if !self.dns_checks.add(check, request) {
                        self.caveats.without_dns_answer += usize::from(index == 0);
                        counts.identities[Identity::NotChecked as usize] += request;
                    }
                }
            }
        }
    }

    /// Returns an index in `counts`, which is 0 without `--by-host`, or `None` if the host is left out.
    fn index_of_logged_host(&mut self, logged: &str) -> Option<usize> {
        self.caveats.without_host += usize::from(logged.is_empty());
        // glibc is slow to compare two empty strings, and most logs have no host.
        let is_last = logged.len() == self.last_host.0.len()
            && (logged.is_empty() || logged == self.last_host.0);
        if !is_last {
            let (host, wanted) = (bare_host(logged), &self.settings.hosts);
            let is_wanted =
                wanted.is_empty() || wanted.iter().any(|wanted| bare_host(wanted) == host);
            self.last_host.1 = is_wanted.then(|| self.index_of_host(&shorten(&host, 255)));
            logged.clone_into(&mut self.last_host.0);
        }
        self.last_host.1
    }

    fn index_of_host(&mut self, host: &str) -> usize {
        let name = match host {
            "" => "(not logged)",
            _ if self.hosts.len() >= MAX_HOSTS && !self.hosts.contains_key(host) => "(others)",
            _ => host,
        };
        if let Some(&index) = self.hosts.get(name) {
            return index;
        }
        if self.settings.by_host {
            self.counts.push(TrafficCounts::default());
        }
        *self.hosts.entry(name.to_owned()).or_insert(self.counts.len() - 1)
    }

    pub(crate) async fn run_dns_checks(&mut self, client: &Client) {
        let results = std::mem::take(&mut self.dns_checks).run(&self.crawlers, client).await;
        for (check, decided, identity) in results {
            let is_verified = identity == Some(Identity::Verified);
            if check.counts == 0 && identity.is_none() {
                self.caveats.without_dns_answer += decided.requests;
            } else if check.counts == 0 && is_verified && is_internal(check.address) {
                self.caveats.from_proxy -= decided.requests;
            }
            let counts = self.counts[check.counts].crawlers.entry(check.crawler).or_default();
            counts.identities[identity.unwrap_or(Identity::NotChecked) as usize] += decided;
        }
    }
}

/// Looks for the logger's name, which the console form has between tabs.
fn is_caddy_error(line: &str) -> bool {
    line.contains("http.log.error")
        && [r#""logger":"http.log.error"#, "\thttp.log.error"].iter().any(|it| line.contains(it))
}

/// Whether a user agent was cut short, as shown by a bracket that never closes.
fn is_truncated(agent: &str) -> bool {
    agent.rfind('(') > agent.rfind(')')
}
