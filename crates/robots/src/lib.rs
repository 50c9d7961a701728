#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod agent;
mod cache;
mod cache_headers;
mod decision;
mod decode;
mod dialect;
mod diff;
mod escape;
mod examples;
mod extensions;
mod glob;
mod index;
#[cfg(feature = "json")]
#[doc(hidden)]
pub mod json;
mod opt_out;
mod parse;
mod path;
mod pattern;
mod policy;
mod robots;
mod scan;
mod som;
mod stance;
mod statement;
mod syntax;
mod table;
mod ties;
mod usage;
mod usage_token;
mod view;

pub use agent::AgentRules;
pub use cache::CachedRobots;
#[doc(hidden)]
pub use cache_headers::CacheHeaders;
pub use decision::{Basis, Decision};
pub use dialect::{DEFAULT_MAX_BYTES, Dialect, Options, UnknownDialect};
pub use diff::{Change, Diff, Effect};
pub use extensions::RequestRate;
pub use pattern::Pattern;
pub use policy::{Fetch, MAX_REDIRECTS};
pub use robots::Robots;
pub use som::{Som, SomFormat, SomScope};
pub use stance::{Access, Stance};
pub use statement::{Preference, Statement, USAGE_VOCABULARY, UsageField, UsageProblem, Use};
pub use syntax::{Field, Key, Line};
#[doc(hidden)]
pub use ties::CancelledRule;
pub use usage::Usage;
pub use usage_token::TRAINING_OPT_OUT;
#[doc(hidden)]
pub use usage_token::is_usage_token;
pub use view::{AgentLine, Group, Record, Rule};
