//! The real Redis, on loopback, keeping nothing on disk.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::Authority;

pub struct Redis {
    pub address: SocketAddr,
    flags: Vec<String>,
    process: Option<Child>,
    folder: TempDir,
}

impl Redis {
    pub fn start() -> Self {
        Self::with(|port, _| format!("--port {port}"))
    }

    /// Over TLS only, as `127.0.0.1`.
    pub fn secured(authority: &Authority, password: &str) -> Self {
        Self::with(|port, folder| {
            let (certificate, key) = authority.issue_pem("127.0.0.1");
            std::fs::write(folder.path().join("redis.pem"), certificate + &key).unwrap();
            format!(
                "--port 0 --tls-port {port} --tls-cert-file redis.pem --tls-key-file redis.pem --tls-auth-clients no --requirepass {password}"
            )
        })
    }

    fn with(flags: impl FnOnce(u16, &TempDir) -> String) -> Self {
        // Below the ports that the system hands out, so that nothing takes it while Redis is stopped.
        let free = |_| TcpListener::bind((Ipv4Addr::LOCALHOST, fastrand::u16(10_000..30_000))).ok();
        let (address, folder) =
            ((0..100).find_map(free).unwrap().local_addr().unwrap(), tempfile::tempdir().unwrap());
        let flags = flags(address.port(), &folder).split(' ').map(str::to_owned).collect();
        let mut redis = Self { address, flags, process: None, folder };
        redis.restart_empty();
        redis
    }

    pub fn url(&self) -> String {
        format!("redis://{}", self.address)
    }

    pub fn process_id(&self) -> u32 {
        self.process.as_ref().unwrap().id()
    }

    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    pub fn restart_empty(&mut self) {
        self.stop();
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--save", ""]).args(&self.flags);
        command.current_dir(self.folder.path()).stdin(Stdio::null()).stdout(Stdio::null());
        self.process = Some(command.spawn().expect("redis-server is on PATH"));
        let is_up = |_| {
            TcpStream::connect(self.address)
                .inspect_err(|_| std::thread::sleep(Duration::from_millis(20)))
                .is_ok()
        };
        assert!((0..500).any(is_up), "Redis did not start");
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.stop();
    }
}
