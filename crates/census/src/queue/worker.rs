//! `census worker`: probing for whichever run has work. It keeps nothing, and may come and go.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::pin::{Pin, pin};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::FusedFuture;
use gatepost_evidence::ANALYSER_VERSION;
use gatepost_net::Settings;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::sleep;

use super::courier::{Courier, News, Shift, Signals};
use super::holdings::{Holdings, Tray};
use super::link::{Link, Queue, QueueError};
use super::streams::{Streams, live_runs};
use super::wire::{Fields, Job, Parcel, unseal};
use crate::manner::Machine;
use crate::probe::Prober;
use crate::schedule::{Scheduler, Witnesses, mail};
use crate::{CensusError, Event, Notice, Progress, QueueState, Tally};

const IDLE_PAUSE: Duration = Duration::from_millis(200);
const PULSE: Duration = Duration::from_millis(100);
/// Inside the 30 seconds that Kubernetes allows by default.
const DRAIN: Duration = Duration::from_secs(25);

pub struct Worker {
    machine: Machine,
    /// This process's own name in Redis, whatever its vantage is shared with.
    consumer: String,
    /// Away with the courier during a shift.
    link: Option<Link>,
    tally: Tally,
    last_run: String,
    shunned: Vec<String>,
}

struct Offer {
    streams: Streams,
    checksum: Option<Vec<u8>>,
    job: Job,
}

impl Worker {
    /// Of `network`, the timeout, the retries and the User-Agent give way to each run's.
    pub fn connect(
        queue: Queue,
        vantage: Option<String>,
        concurrency: Option<NonZeroUsize>,
        network: Settings,
    ) -> Result<Self, CensusError> {
        let host = gethostname::gethostname()
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let link = Some(Link::open(queue, &network.cacerts)?);
        let name = vantage.unwrap_or(format!("{host}-{}", std::process::id()));
        let consumer = format!("{name}-{:08x}", fastrand::u32(..));
        let machine = Machine::new(name, concurrency, network)?;
        Ok(Self {
            machine,
            consumer,
            link,
            tally: Tally::default(),
            last_run: String::new(),
            shunned: Vec::new(),
        })
    }

    pub fn name(&self) -> &str {
        &self.machine.name
    }

    /// Until `stop` ends, and the domains under way then are finished. Gives the tally of what it
    /// delivered. Needs a Tokio runtime.
    pub async fn work(
        mut self,
        stop: impl Future<Output = ()>,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<Tally, CensusError> {
        let mut stop = pin!(stop.fuse());
        self.machine.cut.iter().for_each(|notice| tell(Event::Notice(notice)));
        while let Some(mut link) = self
            .link
            .take()
            .filter(|_| stop.as_mut().now_or_never().is_none() && !stop.is_terminated())
        {
            let found = self.find_work(&mut link, tell);
            if let Err(error @ QueueError::Incompatible(_)) = found {
                return Err(error.into());
            }
            link.news(found.as_ref().err()).iter().for_each(|notice| tell(Event::Notice(notice)));
            let queue =
                Some(QueueState { is_connected: link.is_connected(), ..QueueState::default() });
            tell(Event::Progress(&Progress {
                tally: self.tally.clone(),
                queue,
                ..Progress::default()
            }));
            self.link = Some(match found {
                Ok(Some(offer)) => self.serve(link, offer, stop.as_mut(), tell).await?,
                _ => sleep(IDLE_PAUSE).map(|()| link).await,
            });
        }
        Ok(self.tally)
    }

    /// Runs take turns. It is an error if there are only runs that it cannot serve, and never was another.
    fn find_work(
        &mut self,
        link: &mut Link,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<Option<Offer>, QueueError> {
        let (mut offers, mut problems) = (Vec::new(), Vec::new());
        for (streams, state) in link.call(live_runs)? {
            let fields = link.call(|redis| streams.job(redis))?;
            match compatible(&fields) {
                _ if fields.is_empty() => {}
                Ok(job) => offers.push((state.ready > 0).then(|| Offer {
                    streams,
                    checksum: fields.get("sha256").cloned(),
                    job,
                })),
                Err(problem) => {
                    problems.push((format!("run {} {problem}", streams.id), streams.id))
                }
            }
        }
        if let Some((problem, _)) =
            problems.first().filter(|_| offers.is_empty() && self.last_run.is_empty())
        {
            return Err(QueueError::Incompatible(problem.clone()));
        }
        for (problem, _) in problems.iter().filter(|(_, id)| !self.shunned.contains(id)) {
            tell(Event::Notice(&Notice::Incompatible { problem: problem.clone() }));
        }
        self.shunned = problems.into_iter().map(|(_, id)| id).collect();
        Ok(offers.into_iter().flatten().min_by_key(|offer| offer.streams.id <= self.last_run))
    }

    async fn serve(
        &mut self,
        mut link: Link,
        Offer { streams, checksum, job }: Offer,
        stop: Pin<&mut impl FusedFuture<Output = ()>>,
        tell: &mut dyn FnMut(Event<'_>),
    ) -> Result<Link, CensusError> {
        let Job { manner, lease, .. } = &job;
        let (mut tray, signals) = (Tray::default(), Arc::<Signals>::default());
        let ((outbox, inbox), (back_off, back_offs), (news, mut heard)) =
            (mail(manner.analyser(), self.tally.clone()), mpsc::channel(), unbounded_channel());
        let mut prober = Prober::new(self.machine.client(manner)?, manner);
        prober.on_back_off = Box::new(move |address, length| _ = back_off.send((address, length)));
        self.last_run.clone_from(&streams.id);
        let shift = Shift {
            streams,
            checksum,
            lease: *lease,
            shunned: self.shunned.clone(),
            consumer: self.consumer.clone(),
            holdings: Holdings::new(tray.clone(), self.machine.concurrency),
            parcel: Parcel::new(self.machine.heading(manner)),
            inbox,
            back_offs,
            signals: Arc::clone(&signals),
            news,
        };
        let courier = std::thread::spawn(move || (Courier::new(&mut link, shift).serve(), link));

        let (tell, is_connected) = (RefCell::new(tell), Cell::new(true));
        let notify = |notice: &Notice| tell.borrow_mut()(Event::Notice(notice));
        let mut relay = |event: Event<'_>| match event {
            Event::Progress(progress) => {
                signals.is_paused.store(progress.is_paused, Relaxed);
                let queue =
                    Some(QueueState { is_connected: is_connected.get(), ..QueueState::default() });
                tell.borrow_mut()(Event::Progress(&Progress { queue, ..progress.clone() }));
            }
            other => tell.borrow_mut()(other),
        };
        let listen = async {
            while let Some(news) = heard.recv().await {
                match news {
                    News::Pause(address, length) => {
                        prober.addresses.borrow_mut().pause(address, length, Instant::now())
                    }
                    News::Notice(notice) => {
                        is_connected.set(notice == Notice::QueueBack);
                        notify(&notice);
                    }
                }
            }
        };
        let drain = async {
            stop.await;
            notify(&Notice::Draining);
            signals.is_draining.store(true, Relaxed);
            sleep(DRAIN).await;
        };
        let (witnesses, limits) =
            (Witnesses::new(job.witnesses.clone(), job.domains), self.machine.limits(manner));
        let scheduler = Scheduler::new(&prober, &mut tray, outbox, witnesses, &limits, &mut relay);
        // In this order, so that a process that wakes up sees that first, and not its requests' timeouts.
        let outcome = tokio::select! {
            biased;
            frozen = pulse(&signals, manner.timeout.min(*lease) / 2) => {
                notify(&Notice::Frozen { seconds: frozen.as_secs() });
                Ok(())
            }
            () = listen => Ok(()),
            () = drain => Ok(()),
            outcome = scheduler.run(std::iter::empty()) => outcome,
        };
        // With its scheduler gone, the courier must not wait for Redis to come back.
        signals.is_draining.store(true, Relaxed);
        (self.tally, link) =
            courier.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        outcome.map(|()| link)
    }
}

/// Shows the courier that this thread runs. Ends if it has stood still for `limit`, and says for how long.
async fn pulse(signals: &Signals, limit: Duration) -> Duration {
    loop {
        signals.is_alive.store(true, Relaxed);
        let asleep = Instant::now();
        sleep(PULSE).await;
        if asleep.elapsed() > limit.max(Duration::from_secs(1)) {
            return asleep.elapsed();
        }
    }
}

fn compatible(fields: &Fields) -> Result<Job, String> {
    let job: Job = unseal(fields).map_err(|problem| problem.to_string())?;
    if job.analyser == ANALYSER_VERSION {
        return Ok(job);
    }
    Err(format!(
        "is of gatepost {} with analyser {}, and this one has analyser {ANALYSER_VERSION}",
        job.version, job.analyser
    ))
}
