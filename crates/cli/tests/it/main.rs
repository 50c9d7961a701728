//! The binary, run as its users run it.

#![allow(clippy::unwrap_used)]

mod census;
mod commands;
mod context;
mod convert;
mod corpus;
mod crawl;
mod docs;
mod edge;
mod edge_twins;
mod fetch;
mod filter;
mod fix;
mod folders;

mod formats;
mod generate;
mod harness;
mod headers;
mod hosts;
mod imports;
mod init;
mod keys;
mod limits;
mod logs;
mod manuals;
mod mcp;
mod nginx;
mod opt_out;
mod owner_reports;
mod page_identity;
mod pdf;
mod politeness;
mod proxies;
mod release;
mod robots;
mod rules;
mod search;
mod serve;
mod server;
mod sidecar;
mod suppress;
mod usage;
mod watch;
