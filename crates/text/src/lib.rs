//! Text as people save it, and as terminals may show it. Internal to gatepost: no part of this
//! crate is a stable interface.

#![doc(hidden)]

mod decode;
mod display;
mod input;
mod lines;
#[cfg(feature = "settings")]
mod settings;

pub use decode::{Decoded, decode};
pub use display::{count, grouped, join_some, printable, printable_lines, shorten};
pub use input::{Input, InputError, MAX_INPUT_BYTES};
pub use lines::{LineBatches, NumberedLine};
#[cfg(feature = "settings")]
pub use settings::{SettingsError, Version, read_settings};
