//! Text as people save it, and as terminals may show it. Internal to gatepost: no part of this
//! crate is a stable interface.

#![doc(hidden)]

mod decode;
mod display;
#[cfg(feature = "draft")]
mod draft;
mod input;
mod lines;
mod markup;
#[cfg(feature = "settings")]
mod settings;
#[cfg(feature = "time")]
mod time;

pub use decode::{Decoded, StreamDecoder, decode};
pub use display::{
    count, group_under, grouped, inert, join_some, printable, printable_lines, shorten,
};
#[cfg(feature = "draft")]
pub use draft::{Draft, WriteError};
pub use input::{Input, InputError, MAX_INPUT_BYTES};
pub use lines::{LineBatches, NumberedLine};
pub use markup::parsable_start;
#[cfg(feature = "settings")]
pub use settings::{SettingsError, Version, read_settings};
#[cfg(feature = "time")]
pub use time::{InvalidTime, parse_time, parse_time_as_end};
