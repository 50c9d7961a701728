//! Recovers the text of a code block from a syntax highlighter's markup.

use crate::tree::{Element, Node, is_any};

/// This is enough for the numbers of some 20,000 lines.
pub(super) const MAX_GUTTER_BYTES: usize = 100_000;
const GUTTER_CLASSES: &[&str] = &[
    "blob-num",
    "gutter",
    "hljs-ln-numbers",
    "line-number",
    "line-numbers-rows",
    "line-numbers-wrapper",
    "linenodiv",
    "lineno",
    "linenos",
    "linenumber",
    "ln",
    "lnt",
    "rouge-gutter",
];
/// Words in the class of what is shown over the code when the pointer rests on it.
const POP_UP_WORDS: &[&str] = &["popover", "popup", "tooltip", "ttc"];
const ADDED_WORDS: &[&str] = &["add", "added", "addition", "ins", "inserted"];
const REMOVED_WORDS: &[&str] = &["del", "deleted", "deletion", "remove", "removed"];

pub(super) struct Code {
    pub text: String,
    /// Whether its lines were given a `-` or a `+` that the page only shows by colour.
    pub is_diff: bool,
}

pub(super) fn text(block: &Element<'_>) -> Code {
    let mut reader = LineReader::default();
    reader.children(block);
    let LineReader { mut text, changes } = reader;
    let has_own_mark = |&(at, mark): &(usize, char)| text[at..].starts_with(mark);
    let is_diff = !changes.iter().all(has_own_mark);
    if is_diff {
        text = with_marks(&text, &changes);
    }
    Code { text: text.trim_end().trim_start_matches('\n').to_owned(), is_diff }
}

fn with_marks(text: &str, changes: &[(usize, char)]) -> String {
    let (mut marked, mut start) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let change = changes.binary_search_by_key(&start, |&(at, _)| at).ok();
        marked.extend(change.map(|nth| changes[nth].1).or((line != "\n").then_some(' ')));
        marked.push_str(line);
        start += line.len();
    }
    marked
}

#[derive(Default)]
struct LineReader {
    text: String,
    /// Where each added or removed line starts, with its mark.
    changes: Vec<(usize, char)>,
}

impl LineReader {
    fn children(&mut self, parent: &Element<'_>) {
        let is_numbered = has_numbered_lines(parent);
        let is_row = |it: &Element<'_>| is_line(it) || it.is_block() && it.name != "td";
        let is_empty_line = |it: &Element<'_>| is_line(it) && it.children.is_empty();
        let mut previous = None;
        for child in &parent.children {
            match child {
                Node::Text(text) => self.push(text, previous),
                Node::Element(child) if !child.is_visible() || is_decoration(child) => continue,
                Node::Element(child) if child.name == "br" => self.text.push('\n'),
                Node::Element(child) if is_row(child) => {
                    // An empty line added no text, so `end_line` would not end it.
                    if previous.is_some_and(is_empty_line) {
                        self.text.push('\n');
                    }
                    self.line(child, is_numbered);
                }
                Node::Element(child) => {
                    let start = self.text.len();
                    self.children(child);
                    self.note_change(child, start);
                }
            }
            previous = child.as_element();
        }
    }

    fn push(&mut self, text: &str, previous: Option<&Element<'_>>) {
        let follows_block = previous.is_some_and(Element::is_block);
        let text = text.strip_prefix('\n').filter(|_| follows_block).unwrap_or(text);
        if text.is_ascii() {
            self.text.push_str(text);
        } else {
            self.text.extend(text.chars().map(|c| if c == '\u{A0}' { ' ' } else { c }));
        }
    }

    fn line(&mut self, line: &Element<'_>, is_numbered: bool) {
        self.end_line();
        let start = self.text.len();
        match line.children.iter().position(Node::has_text).filter(|_| is_numbered) {
            Some(number) => {
                for part in &line.children[number + 1..] {
                    match part {
                        Node::Text(text) => self.push(text, None),
                        Node::Element(part) => self.children(part),
                    }
                }
                self.text.extend((self.text.len() == start && line.is_block()).then_some('\n'));
            }
            None => self.children(line),
        }
        self.note_change(line, start);
        if line.is_block() {
            self.end_line();
        }
    }

    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Marks the lines that `element` added to the text from `start` on, if it shows them as changed.
    fn note_change(&mut self, element: &Element<'_>, start: usize) {
        let is_at_line_start = start == 0 || self.text[..start].ends_with('\n');
        let is_noted = self.changes.last().is_some_and(|&(at, _)| at >= start);
        let added = &self.text[start..];
        if is_at_line_start
            && !is_noted
            && let Some(mark) = change_mark(element, added)
        {
            let later = added.trim_end().match_indices('\n').map(|(at, _)| start + at + 1);
            self.changes.extend([start].into_iter().chain(later).map(|at| (at, mark)));
        }
    }
}

fn change_mark(line: &Element<'_>, text: &str) -> Option<char> {
    let is_whole_line = || {
        let next = line.source.and_then(|it| it.next_sibling());
        line.is_block()
            || is_line(line)
            || text.ends_with('\n')
            || next.is_none_or(|it| it.value().as_text().is_some_and(|it| it.starts_with('\n')))
    };
    let stated = line.attribute("data-diff").into_iter().chain([line.name]);
    let mut words = stated.chain(line.classes().flat_map(crate::tree::words));
    let mark = words.find_map(|word| match word {
        "+" => Some('+'),
        "-" => Some('-'),
        _ if is_any(word, ADDED_WORDS) => Some('+'),
        _ => is_any(word, REMOVED_WORDS).then_some('-'),
    });
    mark.filter(|_| is_whole_line())
}

/// Whether it is a highlighter's line, whose break may only be made by a style sheet.
pub(super) fn is_line(element: &Element<'_>) -> bool {
    // Prism's `token line` is the rest of a line of a diff, after its sign.
    element.has_class(&["line", "code-line", "token-line"]) && !element.has_class(&["token"])
        || element.has_attribute("data-line")
}

fn is_decoration(element: &Element<'_>) -> bool {
    element.stats.text > 0
        && (element.name == "button"
            || element.has_role(&["tooltip"])
            || element.classes().any(|it| it.len() > 2)
                && (element.has_class(&["headerlink"]) || is_pop_up(element))
            || is_gutter(element))
}

/// A class such as `has-tooltip` marks the code that a pop-up belongs to, and is passed over.
fn is_pop_up(element: &Element<'_>) -> bool {
    element.has_class_word(POP_UP_WORDS) && !element.has_class_word(&["target", "trigger"])
}

/// Whether it holds line numbers, and is marked as such.
pub(super) fn is_gutter(element: &Element<'_>) -> bool {
    let is_unselectable = |style: &str| style.replace(' ', "").contains("user-select:none");
    element.stats.text > 0
        && (element.has_class(GUTTER_CLASSES)
            || element.classes().any(|it| it.ends_with("line-no") || it == "select-none")
            || element.attribute("style").is_some_and(is_unselectable))
        && element.stats.text <= MAX_GUTTER_BYTES
        && element.raw_text().chars().all(|c| c.is_ascii_digit() || c.is_whitespace())
}

/// Whether each of its lines opens with an element that holds only the next number: a gutter,
/// whatever its class.
fn has_numbered_lines(parent: &Element<'_>) -> bool {
    let number = |line: &Element<'_>| {
        let first = line.children.iter().find(|it| it.has_text())?.as_element()?;
        // Among a highlighter's tokens, a number is part of the code. A gutter has a column of its own.
        let is_column = |it: &Element<'_>| it.is_block() || it.has_class_word(&["cell", "content"]);
        let is_apart = line.elements().skip(1).any(is_column) && !line.has_own_text();
        (first.stats.text < 7 && is_apart).then(|| first.text().parse::<usize>().ok())?
    };
    let mut lines = parent.elements().filter(|it| it.is_block() || is_line(it));
    let Some(first) = lines.next().and_then(number) else { return false };
    let mut rest = lines.zip(first + 1..).peekable();
    rest.peek().is_some()
        && rest.all(|(line, expected)| {
            number(line) == Some(expected) || line.text() == expected.to_string()
        })
}
