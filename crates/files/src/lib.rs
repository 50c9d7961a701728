//! Reads the files that users name, within a limit, and replaces files atomically. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod atomic_file;
mod database;
mod input;
mod lines;
mod settings;

pub use atomic_file::{AtomicFile, WriteError};
pub use database::{WriterLock, immutable_name, literal_path, sibling_path};
pub use input::{Input, InputError, MAX_INPUT_BYTES};
pub use lines::{LineBatches, NumberedLine};
pub use settings::{SettingsError, Version, read_settings};
