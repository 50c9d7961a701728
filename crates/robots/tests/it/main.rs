//! Tests of the public interface.

#![allow(clippy::unwrap_used)]

mod cache;
mod corpus;
mod dialects;
mod diff;
mod extensions;
mod naive;
mod opt_out;
mod pattern;
mod reports;
mod stances;
mod ties;
mod usage;

/// A file from lines separated by ` | `.
fn file(lines: &str) -> String {
    lines.split('|').map(|line| line.trim().to_owned() + "\n").collect()
}
