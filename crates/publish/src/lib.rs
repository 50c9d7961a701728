//! A site owner's policy for crawlers, and the files that follow from it: robots.txt, llms.txt,
//! Markdown twins and server configuration. Internal to gatepost: no part of this crate is a stable
//! interface.

#![doc(hidden)]

mod admitted;
mod coverage;
mod edge;
mod editions;
mod error;
mod generate;
pub mod headers;
mod html_files;
mod init;
mod listings;
mod live_site;
mod llms_txt;
mod navigation;
mod pages;
mod policy;
mod robots_txt;

pub use coverage::{CoverageScope, IndexCoverage};
pub use edge::{EdgeOptions, EdgeServer, edge_config};
pub use error::PublishError;
pub use generate::{FileChange, GenerateOptions, GenerateReport, generate};
pub use html_files::{HtmlFiles, html_files};
pub use init::{ImportedPolicy, InitialPolicy, Preset, import_robots_txt};
pub use live_site::{LiveSiteReport, generate_for_live_site};
pub use pages::{SitePage, SkipReason};
pub use policy::{SitePolicy, SomSettings};
pub use robots_txt::robots_txt;
