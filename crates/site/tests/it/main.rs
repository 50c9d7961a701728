//! Tests of the crate's interface.

#![allow(clippy::unwrap_used)]

mod pages;
mod sitemaps;
