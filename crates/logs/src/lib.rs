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
mod json_documents;
mod lines;
mod notices;
mod policy;
mod proxy;
mod ranges;
mod read;
mod referrals;
mod repeats;
mod report;
mod settings;
mod summary;
mod top;
mod warnings;

pub use analyser::LogAnalyser;
pub use error::LogsError;
pub use format::{TemplateError, check_json_field, check_log_format};
pub use policy::RobotsPolicy;
pub use ranges::{RangeUpdate, Ranges, update_ranges};
pub use read::read;
pub use report::{CrawlerRow, LogReport, Statuses, Traffic};
pub use settings::LogSettings;
