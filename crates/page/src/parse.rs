//! Parsing within limits. HTML's own algorithm is quadratic in depth and in a tag's attributes.

use gatepost_text::grouped;
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::TreeBuilderOpts;
use html5ever::{ParseOpts, parse_document};
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use scraper::{Html, HtmlTreeSink};

/// The one-page HTML standard has 15 MB.
pub const MAX_HTML_BYTES: usize = 16 << 20;
const MAX_NODES: usize = 1_000_000;
const MAX_DEPTH: usize = 2000;
const MAX_ATTRIBUTES: usize = 2000;
/// The limits are checked after each piece of this size.
const PIECE_BYTES: usize = 4096;
/// A smaller page has no room for attributes enough to take long.
const ATTRIBUTES_COUNTED_FROM: usize = 64 << 10;

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum PageError {
    #[error("it is larger than the limit of {} MiB of HTML", MAX_HTML_BYTES >> 20)]
    TooLarge,
    #[error("it has more than the limit of {} elements and texts", grouped(MAX_NODES))]
    TooManyNodes,
    #[error("its elements are nested deeper than the limit of {}", grouped(MAX_DEPTH))]
    TooDeep,
    #[error("one of its tags has more than the limit of {} attributes", grouped(MAX_ATTRIBUTES))]
    TooManyAttributes,
}

pub(crate) fn parse(mut html: &str) -> Result<Html, PageError> {
    if html.len() > MAX_HTML_BYTES {
        return Err(PageError::TooLarge);
    }
    if html.len() > ATTRIBUTES_COUNTED_FROM && has_too_many_attributes(html) {
        return Err(PageError::TooManyAttributes);
    }
    // We run no scripts, so what `noscript` holds is markup.
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let options = ParseOpts { tree_builder, ..ParseOpts::default() };
    let mut parser = parse_document(HtmlTreeSink::new(Html::new_document()), options);
    while !html.is_empty() {
        let piece;
        (piece, html) = html.split_at(html.floor_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        let mut nodes = so_far.tree.nodes();
        if nodes.len() > MAX_NODES {
            return Err(PageError::TooManyNodes);
        }
        if nodes.next_back().is_some_and(|newest| newest.ancestors().count() > MAX_DEPTH) {
            return Err(PageError::TooDeep);
        }
    }
    Ok(parser.finish())
}

fn has_too_many_attributes(html: &str) -> bool {
    let mut attributes = 0;
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
        match event {
            CallbackEvent::OpenStartTag { .. } | CallbackEvent::EndTag { .. } => attributes = 0,
            CallbackEvent::AttributeName { .. } => attributes += 1,
            _ => {}
        }
        (attributes > MAX_ATTRIBUTES).then_some(())
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten().next().is_some()
}
