//! The only code that requests a site. DNS, the guard, TCP, TLS and HTTP are separate steps, so
//! the cause of a failure is a type and not a message. Internal to gatepost: no part of this
//! crate is a stable interface.

#![doc(hidden)]

mod body;
mod client;
mod connection;
mod cookies;
mod dial;
mod dns;
mod error;
mod gate;
mod guard;
mod hop;
mod issuers;
mod name_servers;
mod origin_headers;
mod pool;
mod post;
mod program;
mod proxies;
mod proxy;
mod proxy_advice;
mod redirect;
mod relay;
mod retry;
mod self_test;
mod session;
mod settings;
mod sign;
mod stream;
mod tls;

pub use body::{ACCEPT_ENCODING, BODY_SIZE_TIERS, decompress};
pub use client::Client;
pub use connection::RelayedBody;
pub use error::{InvalidSetting, SetupError};
pub use gate::{Gate, OpenGate};
pub use guard::{CheckedAddresses, is_fake_ip};
pub use origin_headers::{InvalidHeader, OriginHeaders};
pub use post::PostResponse;
pub use proxies::{InvalidProxy, Proxies};
pub use redirect::{check_redirect, is_redirect};
pub use relay::Relay;
pub use session::{Session, control_request, random_sibling};
pub use settings::{
    ConnectTo, MAX_RETRIES, Program, Settings, parse_network, parse_resolver, parse_timeout,
    parse_user_agent,
};
pub use sign::{
    DIRECTORY_PATH, KeyError, KeySet, SignatureClaim, SignatureForm, SignedRequest, Signer,
    SigningKey, directory, directory_headers, parse_signature_agent,
};
pub use tls::{crypto_provider, roots_as_pem};
