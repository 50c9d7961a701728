//! Who the crawlers are. Internal to gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod crawler;
mod registry;

pub use crawler::{Crawler, Obedience, Purpose, Token};
pub use registry::Registry;
