//! Connects through an HTTP or a SOCKS5 proxy.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use gatepost_evidence::{Cause, Failure};
use http_body_util::Empty;
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, client::conn::http1};
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio::net::TcpStream;
use tokio_socks::tcp::Socks5Stream;
use url::{Host, Url};

use crate::InvalidSetting;
use crate::connection::Stream;

#[derive(Clone, Eq, PartialEq)]
pub struct Proxy {
    pub(crate) host: Host,
    pub(crate) port: u16,
    pub(crate) is_socks: bool,
    credentials: Option<(String, String)>,
}

impl FromStr for Proxy {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        let invalid = InvalidSetting("http://HOST:PORT or socks5://HOST:PORT");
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
        let scheme = if self.is_socks { "socks5" } else { "http" };
        format!("{scheme}://{}{}:{}", credentials.unwrap_or_default(), self.host, self.port)
    }

    /// The proxy is given the address that the guard checked, and never a name to resolve again.
    pub(crate) async fn tunnel(
        &self,
        stream: TcpStream,
        target: SocketAddr,
    ) -> Result<Stream, Failure> {
        if !self.is_socks {
            return self.http_tunnel(stream, target).await.map_err(|error| self.failure(error));
        }
        let tunnel = match &self.credentials {
            Some((user, password)) => {
                Socks5Stream::connect_with_password_and_socket(stream, target, user, password).await
            }
            None => Socks5Stream::connect_with_socket(stream, target).await,
        };
        Ok(Box::new(tunnel.map_err(|error| self.failure(error))?.into_inner()))
    }

    async fn http_tunnel(
        &self,
        stream: TcpStream,
        target: SocketAddr,
    ) -> Result<Stream, Box<dyn std::error::Error + Send + Sync>> {
        let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection.with_upgrades());
        let mut request = Request::connect(target.to_string()).header(HOST, target.to_string());
        if let Some(value) = self.authorization() {
            request = request.header(PROXY_AUTHORIZATION, value);
        }
        let response = sender.send_request(request.body(Empty::<Bytes>::new())?).await?;
        if !response.status().is_success() {
            return Err(format!("it answered {}", response.status()).into());
        }
        Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await?)))
    }

    pub(crate) fn failure(&self, error: impl fmt::Display) -> Failure {
        Failure::new(Cause::Proxy, format!("the proxy {self:?} did not connect us: {error}"))
    }
}
