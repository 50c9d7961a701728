//! Fills chunks with blocks up to a limit, and cuts a block that is too large for any chunk.

use super::Chunk;
use super::blocks::{Block, BlockKind, is_blank};
use super::lines::Fence;
use super::path::HeadingPath;
use crate::count_tokens;
use crate::cut::last_fitting;

/// Text seldom has more bytes to a token, so a cut is not looked for further ahead.
const MAX_BYTES_PER_TOKEN: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Bytes(usize),
    Tokens(usize),
}

impl Limit {
    fn max(self) -> usize {
        let (Self::Bytes(max) | Self::Tokens(max)) = self;
        max
    }

    fn max_bytes(self) -> usize {
        match self {
            Self::Bytes(max) => max,
            Self::Tokens(max) => max.saturating_mul(MAX_BYTES_PER_TOKEN),
        }
    }

    /// No token spans two blocks, so the sizes of blocks add up to that of their chunk.
    fn size_of(self, text: &str) -> usize {
        match self {
            Self::Bytes(_) => text.len(),
            Self::Tokens(_) => count_tokens(text),
        }
    }
}

pub(super) struct Packer {
    limit: Limit,
    done: Vec<Chunk>,
    current: Chunk,
    size: usize,
    link_bytes: f32,
    /// Whether the current chunk has more than headings and terms.
    has_body: bool,
}

impl Packer {
    pub(super) fn new(limit: Limit) -> Self {
        let (done, current) = Default::default();
        Self { limit, done, current, size: 0, link_bytes: 0.0, has_body: false }
    }

    pub(super) fn has_only_titles(&self) -> bool {
        self.size > 0 && !self.has_body
    }

    /// A heading with no text of its own stays with its first subsection.
    pub(super) fn end_section(&mut self) {
        if self.has_body {
            self.end_chunk();
        }
    }

    pub(super) fn add(&mut self, block: &Block<'_>, is_title: bool, path: &HeadingPath<'_>) {
        let size = self.limit.size_of(&block.text);
        if self.size + size > self.limit.max() && (self.has_body || size <= self.limit.max()) {
            self.end_chunk();
        }
        if self.size + size <= self.limit.max() {
            self.push(&block.text, size, block, path);
        } else {
            self.add_in_pieces(block, path);
        }
        self.has_body |= !is_title && !block.text.trim().is_empty();
    }

    pub(super) fn finish(mut self) -> Vec<Chunk> {
        self.end_chunk();
        self.done
    }

    fn add_in_pieces(&mut self, block: &Block<'_>, path: &HeadingPath<'_>) {
        let Framed { opening, body: mut rest, closing } = Framed::of(block, self.limit);
        let piece = |body: &str| {
            let line_end = if closing.is_empty() || body.ends_with('\n') { "" } else { "\n" };
            format!("{opening}{body}{line_end}{closing}")
        };
        while !rest.is_empty() {
            let room = self.limit.max().saturating_sub(self.size);
            let fits = |end: usize| self.limit.size_of(&piece(&rest[..end])) <= room;
            let end = best_cut(rest, self.limit.max_bytes(), fits);
            // One character is taken even if it does not fit, so that the loop ends.
            if let Some(end) = end.or((self.size == 0).then(|| rest.ceil_char_boundary(1))) {
                let text = piece(&rest[..end]);
                self.push(&text, self.limit.size_of(&text), block, path);
                rest = &rest[end..];
            }
            // A piece that ends inside a line is not joined with the next block.
            if !rest.is_empty() {
                self.end_chunk();
            }
        }
    }

    fn push(&mut self, text: &str, size: usize, block: &Block<'_>, path: &HeadingPath<'_>) {
        if !self.has_body {
            (self.current.headings, self.current.anchor) = (path.titles(), path.anchor());
        }
        self.current.content.push_str(text);
        self.size += size;
        self.link_bytes += block.link_density * text.len() as f32;
    }

    pub(super) fn end_chunk(&mut self) {
        let chunk = std::mem::take(&mut self.current);
        if !chunk.content.trim().is_empty() {
            self.done.push(Chunk {
                link_density: self.link_bytes / chunk.content.len() as f32,
                ..chunk
            });
        }
        (self.size, self.link_bytes, self.has_body) = (0, 0.0, false);
    }
}

/// The longest start of `text` that fits, cut after a line, or else a sentence, a word or a character.
fn best_cut(text: &str, max_bytes: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let near = &text[..text.floor_char_boundary(max_bytes)];
    let after = |marks: &[&str]| {
        let found = marks.iter().flat_map(|mark| near.match_indices(mark));
        let mut ends = Vec::from_iter(found.map(|(at, mark)| at + mark.len()));
        ends.extend((near.len() == text.len()).then_some(text.len()));
        ends.sort_unstable();
        last_fitting(&ends, &fits)
    };
    let after_character = || {
        last_fitting(&Vec::from_iter(near.char_indices().map(|(at, c)| at + c.len_utf8())), &fits)
    };
    (after(&["\n"]).or_else(|| after(&[". ", "? ", "。"])))
        .or_else(|| after(&[" "]))
        .or_else(after_character)
}

/// A block's lines, apart from what each piece of it must repeat: a table's header, or fences.
struct Framed<'b> {
    opening: &'b str,
    body: &'b str,
    closing: String,
}

impl<'b> Framed<'b> {
    fn of(block: &'b Block<'_>, limit: Limit) -> Self {
        let text = &*block.text;
        let split_after = |lines: usize| {
            text.split_at(text.split_inclusive('\n').take(lines).map(str::len).sum())
        };
        let framed = match block.kind {
            BlockKind::Table => {
                let (opening, body) = split_after(2);
                Some(Self { opening, body, closing: String::new() })
            }
            BlockKind::FencedCode => Self::of_code(split_after(1)),
            _ => None,
        };
        // A frame that left little room would multiply the number of chunks.
        let leaves_room = |it: &Self| {
            let size = limit.size_of(it.opening) + limit.size_of(&it.closing);
            size <= limit.max() / 4 * 3 && !it.body.trim().is_empty()
        };
        framed.filter(leaves_room).unwrap_or(Self {
            opening: "",
            body: text,
            closing: String::new(),
        })
    }

    fn of_code((opening, rest): (&'b str, &'b str)) -> Option<Self> {
        let (fence, lines) = (Fence::of(opening)?, Vec::from_iter(rest.split_inclusive('\n')));
        let last = lines.iter().rposition(|line| !is_blank(line))?;
        let body = &lines[..last + usize::from(!fence.is_closed_by(lines[last]))];
        let body = &rest[..body.iter().map(|line| line.len()).sum()];
        // In a list item, the closing fence is indented by the width of the marker.
        let indent = fence.prefix.replace(|c| !matches!(c, '>' | '\t'), " ");
        Some(Self { opening, body, closing: format!("{indent}{}\n\n", fence.marks) })
    }
}
