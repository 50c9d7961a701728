//! Finds the part of a Markdown text that a name stands for: a heading, an id of the page's HTML,
//! or a function that the page documents.

use std::collections::HashMap;
use std::ops::Range;

use crate::outline::{Heading, headings, line_start};

/// The ids and terms of a page's HTML, each with the bytes of Markdown that its element became.
#[derive(Clone, Debug, Default)]
pub struct Anchors(Vec<Anchor>);

#[derive(Clone, Debug)]
pub struct Anchor {
    pub name: Box<str>,
    /// Whether the name is the text of a `dt`, and not an id.
    pub is_term: bool,
    pub range: Range<usize>,
}

impl FromIterator<Anchor> for Anchors {
    fn from_iter<I: IntoIterator<Item = Anchor>>(anchors: I) -> Self {
        Self(anchors.into_iter().collect())
    }
}

impl Anchors {
    pub fn iter(&self) -> impl Iterator<Item = &Anchor> {
        self.0.iter()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn add(&mut self, id: &str, range: Range<usize>) {
        self.0.push(Anchor { name: id.into(), is_term: false, range });
    }

    pub(crate) fn add_term(&mut self, text: &str, range: Range<usize>) {
        self.0.push(Anchor { name: text.into(), is_term: true, range });
    }

    pub(crate) fn set(&mut self, anchors: Range<usize>, range: Range<usize>) {
        self.0[anchors].iter_mut().for_each(|anchor| anchor.range = range.clone());
    }

    pub(crate) fn extend_to(&mut self, anchors: Range<usize>, end: usize) {
        self.0[anchors].iter_mut().for_each(|anchor| anchor.range.end = end);
    }

    /// The anchors of `ours` that stand for headings and terms, moved to the same ones in `theirs`,
    /// which is a site's own Markdown of the same page.
    pub fn moved(&self, ours: &str, theirs: &str) -> Self {
        if self.0.is_empty() {
            return Self::default();
        }
        let (from, to) = (landmarks(ours), HashMap::<_, _>::from_iter(landmarks(theirs)));
        let next_from = |at: usize| from.get(from.partition_point(|(_, start)| *start < at));
        let moved = self.0.iter().filter_map(|anchor @ Anchor { range, .. }| {
            let (name, start) = next_from(range.start)?;
            let is_just_before = ours.get(range.start..*start)?.trim_start().is_empty();
            let start = *to.get(name).filter(|_| is_just_before)?;
            // An empty range runs to the next heading, which suits a heading and the page's last term.
            let after = next_from(range.end).filter(|_| name.is_term);
            let end = after.and_then(|(name, _)| to.get(name)).filter(|&&end| end > start);
            let end = end.map_or(start, |&end| theirs[..end].trim_end().len().max(start));
            Some(Anchor { range: start..end, ..anchor.clone() })
        });
        moved.collect()
    }
}

/// A heading or a term, by which two Markdown texts of one page are aligned.
#[derive(Eq, Hash, PartialEq)]
struct Landmark {
    is_term: bool,
    words: String,
    /// How many earlier ones have the same words.
    repeats: usize,
}

/// Each landmark with its offset, in order.
fn landmarks(markdown: &str) -> Vec<(Landmark, usize)> {
    let titles =
        headings(markdown).into_iter().map(|it| (it.section.start, false, words(&it.title)));
    let terms = markdown.match_indices("\n\n`").filter_map(|(at, _)| {
        Some((at + 2, true, words(term_title(markdown[at + 2..].lines().next()?)?)))
    });
    let mut found = Vec::from_iter(titles.chain(terms));
    found.sort_by_key(|(start, ..)| *start);
    let mut seen = HashMap::<(bool, String), usize>::new();
    Vec::from_iter(found.into_iter().map(|(start, is_term, words)| {
        let repeats = *seen.entry((is_term, words.clone())).and_modify(|it| *it += 1).or_default();
        (Landmark { is_term, words, repeats }, start)
    }))
}

/// The first code span of a line that is the term of a definition, such as a signature, or an option
/// with its type. Such a line starts with code, and is no sentence.
pub(crate) fn term_title(line: &str) -> Option<&str> {
    const MAX_BYTES_BESIDE_CODE: usize = 16;
    let line = line.trim_end();
    let mut spans = line.strip_prefix('`')?.split('`');
    let title = spans.next().filter(|it| !it.is_empty())?;
    let beside_code: usize = spans.step_by(2).map(str::len).sum();
    (beside_code <= MAX_BYTES_BESIDE_CODE && !line.ends_with(['.', ':', '。'])).then_some(title)
}

/// An exact title or id comes first, then a title in any case or a term, then the name of a function,
/// and last a heading that has those words.
pub fn find_section<'m>(markdown: &'m str, anchors: &Anchors, name: &str) -> Option<&'m str> {
    let headings = headings(markdown);
    let titles = Vec::from_iter(headings.iter().map(|heading| words(&heading.title)));
    let finder = SectionFinder { markdown, anchors, headings, titles };
    let is_fragment = name.trim().starts_with('#');
    let name = name.trim().trim_start_matches(['#', ' ']);
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    let by_id = || finder.by_id(|id| id == name || id == decoded);
    let range = (is_fragment.then(by_id).flatten())
        .or_else(|| finder.by_heading(|title| title == name))
        .or_else(by_id)
        .or_else(|| finder.by_heading(|title| title.eq_ignore_ascii_case(name)))
        .or_else(|| finder.by_anchor(|it| it.is_term && *it.name == *name))
        .or_else(|| finder.by_title(&decoded))
        .or_else(|| finder.by_declaration(name.trim_end_matches("()")))
        .or_else(|| finder.by_anchor(|it| it.name.eq_ignore_ascii_case(name)))
        .or_else(|| finder.by_words(name));
    markdown.get(range?)
}

struct SectionFinder<'a> {
    markdown: &'a str,
    anchors: &'a Anchors,
    headings: Vec<Heading>,
    /// The [`words`] of each heading.
    titles: Vec<String>,
}

impl SectionFinder<'_> {
    fn section(&self, nth: Option<usize>) -> Option<Range<usize>> {
        Some(self.headings[nth?].section.clone())
    }

    fn by_heading(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        self.section(self.headings.iter().position(|it| is_wanted(&it.title)))
    }

    fn by_id(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        self.by_anchor(|it| !it.is_term && is_wanted(&it.name))
    }

    /// The whole lines of an element. One that opens with a heading has that heading's section, and
    /// an empty one marks the text up to the next heading.
    fn by_anchor(&self, is_wanted: impl Fn(&Anchor) -> bool) -> Option<Range<usize>> {
        let Anchor { range, .. } = self.anchors.0.iter().find(|it| is_wanted(it))?;
        let text = self.markdown.as_bytes();
        let gap = text.get(range.start..)?.iter().position(|byte| !b"\n> ".contains(byte))?;
        let start = line_start(self.markdown, range.start + gap);
        let line_end = |at: usize| memchr::memchr(b'\n', text.get(at..)?).map(|more| at + more + 1);
        let own_end = line_end(range.end.max(start)).unwrap_or(text.len());
        let end = match self.next_heading(start) {
            Some(heading) if heading.section.start == start => heading.section.end.max(own_end),
            next if range.is_empty() => next.map_or(text.len(), |it| it.section.start),
            _ => own_end,
        };
        Some(start..end)
    }

    fn next_heading(&self, from: usize) -> Option<&Heading> {
        self.headings.get(self.headings.partition_point(|it| it.section.start < from))
    }

    /// Finds a title in any case, as `errors-1` for the second `Errors`, or after its parent's title.
    fn by_title(&self, name: &str) -> Option<Range<usize>> {
        let (titles, wanted) = (&self.titles, words(name));
        let nth_titled = |title: &str, repeats: usize| {
            let is_named = !title.trim().is_empty();
            (0..titles.len()).filter(|&nth| is_named && titles[nth] == title).nth(repeats)
        };
        let by_number = || {
            let (title, repeats) = name.rsplit_once('-')?;
            nth_titled(&words(title), repeats.parse().ok()?)
        };
        let by_parent = || {
            let mut parents = (0..titles.len())
                .filter_map(|nth| Some((nth, wanted.strip_prefix(titles[nth].trim_end())?)));
            parents.find_map(|(parent, rest)| {
                let mut below = (parent + 1..titles.len())
                    .take_while(|&nth| self.headings[nth].level > self.headings[parent].level);
                below.find(|&nth| titles[nth] == rest)
            })
        };
        self.section(nth_titled(&wanted, 0).or_else(by_number).or_else(by_parent))
    }

    /// Finds a function: `len` matches the id `method.len`, the heading `pub fn len(&self)`, and
    /// the term `Pot.len()`.
    fn by_declaration(&self, name: &str) -> Option<Range<usize>> {
        let name = Some(name.rsplit("::").next()?).filter(|name| !name.is_empty())?;
        let ends_in_name = |text: &str, separators: &[char]| {
            text.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with(separators))
        };
        let declares = |signature: &str| {
            let before_arguments = signature.split_once(['(', '<']).map(|(before, _)| before);
            before_arguments.is_some_and(|it| ends_in_name(it.trim_end(), &[' ', '.', ':', '*']))
        };
        (self.by_id(|id| ends_in_name(id, &['.', ':'])))
            .or_else(|| self.by_heading(declares))
            .or_else(|| self.by_term(declares))
    }

    /// Markdown that came without ids has a term as a paragraph of code. Its definition runs to the
    /// next term or heading.
    fn by_term(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let mut terms = self.markdown.match_indices("\n\n`").filter_map(|(at, _)| {
            Some((at + 2, term_title(self.markdown[at + 2..].lines().next()?)?))
        });
        let (start, _) = terms.find(|(_, code)| is_wanted(code))?;
        let ends =
            [terms.next().map(|it| it.0), self.next_heading(start).map(|it| it.section.start)];
        Some(start..ends.into_iter().flatten().min().unwrap_or(self.markdown.len()))
    }

    /// The first heading that has these words, or else any part of a word.
    fn by_words(&self, name: &str) -> Option<Range<usize>> {
        let wanted = Some(words(name)).filter(|wanted| !wanted.trim().is_empty())?;
        let containing = |part: &str| self.titles.iter().position(|title| title.contains(part));
        self.section(containing(&wanted).or_else(|| containing(wanted.trim())))
    }
}

/// The words of a text in lower case, each between spaces.
fn words(text: &str) -> String {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase())
}
