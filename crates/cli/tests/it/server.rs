//! A server under test, and plain requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::harness::*;

/// Killed when dropped.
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
    /// `gatepost serve`, run in `folder`, with its log and its state there.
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
        let is_up = || {
            TcpStream::connect(address)
                .inspect_err(|_| std::thread::sleep(Duration::from_millis(20)))
                .is_ok()
        };
        assert!((0..1000).any(|_| is_up()), "{command:?} did not start");
        server
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub(crate) fn get(&self, path: &str, headers: &[&str]) -> Answer {
        self.send(&format!("GET {path}"), headers, "")
    }

    /// In HTTP/1.0, so that the body comes plain, and with the path exactly as it is given.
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

    /// As a service manager would.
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
    /// All of that name, joined.
    pub(crate) fn header(&self, name: &str) -> String {
        let values = self
            .head
            .lines()
            .filter_map(|line| line.split_once(": "))
            .filter(|(found, _)| found.eq_ignore_ascii_case(name));
        Vec::from_iter(values.map(|(_, value)| value)).join(", ")
    }
}

pub(crate) fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}
