//! The binary, run as its users run it.

#![allow(clippy::unwrap_used)]

mod census;
mod commands;
mod corpus;
mod folders;
mod formats;
mod harness;
mod hosts;
mod nginx;
mod owner_reports;
mod robots;
mod rules;
mod usage;
