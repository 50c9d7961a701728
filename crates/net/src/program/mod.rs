//! Makes one hop with curl, or a program that takes its flags. The program is told which address to
//! dial and to follow no redirect, so the guard applies to it too.

mod output;

use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use gatepost_evidence::{Cause, Failure};
use tempfile::NamedTempFile;
use tokio::process::Command;
use tokio::time::{Instant, timeout, timeout_at};
use url::{Host, Url};

use crate::hop::{HopRequest, HopResponse};
use crate::{CheckedAddresses, Gate, Program, Settings, SetupError, dial, tls};

/// How long past its own deadline the program may take to end.
const GRACE: Duration = Duration::from_secs(3);
const VERSION_WAIT: Duration = Duration::from_secs(10);
const PROXY_VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"];

pub(crate) struct ExternalClient {
    program: Program,
    settings: Settings,
    /// curl's `--cacert` replaces the system's roots, while ours adds to them, so this file holds both sets.
    roots: Option<NamedTempFile>,
}

impl ExternalClient {
    pub(crate) fn new(program: &Program, settings: &Settings) -> Result<Self, SetupError> {
        let roots =
            (!settings.cacerts.is_empty()).then(|| bundle(&settings.cacerts)).transpose()?;
        Ok(Self { program: program.clone(), settings: settings.clone(), roots })
    }

    /// Returns the first line of the program's `--version`. Success also shows that it takes curl's flags.
    pub(crate) async fn version(&self) -> Result<String, SetupError> {
        let unusable =
            |problem: String| SetupError::Program { path: self.program.path.clone(), problem };
        let output = timeout(VERSION_WAIT, self.command().arg("--version").output())
            .await
            .map_err(|_| unusable("does not answer --version".to_owned()))?
            .map_err(|error| unusable(format!("cannot be run ({error})")))?;
        let [version, stderr] =
            [output.stdout, output.stderr].map(|bytes| output::first_line(&bytes));
        match (output.status.success(), stderr.as_str()) {
            (true, _) if !version.is_empty() => Ok(version),
            (_, "") => Err(unusable("does not take curl's flags".to_owned())),
            _ => Err(unusable(format!("does not take curl's flags ({stderr})"))),
        }
    }

    /// Tries each address in turn while connections are refused.
    pub(crate) async fn send(
        &self,
        hop: HopRequest<'_>,
        addresses: &CheckedAddresses,
        (host, port): (Host, u16),
        gate: &impl Gate,
    ) -> Result<HopResponse, Failure> {
        let at = async |address: IpAddr| {
            let address = SocketAddr::new(address, port);
            let is_by_name = self.settings.is_resolved_by_proxy(hop.url, &host);
            let target = if is_by_name { format!("{host}:{port}") } else { address.to_string() };
            let child = self.request(hop, &target).spawn().map_err(not_started)?;
            let peer = self.settings.proxy_for(hop.url).is_none().then_some(address);
            let read = timeout_at(hop.deadline + GRACE, output::read(child, hop, peer, gate)).await;
            read.map_err(|_| Failure::new(Cause::Timeout, "the other client did not end in time"))?
        };
        let mut outcome = at(addresses.0[0]).await;
        for &address in &addresses.0[1..] {
            if outcome.as_ref().is_err_and(|failure| failure.cause == Cause::ConnectRefused) {
                outcome = at(address).await;
            }
        }
        outcome
    }

    fn request(&self, hop: HopRequest<'_>, target: &str) -> Command {
        let time_left = hop.deadline.saturating_duration_since(Instant::now());
        let mut command = self.command();
        command.args(["--connect-to", &format!("::{target}")]);
        match self.settings.proxy_for(hop.url) {
            // The proxy goes in the environment, since any user could read its password in a flag.
            Some(proxy) => command.env("all_proxy", proxy.url_with_credentials()),
            None => command.args(["--noproxy", "*"]),
        };
        command.args(["--max-time", &format!("{:.3}", time_left.as_secs_f64().max(0.001))]);
        if let Some(cookie) = hop.cookie.map(|cookie| String::from_utf8_lossy(cookie.as_bytes())) {
            command.args(["--header", &format!("Cookie: {cookie}")]);
        }
        for (name, value) in
            self.settings.signer.iter().flat_map(|signer| signer.headers_for(hop.url))
        {
            command.args(["--header", &format!("{name}: {value}")]);
        }
        command.args(["--url", without_credentials(hop.url).as_str()]);
        command
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program.path);
        // `-q` keeps .curlrc unread. A wrapper's flags may come before it, hence `--no-location`.
        command.args(["-q", "--no-location", "--proto", "=http,https"]);
        command.args(["--globoff", "--path-as-is", "--silent", "--show-error"]);
        command.args(["--compressed", "--include", "--suppress-connect-headers"]);
        if let Some(user_agent) = &self.program.user_agent {
            command.args(["--user-agent", user_agent]);
        }
        if let Some(roots) = &self.roots {
            command.arg("--cacert").arg(roots.path());
        }
        for name in PROXY_VARIABLES {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        // In its own process group the program gets no Ctrl-C, which would look like the site's failure.
        #[cfg(unix)]
        command.process_group(0);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.kill_on_drop(true);
        command
    }
}

fn without_credentials(url: &Url) -> Url {
    let mut url = url.clone();
    let _ = url.set_password(None).and(url.set_username(""));
    url
}

fn not_started(error: std::io::Error) -> Failure {
    let is_out_of_processes = error.kind() == std::io::ErrorKind::WouldBlock;
    let cause = if is_out_of_processes { Cause::Local } else { Cause::Protocol };
    dial::local_shortage(&error)
        .unwrap_or(Failure::new(cause, format!("the other client could not be started: {error}")))
}

fn bundle(cacerts: &[PathBuf]) -> Result<NamedTempFile, SetupError> {
    let pem = tls::roots_as_pem(cacerts)?;
    let mut file = NamedTempFile::new().map_err(SetupError::Bundle)?;
    file.write_all(pem.as_bytes()).map_err(SetupError::Bundle)?;
    Ok(file)
}
