//! `census worker`: probes for whichever run has work. It stores nothing, so it can stop any time.

use std::num::NonZeroUsize;
use std::pin::{Pin, pin};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::FusedFuture;
use futures_util::future::LocalBoxFuture;
use gatepost_evidence::ANALYSER_VERSION;
use gatepost_net::Settings;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::sleep;

use super::connection::{QueueAddress, RedisConnection};
use super::leases::{LeasedBatches, LocalQueue};
use super::queue_client::{QueueClient, Subscription, WorkerFlags};
use super::streams::{RunStreams, live_runs};
use super::wire::{Fields, ResultBatch, RunConfig, decode};
use crate::error::{CensusError, QueueError};
use crate::model::{Notice, Tally};
use crate::probing::{
    Canaries, Monitor, NodeSettings, Prober, Progress, Scheduler, result_channel,
};

const IDLE_PAUSE: Duration = Duration::from_millis(200);
const HEARTBEAT_EVERY: Duration = Duration::from_millis(100);
/// A stopping worker must finish within the 30 seconds that Kubernetes allows by default.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(25);

pub struct Worker {
    node: NodeSettings,
    /// This process's unique name in Redis. Several workers may share a `--vantage` name.
    consumer: String,
    /// `None` while the queue client's thread has the connection.
    connection: Option<RedisConnection>,
    tally: Tally,
    last_run: String,
    incompatible_runs: Vec<String>,
}

struct AvailableRun {
    streams: RunStreams,
    checksum: Option<Vec<u8>>,
    config: RunConfig,
}

impl Worker {
    /// Each run overrides the timeout, the retries and the User-Agent of `network`.
    pub fn connect(
        queue: QueueAddress,
        vantage: Option<String>,
        concurrency: Option<NonZeroUsize>,
        network: Settings,
    ) -> Result<Self, CensusError> {
        let host = gethostname::gethostname();
        let host = host.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let connection = Some(RedisConnection::open(queue, &network.cacerts)?);
        let name = vantage.unwrap_or(format!("{host}-{}", std::process::id()));
        let consumer = format!("{name}-{:08x}", fastrand::u32(..));
        let node = NodeSettings::new(name, concurrency, network)?;
        Ok(Self {
            node,
            consumer,
            connection,
            tally: Tally::default(),
            last_run: String::new(),
            incompatible_runs: Vec::new(),
        })
    }

    pub fn name(&self) -> &str {
        &self.node.name
    }

    /// Works until `stop` resolves, and then finishes the domains in flight. Returns the tally of
    /// what it delivered. Needs a Tokio runtime.
    pub async fn work(
        mut self,
        stop: impl Future<Output = ()>,
        monitor: &Monitor,
    ) -> Result<Tally, CensusError> {
        let mut stop = pin!(stop.fuse());
        self.node.cut_notice.iter().for_each(|notice| monitor.notify(notice));
        while stop.as_mut().now_or_never().is_none() && !stop.is_terminated() {
            let Some(mut connection) = self.connection.take() else { break };
            let found = self.find_work(&mut connection, monitor);
            if let Err(error @ QueueError::Incompatible(_)) = found {
                return Err(error.into());
            }
            if let Some(notice) = connection.connection_notice(found.as_ref().err()) {
                monitor.notify(&notice);
            }
            monitor.set_queue_connected(connection.is_connected());
            monitor.report(Progress { tally: self.tally.clone(), ..Progress::default() });
            self.connection = Some(match found {
                Ok(Some(run)) => self.serve(connection, run, stop.as_mut(), monitor).await?,
                _ => sleep(IDLE_PAUSE).map(|()| connection).await,
            });
        }
        Ok(self.tally)
    }

    /// Picks runs in turn. Fails if this worker has only ever seen runs of an incompatible version.
    fn find_work(
        &mut self,
        connection: &mut RedisConnection,
        monitor: &Monitor,
    ) -> Result<Option<AvailableRun>, QueueError> {
        let (mut available, mut problems) = (Vec::new(), Vec::new());
        for (streams, state) in connection.call(live_runs)? {
            let fields = connection.call(|redis| streams.config(redis))?;
            match compatible(&fields) {
                _ if fields.is_empty() => {}
                Ok(config) => {
                    let run =
                        AvailableRun { streams, checksum: fields.get("sha256").cloned(), config };
                    available.push((state.ready > 0).then_some(run));
                }
                Err(why) => problems.push((format!("run {} {why}", streams.id), streams.id)),
            }
        }
        if let Some((problem, _)) =
            problems.first().filter(|_| available.is_empty() && self.last_run.is_empty())
        {
            return Err(QueueError::Incompatible(problem.clone()));
        }
        for (problem, _) in problems.iter().filter(|(_, id)| !self.incompatible_runs.contains(id)) {
            monitor.notify(&Notice::Incompatible { problem: problem.clone() });
        }
        self.incompatible_runs = problems.into_iter().map(|(_, id)| id).collect();
        Ok(available.into_iter().flatten().min_by_key(|run| run.streams.id <= self.last_run))
    }

    fn serve<'a>(
        &'a mut self,
        mut connection: RedisConnection,
        AvailableRun { streams, checksum, config }: AvailableRun,
        stop: Pin<&'a mut dyn FusedFuture<Output = ()>>,
        monitor: &'a Monitor,
    ) -> LocalBoxFuture<'a, Result<RedisConnection, CensusError>> {
        Box::pin(async move {
            let RunConfig { settings, lease, .. } = &config;
            let (mut local_queue, flags) = (LocalQueue::default(), Arc::<WorkerFlags>::default());
            let (sender, receiver) = result_channel(settings.analyser(), self.tally.clone());
            let (back_off, back_offs) = mpsc::channel();
            let (shared_pauses, mut pauses) = unbounded_channel();
            let mut prober = Prober::new(&self.node, settings)?;
            prober.on_back_off =
                Box::new(move |address, length| _ = back_off.send((address, length)));
            tracing::debug!(run = streams.id, "joining a run");
            self.last_run.clone_from(&streams.id);
            let run = Subscription {
                streams,
                checksum,
                lease: *lease,
                incompatible_runs: self.incompatible_runs.clone(),
                consumer: self.consumer.clone(),
                leases: LeasedBatches::new(local_queue.clone(), self.node.concurrency),
                batch: ResultBatch::new(self.node.session_info(settings)),
                receiver,
                back_offs,
                flags: Arc::clone(&flags),
                shared_pauses,
                monitor: monitor.clone(),
            };
            let client = std::thread::spawn(move || {
                (QueueClient::new(&mut connection, run).serve(), connection)
            });

            let listen = async {
                while let Some((address, length)) = pauses.recv().await {
                    prober.addresses.borrow_mut().pause(address, length, Instant::now());
                }
            };
            let drain = async {
                stop.await;
                monitor.notify(&Notice::Draining);
                flags.is_draining.store(true, Relaxed);
                sleep(DRAIN_TIMEOUT).await;
            };
            let canaries = Canaries::new(config.canaries.clone(), config.domains);

            let scheduler = Scheduler::new(&prober, &mut local_queue, sender, canaries, monitor);
            // The heartbeat is polled first, so that timeouts caused by a suspend are not recorded.
            let outcome = tokio::select! {
                biased;
                frozen = heartbeat(&flags, settings.timeout.min(*lease) / 2) => {
                    monitor.notify(&Notice::Frozen { seconds: frozen.as_secs() });
                    Ok(())
                }
                () = listen => Ok(()),
                () = drain => Ok(()),
                outcome = scheduler.run(std::iter::empty()) => outcome,
            };
            // The scheduler has ended, so the queue client must not wait for Redis to come back.
            flags.is_draining.store(true, Relaxed);
            (self.tally, connection) =
                client.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            outcome.map(|()| connection)
        })
    }
}

/// Sets `is_alive` regularly. If the process was suspended for over `limit`, returns for how long.
async fn heartbeat(flags: &WorkerFlags, limit: Duration) -> Duration {
    loop {
        flags.is_alive.store(true, Relaxed);
        let asleep = Instant::now();
        sleep(HEARTBEAT_EVERY).await;
        if asleep.elapsed() > limit.max(Duration::from_secs(1)) {
            return asleep.elapsed();
        }
    }
}

fn compatible(fields: &Fields) -> Result<RunConfig, String> {
    let config: RunConfig = decode(fields).map_err(|problem| problem.to_string())?;
    if config.analyser == ANALYSER_VERSION {
        return Ok(config);
    }
    Err(format!(
        "is of gatepost {} with analyser {}, and this one has analyser {ANALYSER_VERSION}",
        config.version, config.analyser
    ))
}
