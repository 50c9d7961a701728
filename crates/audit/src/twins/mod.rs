//! Judges a Markdown twin: by itself, and against the page that it is a copy of. It does no I/O.

mod faults;
mod parity;
mod text;

pub(crate) use self::faults::{LONG_TWIN_CHARS, MAX_TWIN_BYTES, TwinFaults};
pub(crate) use self::parity::TwinComparison;
