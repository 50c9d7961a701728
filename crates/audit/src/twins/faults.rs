//! What can be wrong with a twin's own text.

use gatepost_page::{MAX_HTML_BYTES, markdown_parser};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

/// `gatepost fetch` reads no more of a page, and other agents read less.
pub(crate) const MAX_TWIN_BYTES: usize = MAX_HTML_BYTES;
/// This is about 50,000 tokens, which most agents' fetch tools cut short.
pub(crate) const LONG_TWIN_CHARS: usize = 200_000;
const MAX_COMPONENTS: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct TwinFaults {
    /// Whether it has nothing but white space, comments and front matter.
    pub is_empty: bool,
    /// The line of a code fence that is never closed.
    pub open_fence: Option<usize>,
    /// The first few tags of components that were never rendered, such as `Tabs`, with their lines.
    pub components: Vec<(String, usize)>,
    pub chars: usize,
    pub is_past_limit: bool,
}

impl TwinFaults {
    pub(crate) fn of(markdown: &str, is_past_limit: bool) -> Self {
        let mut faults = Self {
            is_empty: true,
            chars: markdown.chars().count(),
            is_past_limit,
            ..Self::default()
        };
        let line_at = |offset: usize| 1 + markdown[..offset].matches('\n').count();
        let mut is_in_front_matter = false;
        for (event, range) in markdown_parser(markdown).into_offset_iter() {
            match event {
                Event::Start(Tag::MetadataBlock(_)) => is_in_front_matter = true,
                Event::End(TagEnd::MetadataBlock(_)) => is_in_front_matter = false,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    // A fence in a list or a quote also ends with that, which loses nothing.
                    let swallows_rest = markdown[range.end..].trim_start().is_empty();
                    if swallows_rest && !is_past_limit && !is_closed(&markdown[range.clone()]) {
                        faults.open_fence = Some(line_at(range.start));
                    }
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    faults.is_empty &=
                        html.trim_start().starts_with("<!--") || html.trim().is_empty();
                    for name in component_names(&html) {
                        if faults.components.len() < MAX_COMPONENTS
                            && faults.components.iter().all(|(it, _)| it != name)
                        {
                            faults.components.push((name.to_owned(), line_at(range.start)));
                        }
                    }
                }
                Event::Text(_) | Event::Code(_) | Event::Start(Tag::Image { .. }) => {
                    faults.is_empty &= is_in_front_matter
                }
                _ => {}
            }
        }
        faults
    }
}

fn is_closed(block: &str) -> bool {
    let mark = if block.starts_with('~') { '~' } else { '`' };
    let opening = block.len() - block.trim_start_matches(mark).len();
    block.trim_end().rsplit_once('\n').is_some_and(|(_, last)| {
        let last = last.trim_start_matches(['>', ' ', '\t']);
        last.len() >= opening && last.chars().all(|c| c == mark)
    })
}

/// A component's name is capitalised. `<String>` alone may be a type or a placeholder, so a tag
/// counts only if it closes or has an attribute.
fn component_names(html: &str) -> impl Iterator<Item = &str> {
    html.split('<').skip(1).filter_map(|tag| {
        let (is_closing, tag) = tag.strip_prefix('/').map_or((false, tag), |rest| (true, rest));
        let (name, rest) =
            tag.split_at(tag.find(|c: char| !c.is_ascii_alphanumeric() && c != '.')?);
        let inside = rest.split('>').next().unwrap_or_default();
        let is_component =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        (is_component && (is_closing || inside.ends_with('/') || inside.contains('=')))
            .then_some(name)
    })
}
