//! `gatepost check` and `watch`: gather what a site answers, then apply pure rules to it. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod agent_card;
mod check;
mod evidence;
mod finding;
mod gather;
mod load;
mod report;
mod rules;
mod settings;
mod site;
mod target;
mod visit;
pub mod watch;

pub use check::{CheckError, check};
pub use finding::{Excerpt, Finding, Severity};
pub use load::{Loaded, load_llms, load_robots, request_robots};
pub use report::{FileSummary, LinkCounts, Report};
pub use rules::{RULES, Rule, UnknownRule};
pub use settings::{CheckSettings, Deny, ReportFormat};
pub use target::{Target, TargetError, check_url_or_path};
