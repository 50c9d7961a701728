//! Verdicts on bodies and on whole probes.

#![allow(clippy::unwrap_used)]

mod bodies;
mod corpus;
mod probes;
