//! Finds TeX that stands between delimiters in ordinary text, where MathJax or KaTeX would.

use super::formula;
use crate::tree::{Element, Node};

/// Each pair, and whether it sets its formula on a line of its own.
const DELIMITERS: [(&str, &str, bool); 4] =
    [("\\(", "\\)", false), ("\\[", "\\]", true), ("$$", "$$", true), ("$", "$", false)];
/// The search for a closing delimiter ends here, so that many opening ones cost little.
const MAX_FORMULA_BYTES: usize = 2000;
const MAX_FALSE_STARTS: usize = 100;

/// The TeX of a text that is one formula with its delimiters, and whether it is displayed.
pub(super) fn strip(text: &str) -> Option<(&str, bool)> {
    DELIMITERS.iter().find_map(|&(open, close, is_display)| {
        Some((text.trim().strip_prefix(open)?.strip_suffix(close)?, is_display))
    })
}

/// `has_typesetter` says whether the page loads MathJax or KaTeX.
pub(crate) fn find_delimited(parent: &mut Element<'_>, has_typesetter: bool) {
    if parent.construct.is_some() && parent.stats.blocks <= 1 && parent.name != "blockquote"
        || matches!(parent.name, "code" | "kbd" | "samp" | "tt" | "textarea")
    {
        return;
    }
    parent.elements_mut().for_each(|child| find_delimited(child, has_typesetter));
    let has_formula = |it: &Node<'_>| matches!(it, Node::Text(text) if next_formula(text, has_typesetter).is_some());
    if !parent.children.iter().any(has_formula) {
        return;
    }
    for child in std::mem::take(&mut parent.children) {
        let Node::Text(text) = &child else {
            parent.children.push(child);
            continue;
        };
        let mut rest = &**text;
        while let Some(found) = next_formula(rest, has_typesetter) {
            parent.children.push(Node::text(found.before.to_owned()));
            parent.children.push(formula(found.tex, found.is_display));
            rest = found.after;
        }
        parent.children.push(Node::text(rest.to_owned()));
    }
}

struct Found<'t> {
    before: &'t str,
    tex: &'t str,
    is_display: bool,
    after: &'t str,
}

fn next_formula(text: &str, has_typesetter: bool) -> Option<Found<'_>> {
    let starts = memchr::memchr2_iter(b'\\', b'$', text.as_bytes());
    let mut openings = starts
        .filter_map(|at| Some((at, DELIMITERS.iter().find(|it| text[at..].starts_with(it.0))?)))
        .take(MAX_FALSE_STARTS);
    openings.find_map(|(at, &(open, close, is_display))| {
        let rest = &text[at + open.len()..];
        let (tex, _) = rest[..rest.floor_char_boundary(MAX_FORMULA_BYTES)].split_once(close)?;
        let after = &rest[tex.len() + close.len()..];
        // Prices and shell variables have dollar signs too, and regular expressions backslashes.
        let is_tight = tex.trim() == tex && !after.starts_with(|c: char| c.is_alphanumeric());
        let is_no_price = tex.starts_with(|c: char| !c.is_ascii_digit());
        let is_formula = match open {
            "$" => is_tight && (has_command(tex) || has_typesetter && is_no_price),
            _ => has_typesetter && !tex.trim().is_empty() || has_command(tex) || has_script(tex),
        };
        is_formula.then(|| Found { before: &text[..at], tex, is_display, after })
    })
}

/// Whether it has a command such as `\frac`.
fn has_command(tex: &str) -> bool {
    tex.split('\\').skip(1).any(|name| name.bytes().take_while(u8::is_ascii_lowercase).count() > 1)
}

/// Whether it has a superscript or a subscript, as `x^2` and `a_{i}` do.
fn has_script(tex: &str) -> bool {
    let is_operand = |byte: u8| byte.is_ascii_alphanumeric() || b"{}".contains(&byte);
    // In `user_id`, a whole word follows the underscore.
    let is_name = |rest: &[u8]| {
        rest[0] == b'_' && rest.iter().skip(1).take_while(|it| it.is_ascii_alphabetic()).count() > 1
    };
    let bytes = tex.as_bytes();
    (1..bytes.len().saturating_sub(1)).any(|at| {
        b"^_".contains(&bytes[at])
            && is_operand(bytes[at - 1])
            && is_operand(bytes[at + 1])
            && !is_name(&bytes[at..])
    })
}
