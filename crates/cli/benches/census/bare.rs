//! The lower bound on CPU time: hyper and rustls make the requests, and nothing else is done.

use std::net::SocketAddr;
use std::sync::Arc;

use futures_util::stream::{self, StreamExt};
use http_body_util::{BodyExt, Empty};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::{http1, http2};
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::cpu::{ACCEPT, CONCURRENCY, DOMAINS, PATHS, host};

pub(crate) fn run(address: SocketAddr, cacert: &str) {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(cacert).unwrap()).unwrap();
    let mut config =
        rustls::ClientConfig::builder_with_provider(gatepost_net::crypto_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
    config.resumption = rustls::client::Resumption::disabled();
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    let tls = TlsConnector::from(Arc::new(config));
    let visits = stream::iter(0..DOMAINS)
        .for_each_concurrent(CONCURRENCY, |number| fetch_domain(&tls, address, host(number)));
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(visits);
}

async fn fetch_domain(tls: &TlsConnector, address: SocketAddr, host: String) {
    let stream = TcpStream::connect(address).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let stream = tls.connect(host.clone().try_into().unwrap(), stream).await.unwrap();
    let get =
        |target: &str| Request::get(target).header("accept", ACCEPT).header("user-agent", "bare");
    if stream.get_ref().1.alpn_protocol() == Some(b"h2") {
        let (mut sender, driver) =
            http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await.unwrap();
        tokio::spawn(driver);
        for path in PATHS {
            read(
                sender
                    .send_request(
                        get(&format!("https://{host}{path}")).body(Empty::<Bytes>::new()).unwrap(),
                    )
                    .await,
            )
            .await;
        }
    } else {
        let (mut sender, driver) = http1::handshake(TokioIo::new(stream)).await.unwrap();
        tokio::spawn(driver);
        for path in PATHS {
            sender.ready().await.unwrap();
            read(
                sender
                    .send_request(
                        get(path).header("host", &host).body(Empty::<Bytes>::new()).unwrap(),
                    )
                    .await,
            )
            .await;
        }
    }
}

async fn read(response: hyper::Result<Response<Incoming>>) {
    let response = response.unwrap();
    assert!([200, 404].contains(&response.status().as_u16()));
    response.collect().await.unwrap();
}
