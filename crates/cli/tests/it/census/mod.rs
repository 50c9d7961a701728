//! `gatepost census`. A test that names a trap is about that one of a mass prober's traps.

mod aliases;
mod article;
mod bursts;
mod crosscheck;
mod diff;
mod export;
mod faults;
mod fleet;
mod import;
mod inspect;
mod labels;
mod lists;
mod merge;
mod metrics;
mod page;
mod politeness;
mod probing;
mod quality;
mod reanalyze;
mod recheck;
mod redirects;
mod report;
mod resuming;
mod stances;
mod store;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use gatepost_testweb::{Dns, Name, Reply, Score, Seen, Site, Web, WebPlan};
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

/// A folder with a list, and the flags that lead to its sites.
struct Fixture {
    folder: TempDir,
    flags: Vec<String>,
    _dns: Option<Dns>,
    site: Option<Site>,
}

impl Fixture {
    fn of_web(web: &Web) -> Self {
        Self {
            folder: folder(&[("list", &web.plan().list())]),
            flags: web.flags(),
            _dns: None,
            site: None,
        }
    }

    /// Each site has only its own scheme and name. Every other name is unknown.
    fn of_sites(list: &str, sites: &[&Site]) -> Self {
        let dns = Dns::start(&[]);
        let mut flags =
            vec![format!("--dns={}", dns.address), "--allow-net=127.0.0.1/32".to_owned()];
        flags.extend(sites.iter().map(|site| format!("--connect-to={}", site.connect_to())));
        Self { folder: folder(&[("list", list)]), flags, _dns: Some(dns), site: None }
    }

    /// Every name leads wherever `dns` says, and port 80 there to the site's own.
    fn of_names(list: &str, dns: Dns, site: &Site) -> Self {
        let closed = closed_port().port();
        let flags = [
            format!("--dns={}", dns.address),
            "--allow-net=127.0.0.0/24".to_owned(),
            format!("--connect-to=:80::{}", site.address.port()),
            format!("--connect-to=:443::{closed}"),
        ];
        Self { folder: folder(&[("list", list)]), flags: flags.into(), _dns: Some(dns), site: None }
    }

    /// `d0.test` and so on, all served by `answer`, which is given the number in the name.
    fn of_numbered(
        count: usize,
        answer: impl Fn(usize, &Seen) -> Reply + Send + Sync + 'static,
    ) -> Self {
        Self::of_numbered_with(count, Dns::answering(|_| at(&[1])), answer)
    }

    fn of_numbered_with(
        count: usize,
        dns: Dns,
        answer: impl Fn(usize, &Seen) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let site = Site::named("any.test")
            .otherwise(move |seen| answer(number_in(seen.header("host")), seen))
            .start();
        let mut fixture = Self::of_names(&names(count), dns, &site);
        fixture.flags.push("--per-ip=64".to_owned());
        Self { site: Some(site), ..fixture }
    }

    /// A command that makes no request, on this fixture's file. `line` is split at spaces.
    fn try_read(&self, line: &str) -> Run {
        let args =
            Vec::from_iter(["census"].into_iter().chain(line.split(' ')).chain(["--db=run.db"]));
        run_in(self.folder.path(), &args, b"")
    }

    #[track_caller]
    fn read(&self, line: &str) -> Run {
        self.try_read(line).succeeded()
    }

    /// Like `try_read`, with the network flags.
    fn try_probe(&self, line: &str) -> Run {
        self.try_read(&format!("{line} {}", self.flags.join(" ")))
    }

    #[track_caller]
    fn probe(&self, line: &str) -> Run {
        self.try_probe(line).succeeded()
    }

    /// `line` is split at spaces, and comes after `census`.
    fn start(&self, line: &str) -> Running {
        let args = Vec::from_iter(["census"].into_iter().chain(line.split_whitespace()));
        Running(command_in(self.folder.path(), &args).spawn().unwrap())
    }

    fn report(&self) -> Value {
        self.read("report --format=json").json()
    }

    fn file(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }

    fn requests(&self) -> usize {
        self.site.as_ref().unwrap().seen().len()
    }

    fn args<'a>(&'a self, flags: &[&'a str]) -> Vec<&'a str> {
        let fixed = ["census", "run", "list", "--db=run.db", "--contact=me@census.test"];
        fixed
            .into_iter()
            .chain(self.flags.iter().map(String::as_str))
            .chain(flags.iter().copied())
            .collect()
    }

    fn try_run(&self, flags: &[&str]) -> Run {
        run_in(self.folder.path(), &self.args(flags), b"")
    }

    #[track_caller]
    fn run(&self, flags: &[&str]) -> Run {
        self.try_run(flags).succeeded()
    }

    fn spawn(&self, flags: &[&str]) -> Running {
        Running(command_in(self.folder.path(), &self.args(flags)).spawn().unwrap())
    }

    /// Runs the census after a line of bash, such as a `ulimit`.
    fn run_after(&self, set_up: &str, flags: &[&str]) -> Run {
        let mut bash = Command::new("bash");
        bash.args(["-c", &format!("{set_up}; exec \"$@\""), "-", env!("CARGO_BIN_EXE_gatepost")]);
        bash.args(self.args(flags)).current_dir(self.folder.path()).output().unwrap().into()
    }

    fn export(&self) -> Run {
        run_in(self.folder.path(), &["census", "export", "--db=run.db", "--format=jsonl"], b"")
    }

    fn rows(&self) -> Vec<Value> {
        self.export().json_lines()
    }

    /// Each domain's `robots.txt state reason, llms.txt state reason`.
    fn verdicts(&self) -> Vec<String> {
        let brief = |file: &Value| {
            format!("{} {}", file["state"].as_str().unwrap(), file["reason"].as_str().unwrap())
        };
        self.rows()
            .iter()
            .map(|row| format!("{}, {}", brief(&row["robots"]), brief(&row["llms"])))
            .collect()
    }

    #[track_caller]
    fn assert_matches_truth(&self, web: &Web) {
        assert_eq!(
            Score::of(web.plan(), self.export().stdout.lines()),
            Score::perfect(web.plan().domains)
        );
    }

    fn path(&self) -> std::path::PathBuf {
        self.file("run.db")
    }

    fn db(&self) -> Connection {
        Connection::open(self.path()).unwrap()
    }

    #[track_caller]
    fn ask<T: rusqlite::types::FromSql>(&self, query: &str) -> T {
        self.db().query_row(query, [], |row| row.get(0)).unwrap()
    }

    /// When the first observation's request with this role began, in milliseconds.
    fn started(&self, role: &str) -> u64 {
        let exchanges = self.exchanges();
        let exchange =
            exchanges.as_array().unwrap().iter().find(|exchange| exchange["role"] == role);
        exchange.unwrap()["started_at"].as_u64().unwrap()
    }

    /// Returns the first observation's exchanges.
    fn exchanges(&self) -> Value {
        let packed: Vec<u8> = self.ask("SELECT exchanges FROM observations");
        serde_json::from_slice(&zstd::decode_all(packed.as_slice()).unwrap()).unwrap()
    }
}

/// A child process. It is killed when dropped, so that a test that fails leaves nothing running.
struct Running(Child);

impl Running {
    #[track_caller]
    fn wait_for_line(&mut self, text: &str) -> String {
        let mut stderr = self.0.stderr.take().unwrap();
        let (wanted, (sender, receiver)) = (text.to_owned(), std::sync::mpsc::channel());
        std::thread::spawn(move || {
            let mut lines = BufReader::with_capacity(1, &mut stderr).lines().map(Result::unwrap);
            let line = lines.find(|line| line.contains(&wanted));
            sender.send(line.map(|line| (line, stderr)))
        });
        let said = receiver.recv_timeout(Duration::from_secs(200)).ok().flatten();
        let (line, stderr) = said.unwrap_or_else(|| panic!("it never said {text:?}"));
        self.0.stderr = Some(stderr);
        line
    }

    fn signal(&self, name: &str) {
        assert!(
            Command::new("bash")
                .args(["-c", &format!("kill -{name} {}", self.0.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Waits for the process to end, with a deadline.
    #[track_caller]
    fn finish(mut self) -> Run {
        let process = std::cell::RefCell::new(&mut self.0);
        wait_until(|| process.borrow_mut().try_wait().unwrap().is_some());
        let [stdout, stderr]: [&mut dyn Read; 2] =
            [self.0.stdout.as_mut().unwrap(), self.0.stderr.as_mut().unwrap()];
        let [stdout, stderr] = [stdout, stderr].map(|pipe| std::io::read_to_string(pipe).unwrap());
        Run { code: self.0.wait().unwrap().code().unwrap(), stdout, stderr }
    }

    fn exit_code(mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
fn wait_until(is_so: impl Fn() -> bool) {
    let mut checks = (0..4000).map(|_| std::thread::sleep(Duration::from_millis(50)));
    assert!(checks.any(|()| is_so()), "it never happened");
}

fn plain(domains: usize) -> WebPlan {
    WebPlan { plain: true, ..WebPlan::of(domains) }
}

fn closed_port() -> std::net::SocketAddr {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

fn names(count: usize) -> String {
    (0..count).map(|nth| format!("d{nth}.test\n")).collect()
}

fn number_in(name: &str) -> usize {
    name.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0)
}

/// `llms` at /llms.txt, a robots.txt, and nothing else.
fn serving(seen: &Seen, llms: Reply) -> Reply {
    match seen.path.as_str() {
        "/llms.txt" => llms,
        "/robots.txt" => Reply::text(ROBOTS),
        _ => Reply::empty(404),
    }
}

fn llms_txt() -> Reply {
    Reply::text(listing(&["/a.md"]))
}

/// The file for 200, and else only the status.
fn with_status(status: u16) -> Reply {
    if status == 200 { llms_txt() } else { Reply::empty(status) }
}

/// How far a test has got, for its servers to see: one handle for each.
fn phase() -> [Arc<AtomicUsize>; 2] {
    let phase = Arc::<AtomicUsize>::default();
    [Arc::clone(&phase), phase]
}

/// Each of the objects with these keys alone, as an array.
pub(crate) fn picked(objects: &Value, keys: &[&str]) -> Value {
    let pick = |object: &Value| {
        Value::from_iter(keys.iter().map(|key| object.pointer(&format!("/{key}")).cloned()))
    };
    objects.as_array().unwrap().iter().map(pick).collect()
}

fn at(last_bytes: &[u8]) -> Option<Name> {
    Some(Name::Addresses(last_bytes.iter().map(|&last| [127, 0, 0, last].into()).collect()))
}
