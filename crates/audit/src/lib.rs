//! `gatepost check`: gathers what a site answers, then applies pure rules to it. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod agent_card;
mod audited_site;
mod baseline;
mod check;
mod error;
mod evidence;
mod finding;
mod fixes;
mod gather;
mod load;
mod negotiation;
mod page_tags;
mod report;
mod rules;
mod settings;
mod target;
mod twins;
mod url_check;
mod url_pattern;
mod usage_paths;
mod uses;

pub use check::check;
pub use error::CheckError;
pub use evidence::{Evidence, FetchedFile, LlmsFile, RobotsFile};
pub use finding::{Excerpt, Finding, Fix, Severity};
pub use fixes::{FixedFile, FixedLine, Fixes};
pub use gather::{gather_evidence, guess_kind};
pub use load::{Loaded, load_llms, load_robots, request_robots};
pub use report::{FileSummary, LinkCounts, Report};
pub use rules::{RULES, Rule, UnknownRule, apply_rules, crawler_treatments};
pub use settings::{CheckSettings, Deny, ReportFormat};
pub use target::{Target, TargetError, check_url_or_path};
pub use url_pattern::{InvalidUrlPattern, UrlPattern};
pub use uses::{Permitted, Signal, UseSummary};
