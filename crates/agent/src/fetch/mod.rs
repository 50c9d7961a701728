//! Fetches one page. It tries the page's forms in order, and takes the first that is usable.
//!
//! An *alternate* is a form of the page at another URL: a Markdown twin (the page's `.md` version),
//! or a SOM document.

mod accept;
mod alternate;
mod fetcher;
mod known;
mod negotiation;
mod page_fetch;
mod requester;
mod response;
mod step;

pub(crate) use self::fetcher::Fetcher;
pub(crate) use self::page_fetch::{PageFetch, SiteFileLookup};
pub(crate) use self::requester::{KnownResponse, Requester};
