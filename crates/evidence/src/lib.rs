//! Records what a site answered as plain data, and judges it with pure functions. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod catch_all;
mod challenges;
mod content;
mod exchange;
mod failure;
mod generators;
mod headers;
mod html;
mod llms_urls;
mod probe;
mod redirects;
mod robots_tag;
mod shape;
mod state;
mod verdict;
mod web_address;

pub use catch_all::is_same_answer;
pub use content::{BodyFormat, Content};
pub use exchange::{BodyEnd, Exchange, Hop, Method, Request, Response, Validators};
pub use failure::{Cause, Failure};
pub use generators::{is_guessed, is_parked};
pub use headers::Headers;
pub use llms_urls::{guess_directory, llms_txt_urls, resolve_links};
pub use probe::{FileKind, MAX_FILE_BYTES, PROBE_ACCEPT, Probe};
pub use robots_tag::RobotsTag;
pub use state::{ClassifiedFile, Reason, State, Verdict};
pub use verdict::{ANALYSER_VERSION, classify, classify_response};
pub use web_address::{AddressError, web_address};
