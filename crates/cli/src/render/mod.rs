//! Renders results as text, HTML, SARIF and workflow commands. Whatever came from a site passes
//! through `printable` or a serialiser on its way out.

pub(crate) mod census;
pub(crate) mod check_document;
pub(crate) mod crawl;
pub(crate) mod decision;
pub(crate) mod diff;
pub(crate) mod document;
pub(crate) mod filter;
pub(crate) mod findings;
pub(crate) mod fixes;
pub(crate) mod generated;
pub(crate) mod github;
pub(crate) mod llms;
pub(crate) mod logs;
pub(crate) mod page;
mod progress_bar;
pub(crate) mod robots;
pub(crate) mod rules;
pub(crate) mod sarif;
pub(crate) mod stances;
pub(crate) mod summary;
pub(crate) mod table;
pub(crate) mod usage;
mod uses;
pub(crate) mod written;
