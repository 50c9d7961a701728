//! `gatepost serve`: an HTTP server for a folder, or a sidecar in front of an origin server. It
//! adds Markdown twins (`.md` versions of pages), the SOM endpoint and signature checks. Internal
//! to gatepost: no part of this crate is a stable interface.
//!
//! `server` accepts connections, and `handler` routes each request. The modules that it routes to
//! share a `ServerState`, and get the site's own content from a `Backend`.

#![doc(hidden)]

mod access;
mod access_log;
mod backend;
mod cache;
mod convert;
mod crawler_files;
mod folder;
mod handler;
mod last_good;
mod metrics;
mod origin;
mod reply;
mod request;
mod server;
mod signatures;
mod som_endpoint;
mod state;

pub use server::{ServeError, Server, ServerSettings, SiteLocation};
