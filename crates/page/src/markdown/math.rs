//! Formulas, powers and indices, whose meaning lies in their layout.

use crate::tree::{Element, Node, collapsed};

/// A longer `sup` or `sub` is only small print.
pub(super) const MAX_SCRIPT_BYTES: usize = 40;

/// As TeX, where the page has that.
pub(super) fn formula(math: &Element<'_>) -> String {
    let annotation = math.descendants().find(|it| it.name == "annotation").map(Element::text);
    let tex = annotation.or(math.attribute("alttext").map(collapsed));
    format!("${}$", tex.unwrap_or_else(|| collapsed(&as_tex(math))))
}

fn as_tex(element: &Element<'_>) -> String {
    let parts = element.children.iter().map(|child| match child {
        Node::Text(text) => text.trim().to_owned(),
        Node::Element(child) => as_tex(child),
    });
    match (element.name, &Vec::from_iter(parts.filter(|part| !part.is_empty()))[..]) {
        ("mfrac", [above, below]) => format!("\\frac{{{above}}}{{{below}}}"),
        ("msup", [base, power]) => format!("{base}^{{{power}}}"),
        ("msub", [base, index]) => format!("{base}_{{{index}}}"),
        ("msubsup" | "munderover", [base, index, power]) => {
            format!("{base}_{{{index}}}^{{{power}}}")
        }
        ("msqrt", parts) => format!("\\sqrt{{{}}}", parts.concat()),
        (_, parts) => parts.concat(),
    }
}

/// The text that stands for a `sup` or a `sub`.
pub(super) fn script(element: &Element<'_>) -> String {
    let text = element.text();
    let is_number = text.trim_start_matches(['-', '−', '+']).parse::<u64>().is_ok();
    let lowered = |digit: char| char::from_u32('₀' as u32 + digit.to_digit(10)?);
    match element.name {
        _ if !text.contains(char::is_alphanumeric) || text.starts_with(['[', '(']) => text,
        "sub" => text.chars().map(lowered).collect::<Option<_>>().unwrap_or(format!("_({text})")),
        _ if element.size.links > 0 => format!("[{text}]"),
        _ if ["st", "nd", "rd", "th", "TM"].contains(&text.as_str()) => text,
        _ if is_number => format!("^{text}"),
        _ => format!("^({text})"),
    }
}
