//! One sitting of a pass: having its domains probed, here or by workers, until all are stored or it
//! is told to stop.

use std::time::Instant;

use gatepost_crawlers::Registry;
use gatepost_net::Settings;
use serde::Serialize;

use crate::history::Pass;
use crate::manner::{Machine, Manner};
use crate::probe::Prober;
use crate::queue::Coordinator;
use crate::schedule::{Scheduler, Supply, Witnesses, mail};
use crate::store::{Pending, record};
use crate::{Census, CensusError, Coordination, Event, Notice, Pacing};

/// The worker's name when none is given.
const LOCAL: &str = "local";

/// How domains are probed. It may change from one sitting to the next.
pub struct Probing {
    pub pacing: Pacing,
    /// How site owners can reach whoever runs this.
    pub contact: Option<String>,
    /// A name for this machine and its network.
    pub vantage: Option<String>,
    pub network: Settings,
    pub registry: Registry,
    /// If workers do the probing.
    pub coordination: Option<Coordination>,
}

/// What one sitting got done.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Effort {
    pub probed_now: usize,
    pub seconds: f64,
    /// Domains that workers kept dying on.
    pub set_aside: usize,
}

/// Ready to probe. Whatever can be wrong with the settings has been found before any file is touched.
pub(crate) struct Equipped {
    probing: Probing,
    hands: Hands,
}

enum Hands {
    Own(Machine),
    Workers(Coordinator),
}

/// What a sitting has to work on.
pub(crate) struct Assignment {
    pub pass: Pass,
    pub manner: Manner,
    pub pending: Pending,
    /// To be told and stored at the start.
    pub notices: Vec<Notice>,
}

impl Probing {
    pub(crate) fn equip(mut self) -> Result<Equipped, CensusError> {
        let name = self.vantage.clone().unwrap_or(LOCAL.to_owned());
        let hands = match self.coordination.take() {
            Some(coordination) => {
                Hands::Workers(Coordinator::connect(coordination, &self.network.cacerts)?)
            }
            None => Hands::Own(Machine::new(name, self.pacing.concurrency, self.network.clone())?),
        };
        Ok(Equipped { probing: self, hands })
    }
}

impl Equipped {
    /// `stop` is first polled when probing starts. Gives the file back.
    pub(crate) async fn sit(
        self,
        census: Census,
        pass: Pass,
        stop: impl Future<Output = ()>,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<(Census, Effort), CensusError> {
        let (started, pending) =
            (Instant::now(), Pending::of(Census::open_live(census.path())?, pass)?);
        if pending.is_exhausted() {
            return Ok((census, Effort::default()));
        }
        let is_anonymous = self.probing.contact.is_none() && self.probing.network.program.is_none();
        let notices = Vec::from_iter(is_anonymous.then_some(Notice::NoContact));
        let assignment = Assignment {
            pass,
            manner: Manner::of(&self.probing, &census.terms()?),
            pending,
            notices,
        };
        let (census, effort) = match self.hands {
            Hands::Own(machine) => probe_here(census, assignment, machine, stop, tell).await?,
            Hands::Workers(coordinator) => {
                let effort = coordinator.coordinate(&census, assignment, stop, tell).await?;
                (census, effort)
            }
        };
        Ok((census, Effort { seconds: started.elapsed().as_secs_f64(), ..effort }))
    }
}

async fn probe_here(
    census: Census,
    Assignment { pass, manner, mut pending, notices }: Assignment,
    machine: Machine,
    stop: impl Future<Output = ()>,
    tell: &mut dyn FnMut(Event<'_>),
) -> Result<(Census, Effort), CensusError> {
    let (prober, before) = (Prober::new(machine.client(&manner)?, &manner), census.tally(pass)?);
    let witnesses = Witnesses::new(pending.witnesses()?, before.domains);
    let ((outbox, inbox), heading) =
        (mail(manner.analyser(), before.clone()), machine.heading(&manner));
    let recorder = std::thread::spawn(move || {
        record(&census, pass, heading, inbox).map(|tally| (census, tally))
    });
    let scheduler =
        Scheduler::new(&prober, &mut pending, outbox, witnesses, &machine.limits(&manner), tell);
    let outcome = tokio::select! {
        outcome = scheduler.run(machine.cut.into_iter().chain(notices)) => outcome,
        () = stop => Ok(()),
    };
    let (census, after) =
        recorder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    outcome.map(|()| {
        (census, Effort { probed_now: after.probed - before.probed, ..Effort::default() })
    })
}
