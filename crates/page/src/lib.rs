//! HTML to Markdown and SOM, token counts, and parts of a Markdown text. It does no I/O. Internal to
//! gatepost: no part of this crate is a stable interface.

#![doc(hidden)]

mod charset;
mod chunks;
mod coverage;
mod cut;
mod document;
mod head;
mod links;
mod markdown;
mod menus;
mod normalise;
mod outline;
mod parse;
mod section;
mod select;
mod shell;
mod som;
mod tokens;
mod tree;

pub use charset::decode_html;
pub use chunks::{Chunk, SourceText, chunks, passages};
pub use coverage::Coverage;
pub use cut::fitting_start;
pub use document::{Conversion, CssSelector, Document, Selectors};
pub use head::{Head, HeadLink};
pub use links::{PageLink, markdown_links};
pub use markdown::{as_inline_text, as_label, destination};
pub use menus::{Menu, MenuItem, MenuKind};
pub use outline::{Heading, headings, markdown_parser, title};
pub use parse::{MAX_HTML_BYTES, PageError};
pub use section::{Anchor, Anchors, find_section};
pub use select::Omitted;
pub use som::Som;
pub use tokens::{MAX_COUNTED_BYTES, count_tokens, estimate_tokens, load_tokeniser};
