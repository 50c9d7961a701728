//! Serves MCP over Streamable HTTP. Each request stands alone, so there are no sessions to hold.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use hyper::{Request, Response, StatusCode, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sha2::{Digest, Sha256};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use super::Server;
use crate::Error;

const PATH: &str = "/mcp";
const MAX_CONNECTIONS: usize = 256;
const MAX_MESSAGE_BYTES: usize = 16 << 20;
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

type Reply = Response<BoxBody<Bytes, Infallible>>;

/// Where the server listens, and who may use it.
pub struct HttpSettings {
    /// The address to listen on.
    pub address: SocketAddr,
    /// The bearer token that each request must have. Only a loopback address may go without one.
    pub token: Option<String>,
    /// Names that the `Host` header may have, beside `localhost` and the server's own address.
    pub hosts: Vec<String>,
    /// Origins that the `Origin` header may have, beside those on this machine.
    pub origins: Vec<url::Url>,
}

/// A server that is bound to its address, and has not begun to answer.
pub struct Listener {
    socket: TcpListener,
    settings: Arc<HttpSettings>,
}

impl Listener {
    /// Binds the address.
    pub async fn bind(mut settings: HttpSettings) -> Result<Self, Error> {
        settings.token = settings.token.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let address = settings.address;
        if settings.token.is_none() && !address.ip().to_canonical().is_loopback() {
            return Err(Error::Invalid(format!(
                "other machines can reach {address}, so it needs a bearer token; set GATEPOST_MCP_TOKEN, or listen on 127.0.0.1"
            )));
        }
        let unusable = |error| {
            Error::Invalid(format!(
                "cannot listen on {address} ({error}); name a free port with --listen"
            ))
        };
        let socket = TcpListener::bind(address).await.map_err(unusable)?;
        settings.address = socket.local_addr().map_err(unusable)?;
        Ok(Self { socket, settings: Arc::new(settings) })
    }

    /// The URL to give a client.
    pub fn url(&self) -> String {
        format!("http://{}{PATH}", self.settings.address)
    }

    pub(super) async fn serve(self, server: Server) {
        let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let Ok(permit) = Arc::clone(&permits).acquire_owned().await {
            let Ok((stream, _)) = self.socket.accept().await else {
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let (server, settings) = (server.clone(), Arc::clone(&self.settings));
            tokio::spawn(async move {
                serve_connection(stream, server, &settings).await;
                drop(permit);
            });
        }
    }
}

async fn serve_connection(stream: TcpStream, server: Server, settings: &HttpSettings) {
    let Ok(local) = stream.local_addr() else { return };
    let config = settings.config(local.ip().to_canonical());
    let mcp = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let respond = |request: Request<Incoming>| async {
        Ok::<_, Infallible>(match settings.refusal(&request) {
            Some(refusal) => refusal,
            None => mcp.handle(request).await,
        })
    };
    // With a timer, hyper closes a connection that sends no request for 30 seconds.
    let mut builder = http1::Builder::new();
    let _ = builder
        .timer(TokioTimer::new())
        .serve_connection(TokioIo::new(stream), service_fn(respond))
        .await;
}

impl HttpSettings {
    /// Checking `Host` and `Origin` keeps a web page from reaching the server, directly or by DNS rebinding.
    fn config(&self, own_address: IpAddr) -> StreamableHttpServerConfig {
        let own = [own_address, self.address.ip()]
            .map(|it| if it.is_ipv6() { format!("[{it}]") } else { it.to_string() });
        let hosts =
            LOOPBACK_HOSTS.map(str::to_owned).into_iter().chain(own).chain(self.hosts.clone());
        let origins = self.origins.iter().map(|url| {
            let port = url.port_or_known_default().map_or("*".to_owned(), |port| port.to_string());
            format!("{}://{}:{port}", url.scheme(), url.host_str().unwrap_or_default())
        });
        StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_MESSAGE_BYTES)
            .with_allowed_hosts(hosts)
            .with_allowed_origins(
                origins.chain(LOOPBACK_HOSTS.map(|host| format!("http://{host}:*"))),
            )
    }

    fn refusal(&self, request: &Request<Incoming>) -> Option<Reply> {
        let reply = |status, text: &'static str| {
            let mut reply = Response::new(Full::from(text).boxed());
            *reply.status_mut() = status;
            reply
        };
        if request.uri().path().trim_end_matches('/') != PATH {
            return Some(reply(StatusCode::NOT_FOUND, "the MCP endpoint is /mcp\n"));
        }
        let header =
            request.headers().get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
        let given = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        // Hashes are compared, so that the time taken says nothing of the token.
        let token = Sha256::digest(self.token.as_ref()?);
        given.is_none_or(|(_, given)| Sha256::digest(given.trim()) != token).then(|| {
            let mut reply =
                reply(StatusCode::UNAUTHORIZED, "send the header `Authorization: Bearer TOKEN`\n");
            reply.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            reply
        })
    }
}
