//! Tests of the public interface.

#![allow(clippy::unwrap_used)]

mod corpus;
mod discovery;
mod parsing;
