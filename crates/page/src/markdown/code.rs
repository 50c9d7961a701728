//! Code blocks and signatures, out of whatever a highlighter made of them.

use super::escape::is_invisible;
use crate::tree::{Element, Node};

const LINE_NUMBERS: [&str; 11] = [
    "gutter",
    "hljs-ln-numbers",
    "line-number",
    "line-numbers-rows",
    "linenodiv",
    "lineno",
    "linenos",
    "linenumber",
    "ln",
    "lnt",
    "rouge-gutter",
];
const LANGUAGE_PREFIXES: [&str; 5] =
    ["language-", "lang-", "highlight-source-", "highlight-", "brush:"];

pub(super) fn is_line_numbers(element: &Element<'_>) -> bool {
    let is_unselectable =
        || element.attribute("style").is_some_and(|style| style.contains("user-select:none"));
    (element.has_class(&LINE_NUMBERS) || is_unselectable())
        && element.size.text < 20_000
        && element.text().chars().all(|c| c.is_ascii_digit() || c == ' ')
}

/// The declaration of a function or a type, as rustdoc and Sphinx mark it.
pub(crate) fn is_signature(element: &Element<'_>) -> bool {
    element.has_class(&["code-header"]) || element.name == "dt" && element.has_class(&["sig"])
}

/// A `code` that is laid out in lines is a block, even without a `pre`.
pub(super) fn is_block(element: &Element<'_>) -> bool {
    element.name == "pre"
        || element.name == "code" && text(element).contains('\n') && {
            element
                .descendants()
                .any(|it| it.name == "br" || it.is_block() || it.has_class(&["line"]))
        }
}

/// With its line breaks and indentation.
pub(crate) fn text(element: &Element<'_>) -> String {
    untrimmed(element).trim_end().trim_start_matches('\n').to_owned()
}

pub(super) fn untrimmed(element: &Element<'_>) -> String {
    let mut code = String::new();
    push_code(element, &mut code);
    code
}

fn push_code(element: &Element<'_>, code: &mut String) {
    let end_line = |code: &mut String| {
        code.extend((!code.is_empty() && !code.ends_with('\n')).then_some('\n'))
    };
    let (mut is_after_block, mut is_after_empty_line) = (false, false);
    for child in &element.children {
        match child {
            Node::Text(text) => {
                let text = text.strip_prefix('\n').filter(|_| is_after_block).unwrap_or(text);
                code.extend(
                    text.chars()
                        .filter(|&c| !is_invisible(c))
                        .map(|c| if c == '\u{A0}' { ' ' } else { c }),
                );
            }
            Node::Element(child) if child.name == "br" => code.push('\n'),
            Node::Element(child)
                if child.name == "button"
                    || child.has_class(&["tooltip", "headerlink"])
                    || is_line_numbers(child) => {}
            Node::Element(child) if child.is_block() && child.name != "td" || is_line(child) => {
                if is_after_empty_line {
                    code.push('\n');
                }
                end_line(code);
                push_code(child, code);
                if child.is_block() {
                    end_line(code);
                }
            }
            Node::Element(child) => push_code(child, code),
        }
        is_after_block = matches!(child, Node::Element(child) if child.is_block());
        is_after_empty_line =
            matches!(child, Node::Element(child) if is_line(child) && child.children.is_empty());
    }
}

/// Some highlighters leave the break between lines to a style sheet.
fn is_line(element: &Element<'_>) -> bool {
    element.has_class(&["line", "code-line", "token-line"])
        || element.attribute("data-line").is_some()
}

/// As the element names it in a class or an attribute.
pub(super) fn language<'h>(element: &Element<'h>) -> Option<&'h str> {
    let in_class = |class: &'h str| match class {
        "rust" => Some(class),
        _ => LANGUAGE_PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)),
    };
    let is_name = |name: &&str| {
        (1..20).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+#-_".contains(c))
            && !["default", "none", "plain", "plaintext"].contains(name)
    };
    let in_attributes =
        ["data-lang", "data-language"].into_iter().filter_map(|name| element.attribute(name));
    in_attributes.chain(element.classes().filter_map(in_class)).find(is_name)
}
