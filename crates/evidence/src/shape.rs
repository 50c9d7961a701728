//! Decides whether a text is a robots.txt, an llms.txt, or only resembles one.

use std::collections::HashSet;

use gatepost_llms::{LinkForm, LlmsTxt};
use gatepost_robots::{Key, Robots};

use crate::content::words;
use crate::{Content, Reason};

const CODE_STARTS: [&str; 6] =
    ["<?php", "RewriteRule ", "RewriteEngine ", "SetEnvIf", "<IfModule", "#!/"];
const SKIP_LINKS: [&str; 2] = ["[Skip to content]", "[Skip to main content]"];

/// Counts of a text's lines by kind, when it is read as robots.txt.
#[derive(Default)]
pub(crate) struct RobotsShape {
    /// Lines with a key that robots.txt knows.
    directives: usize,
    /// The directives that are `User-agent`, `Allow` or `Disallow`.
    access_rules: usize,
    link_items: usize,
    other_lines: usize,
}

impl RobotsShape {
    pub(crate) fn of(text: &str) -> Self {
        let mut shape = Self::default();
        let options = gatepost_robots::Options::new().max_bytes(usize::MAX);
        let robots = Robots::parse_with(text, options);
        for line in robots.lines().filter(|line| !line.content.is_empty()) {
            let content = &line.text[line.content];
            // A key with no colon and no single value is still an attempt at one.
            let first_word = content.split(u8::is_ascii_whitespace).next().unwrap_or_default();
            let attempted = [Key::UserAgent, Key::Disallow].into_iter().find(|key| {
                key.name().is_some_and(|name| first_word.eq_ignore_ascii_case(name.as_bytes()))
            });
            let is_link_item = matches!(content, [b'-' | b'*', b' ', b'[', ..]);
            match line.field.map(|field| field.key).or(attempted) {
                Some(Key::UserAgent | Key::Allow | Key::Disallow) => {
                    shape.access_rules += 1;
                    shape.directives += 1;
                }
                // `Host:` and `License:` start lines of many other texts.
                None | Some(Key::Unknown | Key::Host) if !is_link_item => shape.other_lines += 1,
                None => shape.link_items += 1,
                Some(_) => shape.directives += 1,
            }
        }
        shape
    }

    /// A shortcut for most files: one with a rule near its top and no link item passes `has_directives`.
    pub(crate) fn starts_with_rules(text: &str) -> bool {
        let top = text[..text.floor_char_boundary(256)].rsplit_once('\n').unwrap_or_default().0;
        Self::of(top).access_rules > 0 && !text.contains(" [")
    }

    /// This is the test for /robots.txt, where a crawler obeys whatever lines it can read.
    pub(crate) fn has_directives(&self) -> bool {
        self.directives > self.link_items
            && (self.access_rules > 0 || self.directives * 4 >= self.other_lines)
    }

    /// This is the test for /llms.txt, where a real file may have a few directives among its own lines.
    pub(crate) fn is_mainly_directives(&self) -> bool {
        self.directives > 0 && self.link_items == 0 && self.directives >= self.other_lines
    }

    pub(crate) fn is_comments_only(&self) -> bool {
        self.directives + self.link_items + self.other_lines == 0
    }
}

/// Returns the reason why a text is not an llms.txt, or `None` if it is one.
pub(crate) fn why_not_llms_txt(content: &Content<'_>, lines: &RobotsShape) -> Option<Reason> {
    let (text, file) = (content.text.trim(), content.as_llms_txt());
    if lines.link_items == 0 && is_llms_txt_in_comments(content) {
        return None;
    }
    if lines.is_comments_only() {
        return (!is_bare_outline(text, file)).then_some(Reason::CommentsOnly);
    }
    if is_converted_page(content, file) && !is_documentation_dump(content) {
        return Some(Reason::Converted);
    }
    let is_code = || text.lines().any(|line| CODE_STARTS.iter().any(|it| line.starts_with(it)));
    let has_structure = file.summary.is_some() || !file.sections.is_empty();
    let links = file.links().filter(|link| link.url.contains(['/', '.'])).count();
    // Error messages are shorter, and a page stripped of its tags has few, endless lines.
    let is_prose = lines.other_lines >= 8 && (600..500 * lines.other_lines).contains(&text.len());
    let is_plausible = match file.title {
        Some(_) => has_structure || links > 0 || !is_code(),
        None if has_structure && links > 0 => true,
        None => lines.link_items > 0 || links > 2 || (is_prose && !is_code()),
    };
    (!is_plausible).then_some(Reason::OtherText)
}

/// Whether a text in the style of robots.txt calls itself llms.txt, and has prose in its `#`
/// comments. A robots.txt that only points to an llms.txt gives its path or URL, and calls itself robots.txt.
pub(crate) fn is_llms_txt_in_comments(content: &Content<'_>) -> bool {
    const NAMED_WITHIN: usize = 3;
    /// This is about twenty words.
    const MIN_PROSE_BYTES: usize = 100;
    let comments = || {
        let comments = content.text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
        comments.filter(|comment| comment.contains(char::is_alphabetic))
    };
    let calls_itself = |name: &str| {
        comments().take(NAMED_WITHIN).map(str::to_lowercase).position(|comment| {
            comment.find(name).is_some_and(|at| !comment[..at].contains("see "))
                && !comment.contains(&format!("/{name}"))
        })
    };
    let is_named = calls_itself("llms.txt")
        .is_some_and(|line| calls_itself("robots.txt").is_none_or(|other| line <= other));
    let prose = comments().flat_map(str::split_whitespace).filter(|word| !word.contains("://"));
    is_named && prose.flat_map(words).map(str::len).sum::<usize>() >= MIN_PROSE_BYTES
}

/// Whether a text holds many pages, as an llms-full.txt does. A server that converts pages gives one at a time.
fn is_documentation_dump(content: &Content<'_>) -> bool {
    const MIN_BYTES: usize = 10_000;
    const MIN_PAGES: usize = 4;
    /// This is far more text than any one page that a server would give for a missing file.
    const CERTAIN_BYTES: usize = 200_000;
    if content.text.len() < MIN_BYTES || content.headers.get("x-markdown-tokens").is_some() {
        return false;
    }
    let (mut in_code, mut titles, mut sources) = (false, HashSet::new(), 0);
    for line in content.text.lines() {
        in_code ^= line.trim_start().starts_with("```");
        titles.extend((!in_code && line.starts_with("# ")).then_some(line));
        let starts = ["Source: http", "URL: http", "url: ", "title: "];
        sources += usize::from(!in_code && starts.iter().any(|start| line.starts_with(start)));
    }
    // A home page may have several H1s, but it also has its menus.
    let is_one_page =
        SKIP_LINKS.iter().map(|link| content.text.matches(link).count()).sum::<usize>() == 1;
    !is_one_page && (titles.len().max(sources) >= MIN_PAGES || content.text.len() >= CERTAIN_BYTES)
}

/// `# Acme` alone is a valid llms.txt, and `# no restrictions` is a robots.txt comment.
fn is_bare_outline(text: &str, file: &LlmsTxt) -> bool {
    let Some(title) = &file.title else { return false };
    let is_remark =
        title.ends_with(['.', '!']) || title.starts_with(char::is_lowercase) && title.contains(' ');
    let has_one_h1 = text.starts_with("# ")
        && text.lines().skip(1).all(|line| line.trim().is_empty() || line.starts_with("## "));
    !is_remark && has_one_h1 && !text.to_lowercase().contains("robots")
}

/// An index is made of links; a page has front matter, pictures, navigation or template tags, and
/// few list items that link.
fn is_converted_page(content: &Content<'_>, file: &LlmsTxt) -> bool {
    let text = content.text.trim();
    let top = &text[..text.floor_char_boundary(1024)];
    let front_matter = text.strip_prefix("---\n").and_then(|it| Some(it.split_once("\n---")?.0));
    if top.contains("Fetch the complete documentation index at") && !top.starts_with("# ")
        || SKIP_LINKS.iter().any(|link| text.contains(link))
        || front_matter.is_some()
            && (file.title.is_none() && file.links().next().is_none()
                || content.headers.get("x-markdown-tokens").is_some())
    {
        return true;
    }
    let items = file.links().filter(|link| link.form != LinkForm::Inline).count();
    let names_itself =
        top.split(|c: char| !c.is_alphabetic()).any(|word| word.eq_ignore_ascii_case("llms"));
    let lines = text.lines().filter(|line| !line.trim().is_empty()).count();
    if items * 8 > lines || file.summary.is_some() && front_matter.is_none() || names_itself {
        return false;
    }
    let pictures = text.matches("![").count() + text.matches("<img ").count();
    let has_description = front_matter.is_some_and(|fields| fields.contains("description:"));
    text.contains("\n{% ")
        || file.summary.is_none() && (has_description && items < 3 || pictures >= 5)
}
