//! The binary, run as its users run it.

#![allow(clippy::unwrap_used)]

mod census;
mod commands;
mod context;
mod corpus;
mod fetch;
mod folders;
mod formats;
mod harness;
mod hosts;
mod keys;
mod mcp;
mod nginx;
mod owner_reports;
mod robots;
mod rules;
mod usage;
