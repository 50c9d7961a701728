//! The listener behind `--metrics`. Internal to gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod listener;
mod scrape;

pub use listener::{ListenError, Monitored, listen};
pub use scrape::Scrape;
