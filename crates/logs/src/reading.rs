//! One pass over the logs.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read};
use std::ops::{ControlFlow, Range};

use gatepost_crawlers::Crawler;
use gatepost_files::Input;
use gatepost_net::{Client, Settings};
use gatepost_robots::AgentRules;
use gatepost_text::{grouped, shorten};
use strum::{EnumCount, IntoEnumIterator};

use crate::agents::{Agents, Claim, tool_name};
use crate::entry::{Entry, Resource, bare_host};
use crate::format::{Format, Parser, without_docker};
use crate::identity::{self, Identity, Question, Questions, Standing};
use crate::lines::{MAX_LINE_BYTES, for_each_line};
use crate::referrals::Referrals;
use crate::report::{BadLine, Source};
use crate::tally::Tally;
use crate::top::Top;
use crate::{LogSettings, LogsError, Report, policy, proxy};

const MAX_HOSTS: usize = 200;
const MAX_SAMPLES: usize = 10;
/// With this many lines and no request among them, it is not an access log.
const MAX_LINES_BEFORE_A_REQUEST: usize = 100_000;
/// For all paths and landing pages together.
const TOPS_BYTES: usize = 24 << 20;

/// It requests nothing, unless the settings ask for DNS.
pub async fn read(
    inputs: &[Input],
    settings: &LogSettings,
    network: Settings,
) -> Result<Report, LogsError> {
    let client = settings.verify_dns.then(|| Client::new(network)).transpose()?;
    let (mut reading, mut seen) = (Reading::new(settings), HashSet::new());
    for input in inputs {
        let name = input.to_string();
        // Two globs may well name one file.
        if !seen.insert(std::fs::canonicalize(&name).unwrap_or_else(|_| name.as_str().into())) {
            continue;
        }
        match input.open() {
            Ok(Some(file)) => reading.add(name, file),
            Ok(None) => reading.add(name, io::stdin().lock()),
            Err(error) => reading
                .sources
                .push(Source { error: Some(error.to_string()), ..Source::named(name) }),
        }
    }
    if let Some(client) = &client {
        reading.ask_dns(client).await;
    }
    reading.finish()
}

/// Requests that could not be treated as the user may expect.
#[derive(Default)]
pub(crate) struct Doubts {
    pub without_agent: usize,
    pub without_path: usize,
    pub without_host: usize,
    pub for_other_hosts: usize,
    pub before_policy: usize,
    pub from_inside: usize,
    pub unanswered: usize,
    pub cut_agents: usize,
}

pub struct Reading<'s> {
    pub(crate) settings: &'s LogSettings,
    pub(crate) crawlers: Vec<&'s Crawler>,
    pub(crate) referrals: Referrals,
    pub(crate) sources: Vec<Source>,
    pub(crate) samples: Vec<BadLine>,
    /// The whole, and then one for each of `hosts` if they are told apart.
    pub(crate) tallies: Vec<Tally>,
    /// To the place of each one's tally.
    pub(crate) hosts: BTreeMap<String, usize>,
    pub(crate) doubts: Doubts,
    /// As it was logged, with the place of its tally unless it is left out.
    last_host: (String, Option<usize>),
    window: Range<i64>,
    judged_from: i64,
    agents: Agents<'s>,
    rules: Vec<Option<AgentRules<'s>>>,
    questions: Questions,
    tops_bytes: usize,
}

impl<'s> Reading<'s> {
    pub fn new(settings: &'s LogSettings) -> Self {
        let second = |time: Option<jiff::Timestamp>| time.map(jiff::Timestamp::as_second);
        let policy = settings.policy.as_ref();
        Self {
            settings,
            crawlers: settings.registry.iter().collect(),
            referrals: Referrals::new(),
            sources: Vec::new(),
            samples: Vec::new(),
            tallies: vec![Tally::default()],
            hosts: BTreeMap::new(),
            doubts: Doubts::default(),
            last_host: ("\n".to_owned(), None),
            window: second(settings.since).unwrap_or(i64::MIN)
                ..second(settings.until).unwrap_or(i64::MAX),
            judged_from: second(policy.and_then(policy::Policy::judged_from)).unwrap_or(i64::MIN),
            agents: Agents::new(&settings.registry),
            rules: settings.registry.iter().map(|crawler| policy?.rules_for(crawler)).collect(),
            questions: Questions::default(),
            tops_bytes: 0,
        }
    }

    /// A fault of the file goes into the report.
    pub fn add(&mut self, name: String, log: impl Read) {
        let (mut source, mut parser) = (Source::named(name), Parser::new(self.settings));
        let mut formats = [0_usize; Format::COUNT];
        let mut strays = 0;
        let outcome = for_each_line(log, |number, line| {
            let line = &*without_docker(line);
            let may_be_request = line.len() <= MAX_LINE_BYTES && !line.starts_with('#');
            match may_be_request.then(|| parser.parse(line)).flatten() {
                // It logs a failed request a second time.
                Some((Format::Caddy, _)) if line.contains(r#""logger":"http.log.error"#) => {}
                Some((format, entry)) => {
                    formats[format as usize] += 1;
                    source.lines += 1;
                    source.has_user_agents |= !entry.agent.is_empty();
                    self.doubts.without_agent += usize::from(entry.agent.is_empty());
                    self.doubts.without_path += usize::from(entry.target.is_empty());
                    self.doubts.cut_agents +=
                        usize::from(format == Format::Haproxy && is_cut(&entry.agent));
                    self.count(&entry);
                    return ControlFlow::Continue(());
                }
                None if line.starts_with('#') => parser.read_directive(line),
                None => {
                    (source.lines, source.unparsed) = (source.lines + 1, source.unparsed + 1);
                    if self.samples.len() < MAX_SAMPLES && source.unparsed <= MAX_SAMPLES / 2 {
                        self.samples.push(BadLine {
                            file: source.file.clone(),
                            line: number,
                            text: shorten(line, 200).into(),
                        });
                    }
                }
            }
            strays += 1;
            if strays < MAX_LINES_BEFORE_A_REQUEST || source.lines > source.unparsed {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        source.format = Format::iter()
            .filter(|&format| formats[format as usize] > 0)
            .max_by_key(|&format| formats[format as usize]);
        source.error = match outcome {
            Err(error) if source.lines == 0 => {
                Some(format!("cannot read {}: {error}", source.file))
            }
            Err(error) => Some(format!(
                "only the first {} lines of {} were read: {error}",
                grouped(source.lines),
                source.file
            )),
            Ok(()) if strays >= MAX_LINES_BEFORE_A_REQUEST && source.format.is_none() => {
                Some(source.not_a_log())
            }
            Ok(()) => None,
        };
        self.sources.push(source);
    }

    fn count(&mut self, entry: &Entry<'_>) {
        let Some(own) =
            self.window.contains(&entry.time).then(|| self.tally_of(&entry.host)).flatten()
        else {
            return;
        };
        let tallies = &[0, own][..1 + usize::from(own > 0)];
        let (path, _) = entry.path_and_query();
        let (resource, claim) = (Resource::at(path), self.agents.claim(&entry.agent));
        tallies.iter().for_each(|&tally| self.tallies[tally].add_request(entry, resource));
        let mut crawler = None;
        match claim {
            Claim::Crawler { nth, is_local_tool } => {
                crawler = Some(nth);
                self.count_crawler(nth, is_local_tool, entry, tallies);
            }
            Claim::Nothing if let Some(engine) = self.referrals.visit(entry) => {
                self.tops_bytes += tallies
                    .iter()
                    .map(|&tally| self.tallies[tally].add_visit(engine, path))
                    .sum::<usize>();
            }
            _ => {}
        }
        if resource == Some(Resource::Llms) {
            let tool =
                crawler.map_or_else(|| tool_name(&entry.agent), |nth| &self.crawlers[nth].token);
            tallies
                .iter()
                .for_each(|&tally| self.tallies[tally].add_llms_reader(tool, crawler, entry));
        }
        if self.tops_bytes > TOPS_BYTES {
            self.tops_bytes = Top::fit(
                self.tallies.iter_mut().flat_map(Tally::tops).collect(),
                TOPS_BYTES * 2 / 3,
            );
        }
    }

    fn count_crawler(
        &mut self,
        nth: usize,
        is_local_tool: bool,
        entry: &Entry<'_>,
        tallies: &[usize],
    ) {
        let is_elsewhere =
            self.settings.policy.as_ref().is_some_and(|policy| !policy.is_for(entry));
        let is_early = entry.time < self.judged_from;
        self.doubts.for_other_hosts += usize::from(is_elsewhere);
        self.doubts.before_policy += usize::from(is_early);
        let rules = self.rules[nth].as_ref().filter(|_| !is_elsewhere && !is_early);
        let broken = rules.and_then(|rules| policy::broken_rule(rules, entry));
        let mut is_inside = false;
        let standing =
            identity::standing(self.settings, nth, self.crawlers[nth], is_local_tool, || {
                let address = proxy::client_of(entry, self.settings)?;
                is_inside = proxy::is_proxy(address, self.settings);
                // An operator's own ranges may be private, as in a test, but a trusted proxy is nobody's crawler.
                Some(address).filter(|&address| !is_inside || proxy::is_internal(address))
            });
        self.doubts.from_inside +=
            usize::from(is_inside && standing != Standing::Settled(Identity::Verified));
        let (path, _) = entry.path_and_query();
        for &tally in tallies {
            let counts = self.tallies[tally].crawlers.entry(nth).or_default();
            self.tops_bytes += counts.add(entry, path, Resource::at(path));
            broken.iter().for_each(|rule| counts.add_violation(rule, entry));
            let identity = match standing {
                Standing::Settled(identity) => identity,
                Standing::Open { address, if_denied } => {
                    if self
                        .questions
                        .add(Question { crawler: nth, address, if_denied, tally }, broken.is_some())
                    {
                        continue;
                    }
                    self.doubts.unanswered += usize::from(tally == 0);
                    Identity::NotChecked
                }
            };
            counts.add_identity(identity, 1, broken.is_some().into());
        }
    }

    /// 0 unless hosts are told apart; `None` if the user leaves this one out.
    fn tally_of(&mut self, logged: &str) -> Option<usize> {
        self.doubts.without_host += usize::from(logged.is_empty());
        // glibc is slow to compare two empty texts, and most logs have no host.
        let is_last = logged.len() == self.last_host.0.len()
            && (logged.is_empty() || logged == self.last_host.0);
        if !is_last {
            let (host, wanted) = (bare_host(logged), &self.settings.hosts);
            let is_wanted =
                wanted.is_empty() || wanted.iter().any(|wanted| bare_host(wanted) == host);
            self.last_host.1 = is_wanted.then(|| self.place_of(&shorten(&host, 255)));
            logged.clone_into(&mut self.last_host.0);
        }
        self.last_host.1
    }

    fn place_of(&mut self, host: &str) -> usize {
        let name = match host {
            "" => "(not logged)",
            _ if self.hosts.len() >= MAX_HOSTS && !self.hosts.contains_key(host) => "(others)",
            _ => host,
        };
        if let Some(&place) = self.hosts.get(name) {
            return place;
        }
        if self.settings.by_host {
            self.tallies.push(Tally::default());
        }
        *self.hosts.entry(name.to_owned()).or_insert(self.tallies.len() - 1)
    }

    async fn ask_dns(&mut self, client: &Client) {
        for (question, identity, (requests, violations)) in
            std::mem::take(&mut self.questions).ask(&self.crawlers, client).await
        {
            if question.tally == 0 && identity.is_none() {
                self.doubts.unanswered += requests;
            } else if question.tally == 0
                && identity == Some(Identity::Verified)
                && proxy::is_internal(question.address)
            {
                self.doubts.from_inside -= requests;
            }
            let counts = self.tallies[question.tally].crawlers.entry(question.crawler).or_default();
            counts.add_identity(identity.unwrap_or(Identity::NotChecked), requests, violations);
        }
    }

    pub fn finish(self) -> Result<Report, LogsError> {
        let fault = |source: &Source| {
            source.error.clone().or_else(|| (source.lines > 0).then(|| source.not_a_log()))
        };
        match self.sources.iter().find_map(fault) {
            Some(fault) if self.sources.iter().all(|source| source.format.is_none()) => {
                Err(LogsError::NothingRead(fault))
            }
            _ => Ok(Report::of(self)),
        }
    }
}

/// By a bracket that never closes.
fn is_cut(agent: &str) -> bool {
    agent.rfind('(') > agent.rfind(')')
}
