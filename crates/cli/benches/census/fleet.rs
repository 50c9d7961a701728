//! The census over Redis: how it scales, what the queue costs, and how fast one coordinator commits.
//! It reads CPU times from /proc, so it needs Linux.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use gatepost_testweb::{Redis, Web, WebPlan};
use tempfile::TempDir;

use crate::{Cost, GATEPOST, cost_of, words};

const ROUNDS: usize = 3;
/// Linux counts CPU time in hundredths of a second.
const TICKS: f64 = 100.0;

pub(crate) fn measure() {
    scaling();
    overhead();
    ceiling();
}

fn scaling() {
    let bench =
        Bench::of(WebPlan { latency: 200, plain: true, addresses: 500, ..WebPlan::of(4000) });
    let [one, four] = [1, 4].map(|workers| 4000.0 / bench.queued(workers, 25).0.wall_seconds);
    println!(
        "Domains a second, with 25 slots a worker: {one:.0} by one, {four:.0} by four, {:.2}x",
        four / one
    );
}

fn overhead() {
    const DOMAINS: usize = 15_000;
    let bench = Bench::of(WebPlan { addresses: 500, ..WebPlan::of(DOMAINS) });
    let round = |_| {
        let local = cost_of(&[bench.run(), bench.web.flags()].concat()).cpu_seconds;
        let (coordinator, worker, redis) = bench.queued(1, 256);
        let all = coordinator.cpu_seconds + worker + redis;
        [all / local, local, all, worker, coordinator.cpu_seconds, redis]
    };
    let mut rounds = Vec::from_iter((0..ROUNDS).map(round));
    rounds.sort_by(|one, other| one[0].total_cmp(&other[0]));
    for [ratio, seconds @ ..] in rounds {
        let [local, all, worker, coordinator, redis] =
            seconds.map(|seconds| 1e3 * seconds / DOMAINS as f64);
        println!(
            "CPU ms a domain: {local:.3} locally, {all:.3} queued (worker {worker:.3}, coordinator {coordinator:.3}, Redis {redis:.3}), {ratio:.3}x"
        );
    }
}

/// Two cores cannot probe as fast as one commits, so results pile up while the coordinator is
/// frozen, and it is timed as it works each pile off with the worker frozen instead.
fn ceiling() {
    const DOMAINS: usize = 60_000;
    let (bench, redis) =
        (Bench::of(WebPlan { addresses: 500, ..WebPlan::of(DOMAINS) }), Redis::start());
    let mut connection = redis::Client::open(redis.url()).unwrap().get_connection().unwrap();
    let (coordinator, worker) =
        (Process::of(&bench.coordinator(&redis)), bench.worker(&redis, 256));
    std::thread::sleep(Duration::from_secs(5));
    let results: Vec<String> =
        redis::cmd("KEYS").arg("gatepost:*:results").query(&mut connection).unwrap();
    let db = rusqlite::Connection::open(bench.folder.path().join("run.db")).unwrap();
    let stored = || {
        db.query_row("SELECT max(id) FROM observations", [], |row| row.get::<_, f64>(0)).unwrap()
    };
    let (mut committed, mut seconds, mut most_memory) = (0.0, 0.0, 0);
    for _ in 0..6 {
        coordinator.signal("STOP");
        std::thread::sleep(Duration::from_secs(8));
        worker.signal("STOP");
        most_memory = most_memory.max(used_memory(&mut connection));
        let (before, started) = (stored(), Instant::now());
        coordinator.signal("CONT");
        while redis::cmd("XLEN").arg(&results[0]).query::<usize>(&mut connection).unwrap() > 0 {
            std::thread::sleep(Duration::from_millis(2));
        }
        (seconds, committed) =
            (seconds + started.elapsed().as_secs_f64(), committed + stored() - before);
        worker.signal("CONT");
        std::thread::sleep(Duration::from_secs(1));
    }
    println!(
        "One coordinator committed {committed} results at {:.0} a second; Redis held at most {} MB",
        committed / seconds,
        most_memory / 1_000_000
    );
}

fn used_memory(connection: &mut redis::Connection) -> usize {
    redis::cmd("INFO")
        .arg("memory")
        .query::<redis::InfoDict>(connection)
        .unwrap()
        .get("used_memory")
        .unwrap()
}

struct Bench {
    web: Web,
    folder: TempDir,
}

impl Bench {
    fn of(plan: WebPlan) -> Self {
        let (web, folder) = (Web::start(plan), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("list"), web.plan().list()).unwrap();
        Self { web, folder }
    }

    /// Returns the command line that starts a new census.
    fn run(&self) -> Vec<String> {
        let (at, _) =
            (self.folder.path().display(), std::fs::remove_file(self.folder.path().join("run.db")));
        words(&format!("{GATEPOST} census run {at}/list --db={at}/run.db"))
    }

    fn coordinator(&self, redis: &Redis) -> Vec<String> {
        [self.run(), vec![format!("--queue={}", redis.url())]].concat()
    }

    fn worker(&self, redis: &Redis, slots: usize) -> Process {
        Process::of(
            &[
                words(&format!(
                    "{GATEPOST} census worker --queue={} --concurrency={slots}",
                    redis.url()
                )),
                self.web.flags(),
            ]
            .concat(),
        )
    }

    /// Returns the coordinator's cost, and the CPU seconds of the workers and of Redis.
    fn queued(&self, workers: usize, slots: usize) -> (Cost, f64, f64) {
        let redis = Redis::start();
        let workers = Vec::from_iter((0..workers).map(|_| self.worker(&redis, slots)));
        let coordinator = cost_of(&self.coordinator(&redis));
        (
            coordinator,
            workers.iter().map(|worker| cpu_seconds(worker.0.id())).sum(),
            cpu_seconds(redis.process_id()),
        )
    }
}

struct Process(Child);

impl Process {
    fn of(command: &[String]) -> Self {
        Self(
            Command::new(&command[0])
                .args(&command[1..])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    fn signal(&self, name: &str) {
        assert!(
            Command::new("kill")
                .args(["-s", name, &self.0.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn cpu_seconds(process: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / TICKS).sum()
}
