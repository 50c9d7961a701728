//! `gatepost init`: a first `gatepost.toml`, from a preset or from a site's existing robots.txt.

mod from_robots;
mod initial_policy;
mod losses;

pub use self::from_robots::{ImportedPolicy, import_robots_txt};
pub use self::initial_policy::{InitialPolicy, Preset};
