//! A robots.txt parser and matcher.
//!
//! ```
//! use gatepost_robots::Robots;
//!
//! let robots = Robots::parse("User-agent: *\nDisallow: /private/\nAllow: /private/press\n");
//! assert!(robots.is_allowed("FooBot", "https://example.test/private/press.html"));
//!
//! let decision = robots.decide("FooBot", "/private/plans");
//! assert!(!decision.is_allowed());
//! assert_eq!(decision.line(), Some(2));
//! ```

#![warn(missing_docs)]

mod agent;
mod decision;
mod dialect;
mod escape;
mod glob;
mod index;
mod parse;
mod path;
mod policy;
mod robots;
mod scan;
mod source;
mod stance;
mod syntax;
mod table;
mod view;
mod witness;

pub use agent::AgentRules;
pub use decision::{Basis, Decision};
pub use dialect::{DEFAULT_MAX_BYTES, Dialect, Options, UnknownDialect};
pub use policy::{Fetch, MAX_REDIRECTS};
pub use robots::Robots;
pub use stance::{Access, Stance};
pub use syntax::{Field, Key, Line};
pub use view::{AgentLine, Group, Record, Rule};
