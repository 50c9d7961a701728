//! Requests to real sockets on loopback.

#![allow(clippy::unwrap_used)]

mod bodies;
mod connecting;
mod http;
mod redirects;

use std::net::SocketAddr;
use std::time::Duration;

use gatepost_evidence::{Cause, Exchange, Request};
use gatepost_net::{Client, OpenGate, Session, Settings};
use gatepost_testweb::{Raw, Site};

const MAX_BYTES: usize = 10_000;

/// Opens the guard for 127.0.0.1 alone.
fn settings(connect_to: &[String]) -> Settings {
    Settings {
        connect_to: connect_to.iter().map(|rule| rule.parse().unwrap()).collect(),
        allow_nets: vec!["127.0.0.1/32".parse().unwrap()],
        timeout: Duration::from_secs(10),
        retries: 0,
        ..Settings::default()
    }
}

fn everything_to(address: SocketAddr) -> Settings {
    settings(&[format!("::{address}")])
}

fn session(settings: Settings) -> Session {
    Client::new(settings).unwrap().session()
}

async fn get(session: &Session, url: &str) -> Exchange {
    session.fetch(Request::get(url.parse().unwrap(), MAX_BYTES), &OpenGate).await
}

async fn get_from(site: &Site, path: &str) -> Exchange {
    get(&session(everything_to(site.address)), &site.url(path)).await
}

async fn get_raw(answer: impl Into<Vec<u8>>) -> Exchange {
    let server = Raw::answering(answer);
    get(&session(everything_to(server.address)), "http://a.test/").await
}

fn outcome(exchange: &Exchange) -> (Option<u16>, Option<Cause>) {
    (exchange.status(), exchange.failure.as_ref().map(|failure| failure.cause))
}

fn text(exchange: &Exchange) -> &str {
    str::from_utf8(&exchange.response.as_ref().unwrap().body).unwrap()
}
