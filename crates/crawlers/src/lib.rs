//! The registry of known crawlers and answer engines. Internal to gatepost: no part of this crate
//! is a stable interface.

#![doc(hidden)]

mod crawler;
mod diff;
mod engine;
pub mod json;
mod record_changes;
mod registry;
mod stances;
mod user_agent;

pub use crawler::{Crawler, Obedience, Purpose, Token};
pub use diff::{ComparisonBudget, Differences, GroupDiff, MAX_NAMED, agent_name};
pub use engine::Engine;
pub use record_changes::record_changes;
pub use registry::Registry;
pub use stances::{CrawlerStance, Stances, group_lines};
pub use user_agent::{has_product_name, own_product, product_tokens};
