//! An owner's policy, and the files that follow from it. Internal to gatepost: no part of this crate
//! is a stable interface.

#![doc(hidden)]

mod draft;
mod error;
mod generate;
mod index;
mod init;
mod policy;
mod readers;
mod robots_txt;
mod summary;

pub use draft::{Drafted, draft};
pub use error::PublishError;
pub use generate::{Change, Generated, Job, generate};
pub use init::{Preset, Starter};
pub use policy::Policy;
pub use robots_txt::robots_txt;
pub use summary::Skip;
