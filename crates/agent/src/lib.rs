#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod client;
mod context;
mod convert;
mod error;
mod excerpt;
mod fetch;
#[doc(hidden)]
pub mod json;
#[cfg(feature = "mcp")]
#[doc(hidden)]
pub mod mcp;
mod options;
mod page;
mod refusal;
mod site_files;
mod terms;

pub use client::{Client, ClientBuilder, LlmsFile, Permission};
pub use context::{Context, ContextFormat, ContextOptions, LeftOut};
pub use error::{Error, ErrorKind};
pub use excerpt::{Excerpt, Selection};
pub use gatepost_llms::{self as llms, LlmsTxt};
pub use gatepost_net::SignatureForm;
pub use gatepost_robots::{self as robots, Preference, Usage, Use};
pub use options::{FetchOptions, Form, Prefer};
pub use page::{Page, Route, Source};
pub use refusal::{Refusal, RefusalKind};
pub use terms::Terms;
pub use url::Url;
