//! `gatepost watch`: repeats an audit on an interval, and raises an alert when its outcome changes.
//! Internal to gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod alert;
mod changes;
mod effects;
mod error;
mod expected;
mod metrics;
mod payload;
mod settings;
mod snapshot;
mod state;
mod watcher;
mod webhook;

pub use alert::{Alert, Transition};
pub use error::WatchError;
pub use metrics::WatchMetrics;
pub use payload::WebhookFormat;
pub use settings::WatchSettings;
pub use watcher::{Health, watch};
