#![doc = include_str!("../README.md")]
#![warn(missing_docs)]
// A fetch has parts that only a crawl uses.
#![cfg_attr(not(feature = "search"), allow(dead_code, unused_imports))]

mod client;
mod context;
mod convert;
#[cfg(feature = "search")]
mod crawl;
#[cfg(feature = "search")]
mod discovery;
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
#[cfg(feature = "search")]
mod passages;
mod refusal;
#[cfg(feature = "search")]
mod search;
mod site_files;
mod terms;

pub use client::{Client, ClientBuilder, LlmsFile, Permission};
pub use context::{Context, ContextFormat, ContextOptions, LeftOut};
pub use convert::convert_pdfs_with;
#[cfg(feature = "search")]
pub use crawl::{
    Change, CrawlFile, CrawlOptions, CrawlProgress, CrawlSummary, CrawledPage, CrawledPages,
    SkipReason, Skipped, WrittenFolder,
};
pub use error::{Error, ErrorKind};
pub use excerpt::{Excerpt, Selection};
pub use gatepost_llms::{self as llms, LlmsTxt};
pub use gatepost_net::SignatureForm;
pub use gatepost_robots::{self as robots, Preference, Usage, Use};
pub use options::{FetchOptions, Form, Prefer};
pub use page::{Page, Route, Source};
#[cfg(feature = "search")]
pub use passages::{PageUsage, Passage, SearchOptions, SearchResults, SearchSource, Searched};
pub use refusal::{Refusal, RefusalKind};
pub use terms::Terms;
pub use url::Url;
