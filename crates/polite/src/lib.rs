//! Decides whether an agent may request a URL now. It holds the one robots.txt gate, the one
//! robots.txt cache and the one rate limiter, and every job that requests pages goes through it.
//! Internal to gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod cache;
mod client;
mod denied;
mod gate;
mod limiter;
mod robots_cache;
mod settings;
mod tasks;
mod ttl_cache;

pub use cache::{HeapSize, MemoryCache};
pub use client::PoliteClient;
pub use denied::{Denied, DenyReason};
pub use gate::{RobotsGate, Rules, Scheduler};
pub use settings::{Limits, RequestOptions, Scope, WaitPolicy};
pub use tasks::{lock, run_blocking};
pub use ttl_cache::{Cacheable, Lookup, TtlCache};
