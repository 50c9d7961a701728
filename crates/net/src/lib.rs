//! The only code that requests a site. DNS, the guard, TCP, TLS and HTTP are separate steps, so
//! the cause of a failure is a type and not a message. Internal to gatepost: no part of this
//! crate is a stable interface.

#![doc(hidden)]

mod body;
mod client;
mod connection;
mod dial;
mod dns;
mod gate;
mod guard;
mod issuers;
mod pool;
mod post;
mod program;
mod proxy;
mod redirect;
mod relay;
mod resolvers;
mod retry;
mod session;
mod settings;
mod sign;
mod tls;
mod witness;

pub use body::{ACCEPT_ENCODING, BODY_STEPS};
pub use client::{Checked, Client, SetupError};
pub use connection::RelayedBody;
pub use gate::{Gate, Open};
pub use guard::Guard;
pub use post::Receipt;
pub use program::Program;
pub use proxy::Proxy;
pub use relay::Relay;
pub use session::{Session, control_request, made_up_sibling};
pub use settings::{
    ConnectTo, InvalidSetting, MAX_RETRIES, Settings, parse_network, parse_resolver, parse_timeout,
    parse_user_agent,
};
pub use sign::{
    Claim, DIRECTORY_PATH, KeyError, KeySet, SignatureForm, SignedRequest, Signer, SigningKey,
    directory, directory_headers, parse_signature_agent,
};
pub use tls::{crypto_provider, roots_as_pem};
