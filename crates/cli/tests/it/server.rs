//! A server under test, and plain requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::harness::*;

/// The process is killed when this is dropped.
pub(crate) struct Server {
    pub address: SocketAddr,
    pub process: Child,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Server {
    /// Starts `gatepost serve` in `folder`, and keeps its log and its state there.
    pub(crate) fn gatepost(folder: &Path, args: &[&str]) -> Self {
        let args = [&["serve", "--listen=0", "--state-dir=.state", "--log=.log"], args].concat();
        let mut process = command_in(folder, &args).spawn().unwrap();
        let mut lines =
            BufReader::new(process.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| line.strip_prefix("serving at http://")?.parse().ok());
        Self { address: address.expect("it starts"), process }
    }

    pub(crate) fn other(command: &mut Command, address: SocketAddr) -> Self {
        let server = Self { address, process: command.stdin(Stdio::null()).spawn().unwrap() };
        wait_for(address);
        server
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub(crate) fn get(&self, path: &str, headers: &[&str]) -> Answer {
        self.send(&format!("GET {path}"), headers, "")
    }

    /// Sends the path exactly as it is given. It uses HTTP/1.0, so that the body is not chunked.
    pub(crate) fn send(&self, request: &str, headers: &[&str], body: &str) -> Answer {
        let (mut stream, mut text) = (TcpStream::connect(self.address).unwrap(), String::new());
        let headers = String::from_iter(headers.iter().map(|header| format!("{header}\r\n")));
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
            .write_all(
                format!("{request} HTTP/1.0\r\nHost: {}\r\n{headers}\r\n{body}", self.address)
                    .as_bytes(),
            )
            .unwrap();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Answer {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    /// Sends SIGTERM, as a service manager would.
    pub(crate) fn ask_to_stop(&self) {
        Command::new("bash").args(["-c", &format!("kill {}", self.process.id())]).status().unwrap();
    }

    pub(crate) fn stop(&mut self) -> Option<i32> {
        self.ask_to_stop();
        self.process.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Answer {
    /// The values of all headers of that name, joined with commas.
    pub(crate) fn header(&self, name: &str) -> String {
        let values = self
            .head
            .lines()
            .filter_map(|line| line.split_once(": "))
            .filter(|(found, _)| found.eq_ignore_ascii_case(name));
        Vec::from_iter(values.map(|(_, value)| value)).join(", ")
    }
}

pub(crate) fn wait_for(address: SocketAddr) {
    let is_up = || {
        TcpStream::connect(address)
            .inspect_err(|_| std::thread::sleep(Duration::from_millis(20)))
            .is_ok()
    };
    assert!((0..1000).any(|_| is_up()), "no server started at {address}");
}

pub(crate) fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

pub(crate) fn command(line: &str, path: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).arg(path);
    command
}

pub(crate) fn nginx(folder: &Path, servers: &str) -> Command {
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|module| format!("{module}_temp_path tmp;"))
        .concat();
    let config = format!(
        "daemon off; master_process off; pid pid; events {{}} http {{ {temporary} types {{ text/html html htm; }} access_log access.log; {servers} }}"
    );
    std::fs::write(folder.join("main.conf"), config).unwrap();
    command("nginx -c main.conf -e error.log -p", folder)
}

/// The command for Caddy with the `site.conf` of `folder`. It must be run in that folder.
pub(crate) fn caddy(folder: &Path) -> Command {
    std::fs::write(folder.join("main.conf"), "{\n\tadmin off\n}\nimport site.conf\n").unwrap();
    let mut caddy = command("caddy run --adapter caddyfile --config", "main.conf");
    caddy.envs(["XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, folder)));
    caddy
}

/// The command for Apache with the `site.conf` of `folder`.
pub(crate) fn apache(folder: &Path, address: SocketAddr) -> Command {
    let modules = ["mpm_event", "authz_core", "dir", "headers", "mime", "rewrite", "setenvif"];
    let modules = modules
        .map(|name| format!("LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n"))
        .concat();
    let rest = "ServerName site.test\nUser nobody\nGroup nogroup\nPidFile pid\nErrorLog error.log\nTypesConfig types\nInclude site.conf";
    std::fs::write(folder.join("types"), "text/html html").unwrap();
    std::fs::write(folder.join("main.conf"), format!("{modules}Listen {address}\n{rest}")).unwrap();
    command("apache2 -X -f main.conf -d", folder)
}

/// The status and the body, from a listener that is not a [`Server`] of its own.
pub(crate) fn get(address: &str, path: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: a.test\r\n\r\n").unwrap();
    let response = std::io::read_to_string(stream).unwrap();
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
}
