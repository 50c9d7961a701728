//! A parser for [llms.txt](https://llmstxt.org/), version 2.
//!
//! Few real files follow the format exactly, so parsing never fails: every link is kept, and what
//! is off-spec is listed beside the result.
//!
//! ```
//! use gatepost_llms::{DepartureKind, LlmsTxt};
//!
//! let file = LlmsTxt::parse("# Shop\n\n> We sell tea.\n\n## Docs\n- See [Brewing](/brew.md): how to\n");
//! assert_eq!(file.title.as_deref(), Some("Shop"));
//! assert_eq!(file.sections[0].links[0].url, "/brew.md");
//! assert_eq!(file.departures[0].kind, DepartureKind::TextBeforeLink);
//! ```

#![warn(missing_docs)]

mod blocks;
mod departure;
mod document;
mod lines;
mod links;
mod parse;
mod relations;
mod scope;
mod twins;

pub use departure::{Departure, DepartureKind};
pub use document::{Link, LinkForm, LlmsTxt, Section};
pub use relations::Relations;
pub use scope::{candidates, covering, covers};
pub use twins::{pages_of_twin, twins};
pub use url::Url;
