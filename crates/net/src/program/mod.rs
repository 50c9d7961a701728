//! One hop made by another program: curl, or any that takes its flags. It is told which address to
//! dial and to follow no redirect, so the guard holds for it too.

mod output;

use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use gatepost_evidence::{Cause, Failure, Request};
use hyper::header::HeaderValue;
use tempfile::NamedTempFile;
use tokio::process::Command;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use crate::session::{Answer, Leg};
use crate::{Client, Gate, Proxy, Settings, SetupError, Signer, dial, tls};

/// How long past its own deadline the program may take to end.
const GRACE: Duration = Duration::from_secs(3);
const VERSION_WAIT: Duration = Duration::from_secs(10);
const PROXY_VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"];

#[derive(Clone, Debug)]
pub struct Program {
    pub path: PathBuf,
    /// Sent in place of the program's own.
    pub user_agent: Option<String>,
}

pub(crate) struct Launcher {
    program: Program,
    proxy: Option<Proxy>,
    signer: Option<Signer>,
    /// curl's `--cacert` replaces its roots where ours adds to them, so it is given both.
    roots: Option<NamedTempFile>,
}

impl Launcher {
    pub(crate) fn new(program: &Program, settings: &Settings) -> Result<Self, SetupError> {
        let roots =
            (!settings.cacerts.is_empty()).then(|| bundle(&settings.cacerts)).transpose()?;
        Ok(Self {
            program: program.clone(),
            proxy: settings.proxy.clone(),
            signer: settings.signer.clone(),
            roots,
        })
    }

    /// The first line of its `--version`, which also shows that it takes our flags.
    pub(crate) async fn version(&self) -> Result<String, SetupError> {
        let unfit =
            |problem: String| SetupError::Program { path: self.program.path.clone(), problem };
        let output = timeout(VERSION_WAIT, self.command().arg("--version").output())
            .await
            .map_err(|_| unfit("does not answer --version".to_owned()))?
            .map_err(|error| unfit(format!("cannot be run ({error})")))?;
        let [version, complaint] =
            [output.stdout, output.stderr].map(|bytes| output::first_line(&bytes));
        match (output.status.success(), complaint.as_str()) {
            (true, _) if !version.is_empty() => Ok(version),
            (_, "") => Err(unfit("does not take curl's flags".to_owned())),
            _ => Err(unfit(format!("does not take curl's flags ({complaint})"))),
        }
    }

    pub(crate) async fn ask(
        &self,
        client: &Client,
        request: &Request,
        leg: Leg<'_>,
        cookie: Option<HeaderValue>,
        gate: &impl Gate,
    ) -> Result<Answer, Failure> {
        let (host, port) = client.dialled(leg.url)?;
        let checked = match leg.addresses {
            Some(checked) => checked,
            None => &client.look_up(&host).await?,
        };
        let at = async |address: IpAddr| {
            let target = SocketAddr::new(address, port);
            let child = self.request(leg, target, cookie.as_ref()).spawn().map_err(not_started)?;
            let peer = self.proxy.is_none().then_some(target);
            timeout_at(
                leg.deadline + GRACE,
                output::read(child, leg.url, peer, request.max_bytes, gate),
            )
            .await
            .map_err(|_| Failure::new(Cause::Timeout, "the other client did not end in time"))?
        };
        let mut outcome = at(checked.all()[0]).await;
        for &address in &checked.all()[1..] {
            if outcome.as_ref().is_err_and(|failure| failure.cause == Cause::ConnectRefused) {
                outcome = at(address).await;
            }
        }
        outcome
    }

    fn request(&self, leg: Leg<'_>, target: SocketAddr, cookie: Option<&HeaderValue>) -> Command {
        let seconds =
            leg.deadline.saturating_duration_since(Instant::now()).as_secs_f64().max(0.001);
        let mut command = self.command();
        command.args([
            "--connect-to",
            &format!("::{target}"),
            "--max-time",
            &format!("{seconds:.3}"),
        ]);
        if let Some(cookie) = cookie {
            command.args([
                "--header",
                &format!("Cookie: {}", String::from_utf8_lossy(cookie.as_bytes())),
            ]);
        }
        for (name, value) in self.signer.iter().flat_map(|signer| signer.headers_for(leg.url)) {
            command.args(["--header", &format!("{name}: {value}")]);
        }
        command.args(["--url", without_credentials(leg.url).as_str()]);
        command
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program.path);
        // `-q` keeps .curlrc unread. A wrapper's flags may come before it, hence `--no-location`.
        command.args([
            "-q",
            "--no-location",
            "--proto",
            "=http,https",
            "--globoff",
            "--path-as-is",
        ]);
        command.args([
            "--silent",
            "--show-error",
            "--compressed",
            "--include",
            "--suppress-connect-headers",
        ]);
        if let Some(user_agent) = &self.program.user_agent {
            command.args(["--user-agent", user_agent]);
        }
        if let Some(roots) = &self.roots {
            command.arg("--cacert").arg(roots.path());
        }
        for name in PROXY_VARIABLES {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        match &self.proxy {
            // Not in a flag, where every user of the machine could read its password.
            Some(proxy) => command.env("all_proxy", proxy.url_with_credentials()),
            None => command.args(["--noproxy", "*"]),
        };
        // So that Ctrl-C reaches only us, and does not pass for the site's failure.
        #[cfg(unix)]
        command.process_group(0);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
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
