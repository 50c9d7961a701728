//! An owner's policy, and the files that follow from it. Internal to gatepost: no part of this crate
//! is a stable interface.

#![doc(hidden)]

mod draft;
mod edge;
mod error;
mod generate;
mod headers;
mod index;
mod init;
mod policy;
mod readers;
mod robots_txt;
mod serve;
mod summary;

pub use draft::{Drafted, draft};
pub use edge::{Edge, EdgeServer};
pub use error::PublishError;
pub use generate::{Change, Generated, Job, generate};
pub use init::{Preset, Starter};
pub use policy::Policy;
pub use robots_txt::robots_txt;
pub use serve::{Server, ServerSettings, Source};
pub use summary::Skip;
