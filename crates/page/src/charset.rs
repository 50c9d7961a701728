//! The text of a page in any encoding.

use encoding_rs::{Encoding, ISO_2022_JP};

/// Twice what browsers read, since they also start again at a later declaration.
const DECLARED_WITHIN: usize = 2048;

/// Valid UTF-8 is taken for that. Otherwise the header's `charset` counts, then the page's own.
pub fn decode_html(bytes: &[u8], charset: Option<&str>) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARED_WITHIN)]).to_lowercase();
    let own = declared(&start);
    // A header that says UTF-8 of other bytes is only the server's default.
    let charset = charset.filter(|label| !label.eq_ignore_ascii_case("utf-8")).or(own);
    match charset.and_then(|label| Encoding::for_label(label.as_bytes())) {
        // Its seven bits would pass for UTF-8.
        Some(encoding) if encoding == ISO_2022_JP && bytes.is_ascii() => {
            encoding.decode(bytes).0.into_owned()
        }
        _ => gatepost_text::decode(bytes, charset).text,
    }
}

fn declared(start: &str) -> Option<&str> {
    let tags = start.split('<').filter(|tag| tag.starts_with("meta") || tag.starts_with("?xml"));
    let (_, after) = tags
        .filter_map(|tag| tag.split('>').next())
        .find_map(|tag| tag.split_once("charset").or_else(|| tag.split_once("encoding")))?;
    after
        .split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c))
        .find(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_outranks_the_page_unless_the_bytes_belie_it() {
        let page = |head: &str| [head.as_bytes(), b"\xC4\xE0 "].concat();
        for (head, header, text) in [
            ("<meta charset='windows-1251'>", None, "Да "),
            ("<META http-equiv=content-type content='text/html; Charset = koi8-r'>", None, "дЮ "),
            ("<meta charset=koi8-r>", Some("windows-1251"), "Да "),
            ("<meta charset=windows-1251>", Some("UTF-8"), "Да "),
        ] {
            assert!(decode_html(&page(head), header).ends_with(text), "{head}");
        }
        assert_eq!(decode_html(b"\x1B$BF|\x1B(B", Some("ISO-2022-JP")), "日");
    }
}
