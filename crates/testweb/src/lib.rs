//! A web on loopback with known truth, for tests and benchmarks.
//!
//! Each server runs on a thread of its own until it is dropped, so both async tests and tests
//! that run the binary can use it. A failure to set one up panics.

#![allow(clippy::unwrap_used)]

mod background;
mod dns;
mod nginx;
mod raw;
mod redis;
mod reply;
mod site;
mod tls;
mod warc;
mod web;

pub use dns::{Dns, Name};
pub use nginx::Nginx;
pub use raw::Raw;
pub use redis::Redis;
pub use reply::Reply;
pub use site::{Seen, Site, SiteBuilder};
pub use tls::Authority;
pub use warc::WarcRecord;
pub use web::{Counters, Score, Truth, Web, WebPlan};
