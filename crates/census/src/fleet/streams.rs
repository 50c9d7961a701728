//! The keys in Redis, and every command on them. `docs/census-fleet.md` lists them.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use redis::streams::StreamPendingReply;
use redis::{Connection, Pipeline, RedisResult, Value, cmd, pipe};
use serde::Serialize;

use super::connection::{QueueAddress, RedisConnection};
use super::wire::Fields;
use crate::error::CensusError;
use crate::probing::{MAX_PAUSE, QueueState};

/// The set of the ids of all runs that may have work.
const RUNS: &str = "gatepost:runs";
/// The stream of addresses that have answered 429, shared by all runs and workers.
const PAUSES: &str = "gatepost:pauses";
const MAX_PAUSES: usize = 10_000;
const GROUP: &str = "gatepost";
const COORDINATOR: &str = "coordinator";
/// After its coordinator dies, a run is offered to workers for this long.
const CONFIG_TTL_SECONDS: u64 = 15;
const STREAMS_TTL_SECONDS: u64 = 86_400;
const PAGE: usize = 1000;

/// The id and the fields of a stream entry.
pub(super) type Entry = (String, Fields);
type ReadReply = Option<Vec<(String, Vec<(String, Option<Fields>)>)>>;

/// The Redis keys of one run.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(super) struct RunStreams {
    pub id: String,
    /// The hash that holds the `RunConfig`. It expires without the coordinator's heartbeat, so its
    /// existence also shows that the coordinator is alive.
    config_key: String,
    work: String,
    results: String,
}

/// A run as `census status --queue` shows it.
#[derive(Debug, Serialize)]
pub struct QueuedRun {
    pub id: String,
    #[serde(flatten)]
    pub state: QueueState,
}

/// Lists the runs whose coordinator is alive, and removes the others from the set of runs.
pub fn queued_runs(
    queue: QueueAddress,
    cacerts: &[PathBuf],
) -> Result<Vec<QueuedRun>, CensusError> {
    let runs = RedisConnection::open(queue, cacerts)?.call(live_runs)?;
    Ok(runs.into_iter().map(|(streams, state)| QueuedRun { id: streams.id, state }).collect())
}

/// Lists the runs that have a coordinator, sorted by id, and unregisters the others.
pub(super) fn live_runs(redis: &mut Connection) -> RedisResult<Vec<(RunStreams, QueueState)>> {
    let mut ids: Vec<String> = cmd("SMEMBERS").arg(RUNS).query(redis)?;
    ids.sort();
    let mut runs = Vec::new();
    for streams in ids.into_iter().map(RunStreams::of) {
        match cmd("EXISTS").arg(&streams.config_key).arg(&streams.work).query(redis)? {
            2 => runs.push((streams.clone(), streams.state(redis)?)),
            _ => cmd("SREM").arg(RUNS).arg(&streams.id).exec(redis)?,
        }
    }
    Ok(runs)
}

impl RunStreams {
    pub(super) fn of(id: String) -> Self {
        let [config_key, work, results] =
            ["job", "work", "results"].map(|name| format!("gatepost:{id}:{name}"));
        Self { id, config_key, work, results }
    }

    pub(super) fn state(&self, redis: &mut Connection) -> RedisResult<QueueState> {
        let mut commands = pipe();
        commands.cmd("XPENDING").arg(&self.work).arg(GROUP);
        commands.cmd("XLEN").arg(&self.work).cmd("XLEN").arg(&self.results);
        let (pending, batches, results): (StreamPendingReply, usize, usize) =
            commands.query(redis)?;
        let workers = match &pending {
            StreamPendingReply::Data(pending) => pending.consumers.len(),
            _ => 0,
        };
        let leased = pending.count();
        let ready = batches.saturating_sub(leased);
        Ok(QueueState { is_connected: true, ready, leased, results, workers })
    }
}

/// The commands that the coordinator sends.
impl RunStreams {
    /// Creates whichever keys are missing, and returns whether the work stream already existed.
    pub(super) fn open(&self, redis: &mut Connection, config: &Fields) -> RedisResult<bool> {
        let existed = cmd("EXISTS").arg(&self.work).query(redis)?;
        for stream in [&self.results, &self.work] {
            match cmd("XGROUP").arg(&["CREATE", stream, GROUP, "0", "MKSTREAM"]).exec(redis) {
                Err(error) if error.code() != Some("BUSYGROUP") => return Err(error),
                _ => {}
            }
        }
        cmd("HSET").arg(&self.config_key).arg(config).exec(redis)?;
        self.heartbeat(redis).map(|_| existed)
    }

    /// Extends the expiry of the keys, and returns whether the config key still existed.
    pub(super) fn heartbeat(&self, redis: &mut Connection) -> RedisResult<bool> {
        let mut commands = pipe();
        commands.cmd("EXPIRE").arg(&self.config_key).arg(CONFIG_TTL_SECONDS);
        commands.cmd("SADD").arg(RUNS).arg(&self.id).ignore();
        for key in [&self.work, &self.results, RUNS] {
            commands.cmd("EXPIRE").arg(key).arg(STREAMS_TTL_SECONDS).ignore();
        }
        commands.query(redis).map(|(existed,)| existed)
    }

    /// Withdraws the run from the workers. The streams are deleted only if the run is finished.
    pub(super) fn close(&self, redis: &mut Connection, is_finished: bool) -> RedisResult<()> {
        let streams = [&self.work, &self.results].into_iter().filter(|_| is_finished);
        let mut commands = pipe();
        commands.cmd("DEL").arg(&self.config_key).arg(Vec::from_iter(streams));
        commands.cmd("SREM").arg(RUNS).arg(&self.id).atomic().exec(redis)
    }

    /// Adds batches and removes the entries that they replace, atomically.
    pub(super) fn enqueue(
        &self,
        redis: &mut Connection,
        batches: &[Fields],
        replaced: &[String],
    ) -> RedisResult<()> {
        let mut commands = pipe();
        for batch in batches {
            commands.cmd("XADD").arg(&self.work).arg("NOMKSTREAM").arg("*").arg(batch);
        }
        remove(&mut commands, &self.work, replaced);
        if commands.is_empty() { Ok(()) } else { commands.atomic().exec(redis) }
    }

    pub(super) fn each_batch(
        &self,
        redis: &mut Connection,
        mut take: impl FnMut(&Fields),
    ) -> RedisResult<()> {
        let mut after = "0".to_owned();
        loop {
            let range = [&self.work, &format!("({after}"), "+", "COUNT"];
            let page: Vec<Entry> = cmd("XRANGE").arg(&range).arg(PAGE).query(redis)?;
            page.iter().for_each(|(_, fields)| take(fields));
            let Some((last, _)) = page.into_iter().last() else { return Ok(()) };
            after = last;
        }
    }

    /// Claims the batches whose worker has not renewed them for `lease`.
    pub(super) fn reclaim(
        &self,
        redis: &mut Connection,
        lease: Duration,
    ) -> RedisResult<Vec<Entry>> {
        let (mut expired, mut cursor) = (Vec::new(), "0-0".to_owned());
        loop {
            let mut claim = cmd("XAUTOCLAIM");
            claim.arg(&self.work).arg(GROUP).arg(COORDINATOR).arg(lease.as_millis() as u64);
            claim.arg(&cursor).arg("COUNT").arg(PAGE);
            // Redis 7 adds a third part to the reply, which is ignored.
            let parts: Vec<Value> = claim.query(redis)?;
            let entries: Vec<Option<Entry>>;
            (cursor, entries) =
                redis::from_redis_value(Value::Array(parts.into_iter().take(2).collect()))?;
            expired.extend(entries.into_iter().flatten());
            if cursor == "0-0" {
                return Ok(expired);
            }
        }
    }

    /// Reads result batches, starting with any that were read before but never acknowledged.
    pub(super) fn results(&self, redis: &mut Connection, most: usize) -> RedisResult<Vec<Entry>> {
        let mut entries = read(redis, &self.results, COORDINATOR, "0", most)?;
        if entries.len() < most {
            entries.extend(read(redis, &self.results, COORDINATOR, ">", most - entries.len())?);
        }
        Ok(entries)
    }

    pub(super) fn acknowledge_results(
        &self,
        redis: &mut Connection,
        ids: &[String],
    ) -> RedisResult<()> {
        // MULTI is avoided, since a Redis that is out of memory refuses it.
        remove(&mut pipe(), &self.results, ids).exec(redis)
    }
}

/// The commands that a worker sends.
impl RunStreams {
    /// Returns the run's config, which is empty if its coordinator is gone.
    pub(super) fn config(&self, redis: &mut Connection) -> RedisResult<Fields> {
        cmd("HGETALL").arg(&self.config_key).query(redis)
    }

    /// Returns the checksum of the run's config, and how many result batches are waiting.
    pub(super) fn checksum_and_backlog(
        &self,
        redis: &mut Connection,
    ) -> RedisResult<(Option<Vec<u8>>, usize)> {
        pipe()
            .cmd("HGET")
            .arg(&self.config_key)
            .arg("sha256")
            .cmd("XLEN")
            .arg(&self.results)
            .query(redis)
    }

    pub(super) fn take(&self, redis: &mut Connection, worker: &str) -> RedisResult<Option<Entry>> {
        Ok(read(redis, &self.work, worker, ">", 1)?.pop())
    }

    /// Renews the leases, and returns whether all the batches still existed.
    pub(super) fn renew(
        &self,
        redis: &mut Connection,
        worker: &str,
        ids: &[String],
    ) -> RedisResult<bool> {
        let mut claim = cmd("XCLAIM");
        claim.arg(&self.work).arg(GROUP).arg(worker).arg(0).arg(ids).arg("JUSTID");
        Ok(ids.is_empty() || claim.query::<Vec<String>>(redis)?.len() == ids.len())
    }

    /// Sends results and removes the ended batches, atomically. If a batch ends without results,
    /// the coordinator finds its domains missing and queues them again.
    pub(super) fn deliver(
        &self,
        redis: &mut Connection,
        results: Option<&Fields>,
        ended: &[String],
    ) -> RedisResult<()> {
        let mut commands = pipe();
        // If the stream was deleted, NOMKSTREAM keeps XADD from recreating it without its consumer
        // group and expiry. XPENDING is sent only so that the deletion is reported as an error.
        commands.cmd("XPENDING").arg(&self.results).arg(GROUP);
        if let Some(results) = results {
            commands.cmd("XADD").arg(&self.results).arg("NOMKSTREAM").arg("*").arg(results);
        }
        remove(&mut commands, &self.work, ended).atomic().exec(redis)
    }

    /// Unregisters the worker, unless it still holds batches that the coordinator must reclaim.
    pub(super) fn leave(&self, redis: &mut Connection, worker: &str) -> RedisResult<()> {
        let held: Vec<Value> =
            cmd("XPENDING").arg(&self.work).arg(&[GROUP, "-", "+", "1", worker]).query(redis)?;
        let delete = ["DELCONSUMER", &self.work, GROUP, worker];
        if held.is_empty() { cmd("XGROUP").arg(&delete).exec(redis) } else { Ok(()) }
    }
}

/// Publishes the addresses that this worker has paused after a 429. Returns the time left, by
/// Redis's clock, of every worker's pauses after the entry `last_seen_id`, and advances that id.
pub(super) fn sync_pauses(
    redis: &mut Connection,
    ours: &[(IpAddr, Duration)],
    last_seen_id: &mut String,
) -> RedisResult<Vec<(IpAddr, Duration)>> {
    let mut commands = pipe();
    for (address, length) in ours {
        commands.cmd("XADD").arg(PAUSES).arg("MAXLEN").arg("~").arg(MAX_PAUSES).arg("*");
        commands.arg(address.to_string()).arg(length.as_millis() as u64).ignore();
        commands.cmd("EXPIRE").arg(PAUSES).arg(2 * MAX_PAUSE.as_secs()).ignore();
    }
    commands.cmd("TIME").cmd("XRANGE").arg(PAUSES).arg(format!("({last_seen_id}")).arg("+");
    let ([seconds, micros], entries): ([u64; 2], Vec<(String, Vec<String>)>) =
        commands.query(redis)?;
    entries.last().into_iter().for_each(|(id, _)| last_seen_id.clone_from(id));
    let left = |(id, fields): &(String, Vec<String>)| {
        let [start, length]: [u64; 2] =
            [id.split('-').next()?.parse().ok()?, fields.get(1)?.parse().ok()?];
        let left = start.saturating_add(length).checked_sub(seconds * 1000 + micros / 1000)?;
        Some((fields[0].parse().ok()?, Duration::from_millis(left)))
    };
    Ok(entries.iter().filter_map(left).collect())
}

fn read(
    redis: &mut Connection,
    stream: &str,
    consumer: &str,
    from: &str,
    most: usize,
) -> RedisResult<Vec<Entry>> {
    let arguments = ("GROUP", GROUP, consumer, "COUNT", most, "STREAMS", stream, from);
    let streams: ReadReply = cmd("XREADGROUP").arg(arguments).query(redis)?;
    let entries = streams.into_iter().flatten().flat_map(|(_, entries)| entries);
    Ok(entries.map(|(id, fields)| (id, fields.unwrap_or_default())).collect())
}

/// Deletes and acknowledges entries, so that a stream holds only open work. The delete comes first,
/// since an entry that was only acknowledged would stay for ever and never be read again.
fn remove<'p>(commands: &'p mut Pipeline, stream: &str, ids: &[String]) -> &'p mut Pipeline {
    if !ids.is_empty() {
        commands.cmd("XDEL").arg(stream).arg(ids).cmd("XACK").arg(stream).arg(GROUP).arg(ids);
    }
    commands
}
