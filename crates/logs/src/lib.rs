//! Reports which crawlers read a site, from its access logs. Internal to gatepost: no part of this
//! crate is a stable interface.

#![doc(hidden)]

mod address;
mod agents;
mod analyser;
mod counts;
mod entry;
mod error;
mod format;
mod identity;
mod lines;
mod notices;
mod policy;
mod proxy;
mod ranges;
mod read;
mod referrals;
mod report;
mod settings;
mod summary;
mod top;
mod warnings;

pub use analyser::LogAnalyser;
pub use error::LogsError;
pub use policy::RobotsPolicy;
pub use ranges::{RangeUpdate, Ranges, update_ranges};
pub use read::read;
pub use report::{CrawlerRow, LogReport, Statuses, Traffic};
pub use settings::LogSettings;
