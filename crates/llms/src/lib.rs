#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod blocks;
mod departure;
mod document;
mod lines;
mod links;
mod parse;
mod plain_item;
mod relations;
mod scope;
mod twins;

pub use departure::{Departure, DepartureKind};
pub use document::{Link, LinkForm, LlmsTxt, Section};
pub use relations::Relations;
pub use scope::{candidates, covering, covers};
pub use twins::{pages_of_twin, twins};
pub use url::{ParseError, Url};
