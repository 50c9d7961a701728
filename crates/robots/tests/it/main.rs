//! Tests of the public interface.

#![allow(clippy::unwrap_used)]

mod corpus;
mod dialects;
mod naive;
mod reports;
mod stances;

/// A file from lines separated by ` | `.
fn file(lines: &str) -> String {
    lines.split('|').map(|line| line.trim().to_owned() + "\n").collect()
}
