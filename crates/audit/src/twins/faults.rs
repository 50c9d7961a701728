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
    /// The first few tags of components that were never rendered, such as `<Tabs>`, with their lines.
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
                    let block = &markdown[range.clone()];
                    // A fence in a list or a quote also ends with that, which loses nothing.
                    let swallows_rest = markdown[range.end..].trim_start().is_empty()
                        && !is_past_limit
                        && !is_closed(block);
                    if faults.open_fence.is_none() && (swallows_rest || swallows_next_fence(block))
                    {
                        faults.open_fence = Some(line_at(range.start));
                    }
                }
                Event::Start(Tag::Paragraph) => {
                    if let Some(name) = template_syntax(&markdown[range.clone()]) {
                        faults.add_component(name, || line_at(range.start));
                    }
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    faults.is_empty &=
                        html.trim_start().starts_with("<!--") || html.trim().is_empty();
                    for name in component_names(&html) {
                        faults.add_component(&format!("<{name}>"), || line_at(range.start));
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

    fn add_component(&mut self, name: &str, line: impl Fn() -> usize) {
        if self.components.len() < MAX_COMPONENTS
            && self.components.iter().all(|(it, _)| it != name)
        {
            self.components.push((name.to_owned(), line()));
        }
    }
}

/// Whether a line of the block opens a fence like the block's own, which shows that the end was forgotten.
fn swallows_next_fence(block: &str) -> bool {
    let fence = &block[..block.len() - block.trim_start_matches(['`', '~']).len()];
    let infos = block.lines().skip(1).filter_map(|line| line.strip_prefix(fence));
    infos.into_iter().any(|info| info.starts_with(char::is_alphabetic))
}

/// The kind of a paragraph that is a Hugo shortcode, a Liquid tag or an MDX import.
fn template_syntax(paragraph: &str) -> Option<&'static str> {
    let line = paragraph.lines().next()?.trim_end();
    let is_import =
        line.starts_with("import ") && (line.contains(" from '") || line.contains(" from \""));
    let marks = [("{{<", ">}}", "{{< >}}"), ("{{%", "%}}", "{{% %}}"), ("{%", "%}", "{% %}")];
    let tag = marks.iter().find(|(start, end, _)| line.starts_with(start) && line.ends_with(end));
    tag.map(|(.., name)| *name).or(is_import.then_some("import"))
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
        // Old HTML is in capitals too, but only its void elements close themselves.
        let is_acronym =
            inside.ends_with('/') && !["BR", "HR", "IMG", "INPUT", "LINK", "META"].contains(&name);
        let is_component = name.starts_with(char::is_uppercase)
            && (name.contains(char::is_lowercase) || is_acronym);
        (is_component && (is_closing || inside.ends_with('/') || inside.contains('=')))
            .then_some(name)
    })
}
