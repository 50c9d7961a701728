#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod builder;
mod cache;
mod client;
mod context;
mod convert;
mod error;
mod excerpt;
mod fetch;
#[cfg(feature = "mcp")]
#[doc(hidden)]
pub mod mcp;
mod options;
mod page;
mod site;
mod terms;

pub use builder::ClientBuilder;
pub use client::{Client, LlmsFile, Permission};
pub use context::{Context, ContextFormat, ContextOptions, LeftOut};
pub use error::{Error, Refusal, RefusalKind};
pub use excerpt::{Excerpt, Selection};
pub use gatepost_llms::{self as llms, LlmsTxt};
pub use gatepost_net::SignatureForm;
pub use gatepost_robots::{self as robots, Preference, Usage, Use};
pub use options::{FetchOptions, Form, Prefer};
pub use page::{Page, Route, Source};
pub use terms::Terms;
pub use url::Url;
