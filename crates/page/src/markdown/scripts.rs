//! Writes superscripts and subscripts, whose meaning would be lost in plain text.

use crate::tree::Element;

/// A longer `sup` or `sub` is only small print.
const MAX_SCRIPT_BYTES: usize = 40;

pub(super) fn is_script(element: &Element<'_>) -> bool {
    element.stats.text <= MAX_SCRIPT_BYTES && element.descendants().all(|it| it.construct.is_none())
}

/// The text that stands for a `sup` or a `sub`.
pub(super) fn script(element: &Element<'_>) -> String {
    let text = element.text();
    let is_number = text.trim_start_matches(['-', '−', '+']).parse::<u64>().is_ok();
    let lowered = |digit: char| char::from_u32('₀' as u32 + digit.to_digit(10)?);
    match element.name {
        _ if !text.contains(char::is_alphanumeric) || text.starts_with(['[', '(']) => text,
        "sub" => text.chars().map(lowered).collect::<Option<_>>().unwrap_or(format!("_({text})")),
        _ if element.stats.links > 0 => format!("[{text}]"),
        _ if ["st", "nd", "rd", "th", "TM"].contains(&text.as_str()) => text,
        _ if is_number => format!("^{text}"),
        _ => format!("^({text})"),
    }
}
