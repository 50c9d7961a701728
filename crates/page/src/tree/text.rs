//! White space and invisible characters.

use std::borrow::Cow;

/// `text` on one line, with single spaces.
pub(crate) fn collapsed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Whether a character takes no room on a screen, so that it could carry what no reader sees.
pub(crate) fn is_invisible(c: char) -> bool {
    c.is_control() && !c.is_whitespace()
        || matches!(c, '\u{AD}' | '\u{200B}' | '\u{202D}' | '\u{202E}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}' | '\u{E0000}'..='\u{E01EF}')
}

pub(crate) fn without_invisible(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n'));
    if !is_plain && text.contains(is_invisible) {
        text.replace(is_invisible, "").into()
    } else {
        text.into()
    }
}
