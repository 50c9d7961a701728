//! What a site answered, as plain data, and the verdict on it, as a pure function. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod address;
mod content;
mod exchange;
mod failure;
mod generators;
mod headers;
mod html;
mod likeness;
mod places;
mod probe;
mod robots_tag;
mod shape;
mod state;
mod verdict;
mod walls;

pub use address::{AddressError, web_address};
pub use content::{Content, Format};
pub use exchange::{BodyEnd, Exchange, Hop, Method, Request, Response};
pub use failure::{Cause, Failure};
pub use generators::is_parked;
pub use headers::Headers;
pub use likeness::is_same_answer;
pub use places::{guess_directory, llms_txt_places, resolve_links};
pub use probe::{FileKind, MAX_FILE_BYTES, PROBE_ACCEPT, Probe};
pub use robots_tag::RobotsTag;
pub use state::{ClassifiedFile, Reason, State, Verdict};
pub use verdict::{ANALYSER_VERSION, classify, classify_response};
