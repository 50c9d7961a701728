//! What the Python and Node packages share: reading options by the names of the command line's
//! flags, and describing errors. Internal to gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod exception;
mod files;
mod options;
pub mod settings;

use std::sync::LazyLock;

pub use exception::Exception;
pub use files::{check_url_argument, classify, http_status, parse_llms};
use gatepost_crawlers::Registry;
pub use options::Options;

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::builtin);
