//! `census run`, from the list to the summary.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use gatepost_crawlers::Registry;
use gatepost_evidence::PROBE_ACCEPT;
use gatepost_net::{Client, Settings};
use serde::Serialize;
use serde_json::json;

use crate::list::Source;
use crate::observation::Analyser;
use crate::probe::Prober;
use crate::schedule::{Limits, Scheduler, fit_concurrency};
use crate::store::{Lock, Pending, Recorder};
use crate::{Census, CensusError, Event, Notice, Pacing, Plan, Tally};

pub struct Job {
    pub db: PathBuf,
    pub plan: Plan,
    pub pacing: Pacing,
    /// How site owners can reach whoever runs this.
    pub contact: Option<String>,
    pub network: Settings,
    pub registry: Registry,
}

/// Serialised, the output of `--format json`.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// Whether every domain has been probed.
    pub complete: bool,
    /// Domains stored by this sitting, and its seconds.
    pub probed_now: usize,
    pub seconds: f64,
    /// Of the list alone.
    #[serde(flatten)]
    pub tally: Tally,
    pub controls: BTreeMap<String, Tally>,
}

/// Begins the census, or carries on with it, until it is complete or `stop` ends. `stop` is first
/// polled when probing starts. Needs a Tokio runtime, on which it uses one thread.
pub async fn run(
    job: Job,
    stop: impl Future<Output = ()>,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<Summary, CensusError> {
    let (concurrency, cut) = fit_concurrency(job.pacing.concurrency)?;
    let limits =
        Limits { concurrency, rate: job.pacing.rate.get().into(), retries: job.network.retries };
    let client = Client::new(job.network_settings(concurrency))?;
    let lock = Lock::take(&job.db)?;
    let census = prepare(&job, &lock, tell)?;

    let (started, pending) = (Instant::now(), Pending::of(Census::open(&job.db)?)?);
    let (census, probed_now) = if pending.is_exhausted() {
        (census, 0)
    } else {
        let settings = job.describe(&client, &limits);
        let recorder =
            Recorder::start(census, Analyser::new(job.registry, job.plan.asks_for_full), settings)?;
        let probed_before = recorder.tally().probed;
        let prober = Prober::new(client, &job.plan, job.pacing.per_ip.get());
        let notices = cut.into_iter().chain(job.contact.is_none().then_some(Notice::NoContact));
        let outcome = tokio::select! {
            outcome = Scheduler::new(&prober, &recorder, pending, &limits, tell)?.run(notices) => outcome,
            () = stop => Ok(()),
        };
        let (census, tally) = recorder.finish()?;
        outcome?;
        (census, tally.probed - probed_before)
    };
    let (tally, controls) = (census.tally_of_list()?, census.tallies_of_controls()?);
    let complete = controls.values().chain([&tally]).all(|tally| tally.probed == tally.domains);
    Ok(Summary { complete, probed_now, seconds: started.elapsed().as_secs_f64(), tally, controls })
}

/// Opens the census with its domains in it. A list that is refused leaves no file behind.
fn prepare(job: &Job, lock: &Lock, tell: &mut dyn FnMut(Event<'_>)) -> Result<Census, CensusError> {
    let Job { db, plan, .. } = job;
    let mut list = Source::open(&plan.list)?;
    let mut controls: Vec<Source> = plan
        .controls
        .iter()
        .map(|control| Source::open(&control.list))
        .collect::<Result<_, _>>()?;
    let (is_our_file, census) = (!db.exists(), Census::open_to_write(db, lock)?);
    if !census.is_new()? {
        return census.check_plan(plan, &mut list, &mut controls).map(|()| census);
    }
    match census.begin(plan, &mut list, &mut controls) {
        Ok(lists) => {
            lists.iter().for_each(|list| tell(Event::Listed(list)));
            Ok(census)
        }
        Err(error) => {
            drop(census);
            if is_our_file {
                let _ = std::fs::remove_file(db);
            }
            Err(error)
        }
    }
}

impl Job {
    fn network_settings(&self, concurrency: usize) -> Settings {
        let contact =
            self.contact.as_ref().map(|contact| format!(" (+{contact})")).unwrap_or_default();
        Settings {
            user_agent: format!("{}{contact}", self.network.user_agent),
            // The scheduler retries, later and without holding a slot.
            retries: 0,
            max_lookups: (concurrency / 4).max(16),
            completes_chains: true,
            ..self.network.clone()
        }
    }

    /// The method of one sitting, as JSON. It holds no password and no path.
    fn describe(&self, client: &Client, limits: &Limits) -> String {
        let network = client.settings();
        json!({
            "user_agent": network.user_agent,
            "accept": PROBE_ACCEPT,
            "contact": self.contact,
            "timeout": network.timeout.as_secs_f64(),
            "retries": limits.retries,
            "concurrency": limits.concurrency,
            "per_ip": self.pacing.per_ip,
            "rate": self.pacing.rate,
            "dns": network.resolvers,
            "allow_net": Vec::from_iter(network.allow_nets.iter().map(ToString::to_string)),
            "proxy": network.proxy.is_some(),
            "connect_to": !network.connect_to.is_empty(),
        })
        .to_string()
    }
}
