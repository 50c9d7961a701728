//! The real nginx, serving a folder over TLS.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::Authority;

pub struct Nginx {
    pub address: SocketAddr,
    pub authority: Authority,
    process: Child,
    _prefix: TempDir,
}

impl Nginx {
    /// `directives` go into the server block.
    pub fn serve(host: &str, root: &Path, directives: &str) -> Self {
        Self::start(host, root, directives, "ssl http2")
    }

    pub fn serve_without_http2(host: &str, root: &Path, directives: &str) -> Self {
        Self::start(host, root, directives, "ssl")
    }

    fn start(host: &str, root: &Path, directives: &str, protocols: &str) -> Self {
        let (authority, prefix) = (Authority::generate(), tempfile::tempdir().unwrap());
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap();
        let (certificate, key) = authority.issue_pem(host);
        let temp_paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|module| format!("{module}_temp_path tmp;"))
            .concat();
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{ worker_connections 1000; }}
             http {{
                 access_log off; {temp_paths}
                 types {{ text/html html; text/plain txt; text/markdown md; }}
                 server {{
                     listen {address} {protocols};
                     ssl_certificate site.pem; ssl_certificate_key site.pem; ssl_protocols TLSv1.2 TLSv1.3;
                     root {root:?}; {directives}
                 }}
             }}"
        );
        std::fs::write(prefix.path().join("site.pem"), certificate + &key).unwrap();
        std::fs::write(prefix.path().join("nginx.conf"), config).unwrap();
        let mut command = Command::new("nginx");
        command
            .arg("-p")
            .arg(prefix.path())
            .args(["-c", "nginx.conf", "-e", "error.log"])
            .stdin(Stdio::null());
        let nginx = Self {
            address,
            authority,
            process: command.spawn().expect("nginx is on PATH"),
            _prefix: prefix,
        };
        let is_up = (0..500).any(|_| {
            TcpStream::connect(address)
                .inspect_err(|_| std::thread::sleep(Duration::from_millis(20)))
                .is_ok()
        });
        assert!(is_up, "nginx did not start");
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
