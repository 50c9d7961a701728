//! Pure functions on text: decoding it, escaping it for output, and wording messages. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod decode;
mod escape;
mod markdown_limit;
mod prose;
#[cfg(feature = "time")]
mod time;

pub use decode::{Decoded, StreamDecoder, decode, unmarked_utf16};
pub use escape::{escape_csv_cell, printable, printable_lines};
pub use markdown_limit::{MAX_BASE_URL_BYTES, parsable_start};
pub use prose::{count, group_under, grouped, join_some, shorten};
#[cfg(feature = "time")]
pub use time::{InvalidTime, parse_time, parse_time_as_end};
