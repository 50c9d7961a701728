//! Parses HTML within limits, since the standard's algorithm is quadratic in depth and attributes.

use gatepost_text::grouped;
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::TreeBuilderOpts;
use html5ever::{ParseOpts, TokenizerResult, parse_document};
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, Span, Tokenizer};
use scraper::{Html, HtmlTreeSink};

/// The one-page HTML standard has 15 MB.
pub const MAX_HTML_BYTES: usize = 16 << 20;
const MAX_NODES: usize = 1_000_000;
const MAX_DEPTH: usize = 2000;
const MAX_ATTRIBUTES: usize = 2000;
/// The limit on the sum of the depths of all tags. 500,000 tags at a depth of 40 take a tenth of it.
const MAX_WORK: usize = 200_000_000;
/// The limits are checked after each piece of this size.
const PIECE_BYTES: usize = 4096;
/// Attributes are only counted in a larger page, since a smaller one cannot have enough to be slow.
const COUNT_ATTRIBUTES_ABOVE_BYTES: usize = 64 << 10;
/// A charset is looked for in this much of a page, which is too little to exceed any other limit.
const CHARSET_PRESCAN_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum PageError {
    #[error("it is larger than the limit of {} MiB of HTML", MAX_HTML_BYTES >> 20)]
    TooLarge,
    #[error("it has more than the limit of {} elements and texts", grouped(MAX_NODES))]
    TooManyNodes,
    #[error("its elements are nested deeper than the limit of {}", grouped(MAX_DEPTH))]
    TooDeep,
    #[error("it has too many tags for how deep they are nested")]
    TooTangled,
    #[error("one of its tags has more than the limit of {} attributes", grouped(MAX_ATTRIBUTES))]
    TooManyAttributes,
}

pub(crate) fn parse(mut html: &str) -> Result<Html, PageError> {
    if html.len() > MAX_HTML_BYTES {
        return Err(PageError::TooLarge);
    }
    if html.len() > COUNT_ATTRIBUTES_ABOVE_BYTES && has_too_many_attributes(html) {
        return Err(PageError::TooManyAttributes);
    }
    // We run no scripts, so what `noscript` holds is markup.
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let options = ParseOpts { tree_builder, ..ParseOpts::default() };
    let mut parser = parse_document(HtmlTreeSink::new(Html::new_document()), options);
    let mut work = 0;
    while !html.is_empty() {
        let piece;
        (piece, html) = html.split_at(html.floor_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        let mut nodes = so_far.tree.nodes();
        if nodes.len() > MAX_NODES {
            return Err(PageError::TooManyNodes);
        }
        let depth = nodes.next_back().map_or(0, |newest| newest.ancestors().count());
        work += depth * piece.matches('<').count();
        if depth > MAX_DEPTH {
            return Err(PageError::TooDeep);
        } else if work > MAX_WORK {
            return Err(PageError::TooTangled);
        }
    }
    Ok(parser.finish())
}

/// The charset that a `meta` element declares, at which the parser stops.
pub(crate) fn declared_charset(bytes: &[u8]) -> Option<String> {
    let parser = parse_document(HtmlTreeSink::new(Html::new_document()), ParseOpts::default());
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(CHARSET_PRESCAN_BYTES)]);
    parser.input_buffer.push_back(start.as_ref().into());
    loop {
        match parser.tokenizer.feed(&parser.input_buffer) {
            TokenizerResult::EncodingIndicator(label) => return Some(label.into()),
            TokenizerResult::Script(_) => {}
            TokenizerResult::Done => return None,
        }
    }
}

/// Spares the tokeniser its search for invalid characters, which is nearly half of its work.
struct WithoutErrors<E>(E);

impl<E: Emitter> ForwardingEmitter for WithoutErrors<E> {
    type Token = E::Token;

    fn inner(&mut self) -> &mut impl Emitter<Token = Self::Token> {
        &mut self.0
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }
}

fn has_too_many_attributes(html: &str) -> bool {
    // The attributes of every `html` and `body` tag end up on one element.
    let (mut of_this_tag, mut of_the_root, mut is_root) = (0, 0, false);
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                (of_this_tag, is_root) = (0, matches!(name, b"html" | b"body"))
            }
            CallbackEvent::AttributeName { .. } => {
                *(if is_root { &mut of_the_root } else { &mut of_this_tag }) += 1
            }
            _ => {}
        }
        (of_this_tag.max(of_the_root) > MAX_ATTRIBUTES).then_some(())
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, WithoutErrors(emitter)).flatten().next().is_some()
}
