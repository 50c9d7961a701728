//! Builds the document from its blocks, noting each departure from the format.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use gatepost_text::MAX_BASE_URL_BYTES;

use crate::DepartureKind::{self, *};
use crate::blocks::{self, Block, BlockKind};
use crate::lines::LineIndex;
use crate::links::{self, FoundLink, Syntax};
use crate::{Departure, Link, LinkForm, LlmsTxt, Section};

impl LlmsTxt {
    /// Parses a file in any encoding, with any line ends. It never fails: see [`Self::departures`].
    pub fn parse(bytes: impl AsRef<[u8]>) -> Self {
        parse(&gatepost_text::decode(bytes.as_ref(), None).text)
    }
}

/// `whole` has LF line ends and no byte-order mark.
fn parse(whole: &str) -> LlmsTxt {
    let text = gatepost_text::parsable_start(whole);
    let mut builder = DocumentBuilder::new(text);
    if text.len() < whole.len() {
        builder.add_departure(TooMuchMarkup, builder.lines.number(text.len()));
    }
    let body = builder.unwrap_body();
    blocks::for_each(&text[..body.end], body.start, |block| builder.read(block));
    builder.finish(body.end)
}

struct DocumentBuilder<'a> {
    text: &'a str,
    lines: LineIndex,
    file: LlmsTxt,
    /// The line of the first thing seen above the title.
    above_title: Option<usize>,
    /// Where the details start, until a section ends them.
    details_from: Option<usize>,
    /// Whether a blockquote would still be the summary.
    expects_summary: bool,
    section: Option<OpenSection>,
    section_names: HashSet<String>,
}

struct OpenSection {
    section: Section,
    /// False below a second H1, which is listed as a section only if links follow it.
    is_h2: bool,
    is_empty: bool,
    has_link_item: bool,
    /// The first paragraph, which is fine if link items follow it.
    introduction: Option<usize>,
}

impl<'a> DocumentBuilder<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            lines: LineIndex::of(text),
            file: LlmsTxt::default(),
            above_title: None,
            details_from: Some(0),
            expects_summary: true,
            section: None,
            section_names: HashSet::new(),
        }
    }

    fn add_departure(&mut self, kind: DepartureKind, line: usize) {
        self.file.departures.push(Departure { kind, line });
    }

    /// The text without front matter, or without the fence that a chat assistant put around it.
    fn unwrap_body(&mut self) -> Range<usize> {
        let text = self.text.trim_end();
        let start = text.len() - text.trim_start().len();
        let (first_line, rest) = text[start..].split_once('\n').unwrap_or_default();
        let rest_start = text.len() - rest.len();
        let is_field =
            |line: &str| line.split_once(':').is_some_and(|(name, _)| !name.contains([' ', '[']));
        let body = match first_line.trim_end() {
            "---" if rest.lines().next().is_some_and(is_field) => rest.find("\n---").map(|end| {
                self.above_title = Some(self.lines.number(start));
                self.lines.around(rest_start + end + 1).end..self.text.len()
            }),
            "```" | "```markdown" | "```md" | "```text" | "```txt"
                if rest.trim_start().starts_with("# ") =>
            {
                self.add_departure(FencedFile, self.lines.number(start));
                Some(rest_start..rest_start + rest.trim_end_matches('`').len())
            }
            _ => None,
        };
        let body = body.unwrap_or(0..self.text.len());
        self.details_from = Some(body.start);
        body
    }

    fn read(&mut self, mut block: Block) {
        let (found, block) = (links::of(&mut block, self.text), &block);
        let line = self.lines.number(block.span.start);
        let source = &self.text[block.span.clone()];
        let is_comment = source.trim_start().starts_with("<!--") && found.is_empty();
        match block.kind {
            _ if is_comment => {}
            BlockKind::Heading(level @ (1 | 2)) => {
                self.heading(level, block.plain.trim(), block.span.clone())
            }
            BlockKind::Paragraph
                if let Some((level, name)) = unspaced_heading(source)
                    && (level == 2 || self.file.title.is_none()) =>
            {
                self.add_departure(HeadingWithoutSpace, line);
                self.heading(level, name, block.span.start..block.span.start);
            }
            _ if self.section.is_some() => self.check_in_section(block, &found, line),
            _ => self.read_above_sections(block, &found, line),
        }
        self.keep_links(block, found);
    }

    fn heading(&mut self, level: u8, name: &str, span: Range<usize>) {
        let line = self.lines.number(span.start);
        if level == 1 && self.file.title.is_none() {
            if !name.is_empty() {
                self.title(name, span);
            }
            return;
        }
        if level == 1 {
            self.add_departure(ExtraTitle, line);
            if self.section.is_none() {
                return;
            }
        } else if !self.section_names.insert(name.to_lowercase()) {
            self.add_departure(RepeatedSection, line);
        }
        self.above_title.get_or_insert(line);
        self.end_section(span.start);
        let is_optional = name.trim_end_matches(':').eq_ignore_ascii_case("optional");
        let section = Section { name: name.to_owned(), line, is_optional, links: Vec::new() };
        self.section = Some(OpenSection {
            section,
            is_h2: level == 2,
            is_empty: true,
            has_link_item: false,
            introduction: None,
        });
    }

    fn title(&mut self, name: &str, span: Range<usize>) {
        self.file.title = Some(name.to_owned());
        if let Some(line) = self.above_title {
            self.add_departure(TextBeforeTitle, line);
        }
        if self.section.is_none() {
            let mut end = self.lines.around(span.end).end;
            if !self.text[span.start..].starts_with('#') && end < self.text.len() {
                // The underline of a setext heading.
                end = self.lines.around(end + 1).end;
            }
            (self.details_from, self.expects_summary, self.file.summary) = (Some(end), true, None);
        }
    }

    fn read_above_sections(&mut self, block: &Block, found: &[FoundLink], line: usize) {
        self.above_title.get_or_insert(line);
        let source = &self.text[block.span.clone()];
        if block.kind == BlockKind::Quote && self.expects_summary {
            // Markdown lets a quote run on into lines that have no `>`; authors mean those as details.
            let lines = source.split_inclusive('\n').enumerate();
            let quoted =
                lines.take_while(|(nth, it)| *nth == 0 || it.trim_start().starts_with('>'));
            let len: usize = quoted.map(|(_, line)| line.len()).sum();
            let lines = source[..len].lines().map(|line| line.trim_start_matches(['>', ' ']));
            if let Some(paragraph) = on_one_line(lines) {
                let summary = self.file.summary.get_or_insert_default();
                summary.extend((!summary.is_empty()).then_some(' '));
                summary.push_str(&paragraph);
            }
            (self.details_from, self.expects_summary) =
                (Some(block.span.start + len), len == source.len());
            return;
        }
        self.expects_summary = false;
        if block.kind == BlockKind::Paragraph && self.file.base_url.is_none() {
            self.file.base_url = source.lines().find_map(base_url).map(str::to_owned);
        }
        let leads = |link: &FoundLink| link.syntax != Syntax::Bare && !link.follows_text;
        if block.kind == BlockKind::Item && found.first().is_some_and(leads) {
            self.add_departure(LinkOutsideSection, line);
        }
    }

    fn check_in_section(&mut self, block: &Block, found: &[FoundLink], line: usize) {
        let Some(open) = self.section.as_mut().filter(|open| open.is_h2) else { return };
        let was_empty = std::mem::take(&mut open.is_empty);
        open.has_link_item |= block.kind == BlockKind::Item && !found.is_empty();
        let departure = match (block.kind, found.first()) {
            (BlockKind::Heading(_), _) => {
                // A subheading may have an introduction of its own.
                open.is_empty = was_empty || open.has_link_item;
                Some(Subheading)
            }
            (BlockKind::Item, None) => Some(ItemWithoutLink),
            (BlockKind::Item, Some(link)) if link.syntax == Syntax::Bare => Some(BareUrl),
            (BlockKind::Item, Some(link)) if link.follows_text => Some(TextBeforeLink),
            (_, Some(link)) if link.syntax == Syntax::Malformed => None,
            (BlockKind::Item, Some(link)) => notes(self.text, link.span.end..block.span.end)
                .filter(|notes| !notes.has_colon)
                .map(|_| NotesWithoutColon),
            (BlockKind::Paragraph, Some(link)) if !link.follows_text => Some(LinkOutsideList),
            (BlockKind::Paragraph | BlockKind::Quote, _) if was_empty => {
                open.introduction.get_or_insert(line);
                None
            }
            _ => Some(ProseInSection),
        };
        if let Some(kind) = departure {
            self.add_departure(kind, line);
        }
    }

    fn keep_links(&mut self, block: &Block, found: Vec<FoundLink>) {
        let mut found = found.into_iter().enumerate().peekable();
        while let Some((nth, link)) = found.next() {
            let next_start = found.peek().map_or(block.span.end, |(_, next)| next.span.start);
            let line = self.lines.number(link.span.start);
            let is_base_url = self.file.base_url.as_ref() == Some(&link.url);
            if is_base_url && link.syntax == Syntax::Bare && block.kind == BlockKind::Paragraph {
                continue;
            }
            let leads_item = nth == 0 && block.kind == BlockKind::Item;
            let form = match link.syntax {
                Syntax::Bare => LinkForm::Bare,
                Syntax::Markdown if !leads_item => LinkForm::Inline,
                Syntax::Markdown | Syntax::Malformed => LinkForm::Item,
            };
            if link.syntax == Syntax::Malformed {
                self.add_departure(MalformedLink, line);
            } else if link.title.is_empty() && form == LinkForm::Item {
                self.add_departure(EmptyLinkText, line);
            }
            let line_end = || self.lines.around(link.span.end).end;
            let notes_end = if leads_item { block.span.end } else { next_start.min(line_end()) };
            let notes = notes(self.text, link.span.end..notes_end);
            let starts_line = link.syntax == Syntax::Bare && !link.follows_text;
            let notes = notes
                .filter(|notes| {
                    leads_item || notes.has_colon || starts_line && !notes.text.starts_with('|')
                })
                .map(|notes| notes.text.into_owned());
            let columns = self.lines.columns(&link.span);
            let links =
                self.section.as_mut().map_or(&mut self.file.top_links, |it| &mut it.section.links);
            links.push(Link { title: link.title, url: link.url, notes, line, columns, form });
        }
    }

    /// Closes the details or the open section at `offset`.
    fn end_section(&mut self, offset: usize) {
        if let Some(from) = self.details_from.take() {
            let details = self.text.get(from..offset).unwrap_or_default().trim();
            self.file.details = (!details.is_empty()).then(|| details.to_owned());
        }
        let Some(open) = self.section.take() else { return };
        if open.is_h2 && open.is_empty && open.section.links.is_empty() {
            self.add_departure(EmptySection, open.section.line);
        }
        if let Some(line) = open.introduction.filter(|_| !open.has_link_item) {
            self.add_departure(ProseInSection, line);
        }
        if open.is_h2 || !open.section.links.is_empty() {
            self.file.sections.push(open.section);
        }
    }

    fn finish(mut self, end: usize) -> LlmsTxt {
        self.end_section(end);
        if self.file.title.is_none() {
            self.add_departure(NoTitle, self.above_title.unwrap_or(1));
        }
        if !self.file.sections.is_empty() {
            // Beside proper sections, a few links in the details are just Markdown.
            self.file.departures.retain(|departure| departure.kind != LinkOutsideSection);
        }
        self.file.departures.sort_by_key(|departure| departure.line);
        self.file
    }
}

/// The level and name of a paragraph that starts like `#Title` or `##Section`.
fn unspaced_heading(paragraph: &str) -> Option<(u8, &str)> {
    let line = paragraph.lines().next()?;
    let rest = line.strip_prefix('#')?;
    let (level, name) = rest.strip_prefix('#').map_or((1, rest), |name| (2, name));
    let name = name.trim();
    name.starts_with(char::is_alphanumeric).then_some((level, name))
}

fn base_url(line: &str) -> Option<&str> {
    let (name, value) = line.split_once(':')?;
    let value = value.trim();
    let is_url =
        value.len() <= MAX_BASE_URL_BYTES && value.starts_with("http") && !value.contains(' ');
    (is_url && name.trim().eq_ignore_ascii_case("base url")).then_some(value)
}

struct Notes<'t> {
    text: Cow<'t, str>,
    has_colon: bool,
}

fn notes(text: &str, after_link: Range<usize>) -> Option<Notes<'_>> {
    // The link may be in bold, or in brackets.
    let rest = text.get(after_link)?.trim_start_matches(['*', '_', ')']).trim_start();
    let text = on_one_line(rest.trim_start_matches([':', '：', '-', '–', '—']).lines())?;
    Some(Notes { text, has_colon: rest.starts_with([':', '：']) }).filter(|notes| notes.text != ".")
}

fn on_one_line<'t>(lines: impl Iterator<Item = &'t str>) -> Option<Cow<'t, str>> {
    let lines = lines.map(str::trim).filter(|line| !line.is_empty());
    lines.map(Cow::Borrowed).reduce(|joined, line| joined + " " + line)
}
