//! Measures `serve` against nginx, and `generate` and `check` on sites of two sizes.
//! Needs nginx, wrk, curl and GNU time on PATH.

#![allow(clippy::unwrap_used)]

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

const GATEPOST: &str = env!("CARGO_BIN_EXE_gatepost");
const ROUNDS: usize = 3;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("gatepost.toml"),
        "[policy]\ntraining = 'block'\nsom = { endpoint = '/som', format = 'SOM/1.0' }",
    )
    .unwrap();
    for (name, pages) in [("small", 1000), ("large", 10_000)] {
        build_site(&folder.path().join(name), pages);
        let generate = |round| format!("generate {name} --base-url=a.test --out={name}-{round}");
        report_cost("generate", pages, folder.path(), generate);
        run(folder.path(), &format!("{GATEPOST} generate {name} --base-url=a.test"));
        report_cost("check", pages, folder.path(), |_| format!("check {name} --base-url=a.test"));
    }
    compare_serving(folder.path());
}

/// `arguments` gives gatepost's arguments for each round.
fn report_cost(command: &str, pages: usize, folder: &Path, arguments: impl Fn(usize) -> String) {
    let time = |round| {
        let [_, stderr] =
            run(folder, &format!("time -f %e,%U,%S,%M {GATEPOST} {}", arguments(round)));
        let figures: Vec<f64> =
            stderr.trim().split(',').map(|figure| figure.parse().unwrap()).collect();
        [figures[0], (figures[1] + figures[2]) / figures[0], figures[3] / 1e3]
    };
    let [seconds, cores, peak] = median((0..ROUNDS).map(time));
    println!("{command}, {pages} pages: {seconds:.2} s on {cores:.2} cores, {peak:.0} MB");
}

fn build_site(folder: &Path, pages: usize) {
    for nth in 0..pages {
        let section = folder.join(format!("s{}", nth % 20));
        let link = |to: usize| format!("<li><a href=/s{}/p{to}.html>Page {to}</a>", to % 20);
        let paragraph = |part| {
            format!(
                "<h2>Part {part}</h2><p>Page {nth} says this in part {part}. {}",
                "It goes on in <b>plain</b> words for a while. ".repeat(8)
            )
        };
        let (links, text) = (
            String::from_iter((nth..nth + 40).map(|to| link(to % pages))),
            String::from_iter((0..20).map(paragraph)),
        );
        std::fs::create_dir_all(&section).unwrap();
        std::fs::write(section.join(format!("p{nth}.html")), format!("<title>Page {nth}</title><nav><ul>{links}</ul></nav><main><h1>Page {nth}</h1>{text}</main>")).unwrap();
    }
}

/// Neither server writes a log, and each has a thread or a worker for every core.
fn compare_serving(folder: &Path) {
    let [gatepost, nginx] = [(); 2]
        .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
        .map(|listener| listener.local_addr().unwrap());
    run(folder, &format!("{GATEPOST} generate small --base-url=http://{gatepost}"));
    let config = format!(
        "daemon off; user root; worker_processes auto; pid pid; events {{}}
        http {{ access_log off; sendfile on; tcp_nopush on; open_file_cache max=100; keepalive_requests 1000000; server {{ listen {nginx}; root small; }} }}"
    );
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let _servers = [
        Server::start(
            folder,
            &format!("{GATEPOST} serve small --no-log --listen={gatepost}"),
            gatepost,
        ),
        Server::start(
            folder,
            &format!("nginx -c nginx.conf -e error.log -p {}", folder.display()),
            nginx,
        ),
    ];
    let som = format!("/som?url=http://{gatepost}/s1/p1.html");
    run(folder, &format!("curl --fail --noproxy * -o small/som.json http://{gatepost}{som}"));
    for (path, file) in
        [("/robots.txt", "robots.txt"), ("/llms.txt", "llms.txt"), (som.as_str(), "som.json")]
    {
        let rate = |url: String| {
            let [report, _] = run(folder, &format!("wrk -t1 -c32 -d3s {url}"));
            assert!(!report.contains("Non-2xx"), "{report}");
            report
                .split("Requests/sec:")
                .nth(1)
                .unwrap()
                .split_whitespace()
                .next()
                .unwrap()
                .parse::<f64>()
                .unwrap()
        };
        let round = |_| {
            let [gatepost, nginx] =
                [format!("http://{gatepost}{path}"), format!("http://{nginx}/{file}")].map(rate);
            [gatepost / nginx, gatepost, nginx]
        };
        let ([ratio, gatepost, nginx], bytes) = (
            median((0..ROUNDS).map(round)),
            folder.join("small").join(file).metadata().unwrap().len(),
        );
        println!(
            "{file}, {bytes} bytes: {gatepost:.0} requests a second, nginx {nginx:.0}, {ratio:.2}x"
        );
    }
}

/// The round whose first figure is the median.
fn median(rounds: impl Iterator<Item = [f64; 3]>) -> [f64; 3] {
    let mut rounds = Vec::from_iter(rounds);
    rounds.sort_by(|one, other| one[0].total_cmp(&other[0]));
    rounds[rounds.len() / 2]
}

/// The arguments in `line` are split at spaces, with no quoting.
fn command(folder: &Path, line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder);
    command
}

/// Returns standard output and standard error.
fn run(folder: &Path, line: &str) -> [String; 2] {
    let output = command(folder, line).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

struct Server(Child);

impl Server {
    fn start(folder: &Path, line: &str, address: SocketAddr) -> Self {
        let server = Self(command(folder, line).spawn().unwrap());
        assert!((0..500).any(|_| {
            TcpStream::connect(address)
                .inspect_err(|_| std::thread::sleep(Duration::from_millis(20)))
                .is_ok()
        }));
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // With SIGTERM, unlike SIGKILL, nginx also stops its workers.
        let _ = Command::new("bash").args(["-c", &format!("kill {}", self.0.id())]).status();
        let _ = self.0.wait();
    }
}
