//! HTML to Markdown and SOM, token counts, and parts of a Markdown text. It does no I/O. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod charset;
mod cut;
mod document;
mod extract;
mod head;
mod hidden;
mod markdown;
mod outline;
mod parse;
mod som;
mod tokens;
mod tree;

pub use charset::decode_html;
pub use cut::fitting_start;
pub use document::{Coverage, CssSelector, Document};
pub use head::{Head, HeadLink};
pub use markdown::{as_inline_text, destination};
pub use outline::{Anchor, Heading, find_section, headings};
pub use parse::{MAX_HTML_BYTES, PageError};
pub use som::Som;
pub use tokens::{MAX_COUNTED_BYTES, count_tokens, estimate_tokens, load_tokeniser};
