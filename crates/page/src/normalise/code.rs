//! Code blocks and signatures. A block becomes a `pre` that holds plain text and knows its language,
//! without the buttons, badges and gutters that its frame has.

use super::code_lines::{self, MAX_GUTTER_BYTES, is_gutter};
use crate::tree::{Construct, Element, Prune, tag};

const LANGUAGE_PREFIXES: [&str; 7] =
    ["language-", "lang-", "highlight-source-", "highlight-text-", "highlight-", "brush:", "src-"];
/// These languages are named by a class alone, by rustdoc and by the tools that draw diagrams.
const LANGUAGE_CLASSES: &[&str] = &["mermaid", "plantuml", "rust"];
const NO_LANGUAGE: &[&str] =
    &["default", "fallback", "line", "none", "plain", "plaintext", "undefined"];
/// The blocks that editors and highlighters draw without a `pre`.
const BLOCK_CLASSES: &[&str] =
    &["CodeMirror-code", "cm-content", "js-file-line-container", "mermaid", "syntaxhighlighter"];
/// A frame (the wrapper of one code block) has at most this much text beside the code.
const MAX_FRAME_BYTES: usize = 120;
/// The longest text of a button or a badge.
const MAX_LABEL_BYTES: usize = 30;

pub(super) fn normalise(element: &mut Element<'_>) {
    if is_code_block(element) {
        let code = code_lines::text(element);
        let wrappers = element.descendants_within(|it| it.stats.text == element.stats.text);
        let language = wrappers.take(6).find_map(language);
        let info = match (language.unwrap_or_default(), code.is_diff) {
            (language, false) | (language @ "diff", true) => language.to_owned(),
            (language, true) => format!("diff {language}").trim_end().to_owned(),
        };
        (element.name, element.construct) = ("pre", Some(Construct::CodeBlock(info)));
        element.set_text(code.text);
    } else if is_signature(element) {
        element.construct = Some(Construct::Signature);
    } else if element.stats.code_blocks > 0 {
        remove_unmarked_gutter(element);
        if is_frame(element) {
            clean_frame(element);
        }
    }
}

fn is_code_block(element: &Element<'_>) -> bool {
    let is_line = |it: &Element<'_>| it.name == "br" || it.is_block() || code_lines::is_line(it);
    match element.name {
        "pre" | "xmp" | "listing" => true,
        // A `code` that is laid out in lines is a block. Inside a `pre`, the `pre` is the block.
        "code" => {
            element.descendants().any(is_line)
                && !is_in_pre(element)
                && code_lines::text(element).text.contains('\n')
        }
        // `fragment` is Doxygen's.
        "div" | "table" if element.stats.code_blocks == 0 => {
            element.has_class(BLOCK_CLASSES)
                || element.has_class(&["fragment"]) && element.elements().any(code_lines::is_line)
        }
        _ => false,
    }
}

fn is_in_pre(element: &Element<'_>) -> bool {
    element.source.iter().flat_map(|it| it.ancestors()).any(|it| tag(it) == "pre")
}

/// The declaration of a function or a type, as rustdoc, Sphinx and Javadoc mark it.
fn is_signature(element: &Element<'_>) -> bool {
    element.is_block()
        && (element.has_class(&["code-header", "member-signature", "type-signature"])
            || element.name == "dt" && element.has_class(&["sig"]))
}

/// Removes a column that only numbers the lines of the code beside it, whatever its class.
fn remove_unmarked_gutter(row: &mut Element<'_>) {
    let columns = Vec::from_iter(row.elements().filter(|it| it.stats.text > 0).take(3));
    let [first, code] = columns[..] else { return };
    let is_code = first.name == "pre" && !is_gutter(first);
    if code.stats.code_blocks == 1
        && first.stats.text <= MAX_GUTTER_BYTES
        && !is_code
        && (is_gutter(first) || numbers_the_lines(first, code))
        && let Some(key) = first.key()
    {
        row.retain_elements(|it| it.key() != Some(key));
        row.measure();
    }
}

fn numbers_the_lines(column: &Element<'_>, code: &Element<'_>) -> bool {
    let numbers: Result<Vec<usize>, _> =
        column.raw_text().split_whitespace().map(str::parse).collect();
    let Ok(numbers) = numbers else { return false };
    (numbers.len() > 1 || column.name == "td" && column.stats.code_blocks == 1)
        && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        && numbers.len().abs_diff(code.raw_text().trim().lines().count()) <= 1
}

/// Whether it only frames one code block, perhaps with a title, buttons and a gutter. A sentence or
/// a table's cell beside the code is no part of a frame.
fn is_frame(element: &Element<'_>) -> bool {
    let may_be_part = |it: &Element<'_>| match it.name {
        _ if it.stats.code_blocks > 0 || is_gutter(it) => true,
        "td" | "th" | "tr" => it.stats.text == 0,
        "p" => it.stats.text < MAX_LABEL_BYTES,
        _ => true,
    };
    let beside = element.elements().filter(|it| it.stats.code_blocks == 0 && !is_gutter(it));
    element.stats.code_blocks == 1
        && element.stats.headings == 0
        && matches!(element.name, "div" | "figure" | "table" | "tr" | "tbody")
        && !element.has_own_text()
        && element.elements().all(may_be_part)
        && beside.map(|it| it.stats.text).sum::<usize>() <= MAX_FRAME_BYTES
}

/// Gives the code the frame's language if it has none, and removes the frame's own controls.
fn clean_frame(frame: &mut Element<'_>) {
    let of_frame = language(frame);
    let mut language = String::new();
    let mut inner = Some(&mut *frame);
    while let Some(element) = inner {
        if let Some(Construct::CodeBlock(info)) = &mut element.construct {
            match (info.as_str(), of_frame) {
                ("", Some(named)) => named.clone_into(info),
                ("diff", Some(named)) if named != "diff" => *info = format!("diff {named}"),
                _ => {}
            }
            info.rsplit(' ').next().unwrap_or_default().clone_into(&mut language);
        }
        inner = element.elements_mut().find(|it| it.stats.code_blocks > 0);
    }
    frame.prune(&mut |it| match it.stats.text {
        _ if it.construct.is_some() || it.stats.code_blocks > 0 => Prune::Keep,
        _ if is_gutter(it) => Prune::Drop,
        1..=MAX_LABEL_BYTES if is_control(it) || is_badge(it, &language) => Prune::Drop,
        _ if it.has_own_text() => Prune::Keep,
        _ => Prune::LookInside,
    });
}

fn is_control(element: &Element<'_>) -> bool {
    element.name == "button" && !element.has_role(&["tab"])
        || element.has_role(&["button", "tooltip"])
        || matches!(&*element.text().to_lowercase(), "copy" | "copy code" | "copied" | "copied!")
}

/// Whether it only names the language, as the fence will.
fn is_badge(element: &Element<'_>, language: &str) -> bool {
    !element.has_role(&["tab"])
        && element.name != "label"
        && (element.text().eq_ignore_ascii_case(language)
            || element.has_class(&["lang", "language", "language-name", "code-lang"]))
}

/// The language that the element names in an attribute or a class.
fn language<'h>(element: &Element<'h>) -> Option<&'h str> {
    let in_class = |class: &'h str| match LANGUAGE_CLASSES.contains(&class) {
        true => Some(class),
        false => LANGUAGE_PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)),
    };
    // Pandoc writes `sourceCode python`, and MDN `brush: js`.
    let from_marker = element.classes().skip_while(|it| !["sourceCode", "brush:"].contains(it));
    let after_marker = from_marker.skip(1).find(|it| *it != "numberSource");
    let is_name = |name: &&str| {
        (1..20).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+#-_".contains(c))
            && !NO_LANGUAGE.contains(name)
    };
    let attributes = ["data-lang", "data-language", "language"];
    let in_attributes = attributes.into_iter().filter_map(|name| element.attribute(name));
    let in_classes = element.classes().filter_map(in_class).chain(after_marker);
    let names = in_attributes.chain(in_classes);
    names.map(|it| it.trim_end_matches(';').trim_end_matches("-basic")).find(is_name)
}
