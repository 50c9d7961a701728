//! Connects through an HTTP or a SOCKS5 proxy.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use gatepost_evidence::{Cause, Failure};
use http_body_util::Empty;
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, Response, StatusCode, client::conn::http1};
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio::net::TcpStream;
use tokio_socks::{TargetAddr, tcp::Socks5Stream};
use url::{Host, Url};

use crate::InvalidSetting;
use crate::stream::Stream;

#[derive(Clone, Eq, PartialEq)]
pub(crate) struct Proxy {
    pub(crate) host: Host,
    pub(crate) port: u16,
    pub(crate) is_socks: bool,
    /// Whether its URL asks that it be given names, as `socks5h://` does.
    pub(crate) wants_names: bool,
    credentials: Option<(String, String)>,
}

impl FromStr for Proxy {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        let invalid =
            InvalidSetting("http://HOST:PORT, socks5://HOST:PORT, socks5h://HOST:PORT or env");
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let is_socks = match scheme.to_ascii_lowercase().as_str() {
            "http" => false,
            "socks5" | "socks5h" => true,
            _ => return Err(invalid),
        };
        let url = Url::parse(&format!("http://{rest}")).map_err(|_| invalid)?;
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        Ok(Self {
            host: url.host().ok_or(invalid)?.to_owned(),
            port: url.port().unwrap_or(if is_socks { 1080 } else { 80 }),
            is_socks,
            wants_names: scheme.eq_ignore_ascii_case("socks5h"),
            credentials: (!url.username().is_empty())
                .then(|| (decoded(url.username()), decoded(url.password().unwrap_or_default()))),
        })
    }
}

/// Leaves the password out.
impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

impl Proxy {
    pub(crate) fn authorization(&self) -> Option<HeaderValue> {
        let (user, password) = self.credentials.as_ref()?;
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        HeaderValue::try_from(format!("Basic {encoded}")).ok()
    }

    pub(crate) fn url_with_credentials(&self) -> String {
        let encoded = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let credentials = self.credentials.as_ref();
        let credentials =
            credentials.map(|(user, password)| format!("{}:{}@", encoded(user), encoded(password)));
        let scheme = if self.is_socks { "socks5h" } else { "http" };
        format!("{scheme}://{}{}:{}", credentials.unwrap_or_default(), self.host, self.port)
    }

    pub(crate) async fn tunnel(
        &self,
        stream: TcpStream,
        (host, port): (&Host, u16),
    ) -> Result<Stream, Failure> {
        if !self.is_socks {
            return self.http_tunnel(stream, &format!("{host}:{port}")).await;
        }
        let target = match *host {
            Host::Domain(ref name) => TargetAddr::Domain(name.into(), port),
            Host::Ipv4(address) => TargetAddr::Ip(SocketAddr::new(address.into(), port)),
            Host::Ipv6(address) => TargetAddr::Ip(SocketAddr::new(address.into(), port)),
        };
        let tunnel = match &self.credentials {
            Some((user, password)) => {
                Socks5Stream::connect_with_password_and_socket(stream, target, user, password).await
            }
            None => Socks5Stream::connect_with_socket(stream, target).await,
        };
        Ok(Box::new(tunnel.map_err(|error| self.failure(error))?.into_inner()))
    }

    async fn http_tunnel(&self, stream: TcpStream, target: &str) -> Result<Stream, Failure> {
        let failed = |error: hyper::Error| self.failure(error);
        let (mut sender, connection) = http1::Builder::new()
            .title_case_headers(true)
            .handshake(TokioIo::new(stream))
            .await
            .map_err(failed)?;
        tokio::spawn(connection.with_upgrades());
        let mut request = Request::connect(target).header(HOST, target);
        if let Some(value) = self.authorization() {
            request = request.header(PROXY_AUTHORIZATION, value);
        }
        let request = request.body(Empty::<Bytes>::new()).map_err(|error| self.failure(error))?;
        let response = sender.send_request(request).await.map_err(failed)?;
        if !response.status().is_success() {
            return Err(self.refusal(response.status()));
        }
        Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(failed)?)))
    }

    /// Tells the proxy's own error page from a site's answer. Taken for the site's, a 403 for
    /// robots.txt would allow everything.
    pub(crate) fn own_error<B>(&self, response: &Response<B>) -> Option<Failure> {
        let header = |name| response.headers().get(name).map(|it| it.to_str().unwrap_or_default());
        let is_own = response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED
            || header("x-squid-error").is_some()
            || header("server").is_some_and(|name| name.starts_with("tinyproxy"));
        (is_own && response.status().as_u16() >= 400).then(|| self.refusal(response.status()))
    }

    fn refusal(&self, status: StatusCode) -> Failure {
        let remedy = match status {
            StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
                "; give it a valid user:password@ in its URL"
            }
            _ => "",
        };
        self.failure(format!("it answered {status}{remedy}"))
    }

    pub(crate) fn failure(&self, error: impl fmt::Display) -> Failure {
        Failure::new(Cause::Proxy, format!("the proxy {self:?} did not connect us: {error}"))
    }
}
