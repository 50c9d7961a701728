//! `gatepost logs`: who read a site, by its access logs. Internal to gatepost: no part of this crate
//! is a stable interface.

#![doc(hidden)]

mod agents;
mod entry;
mod error;
mod format;
mod identity;
mod lines;
mod notices;
mod policy;
mod proxy;
mod reading;
mod referrals;
mod report;
mod settings;
mod tally;
mod top;
mod warnings;

pub use error::LogsError;
pub use identity::{RangeUpdate, Ranges, update_ranges};
pub use notices::Notice;
pub use policy::Policy;
pub use reading::{Reading, read};
pub use report::{CrawlerRow, Report, Traffic};
pub use settings::LogSettings;
pub use tally::Statuses;
