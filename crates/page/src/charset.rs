//! Decodes a page from whichever encoding it has.

use encoding_rs::{Encoding, ISO_2022_JP};

use crate::parse::declared_charset;

/// Valid UTF-8 is read as UTF-8. Otherwise the header's `charset` decides, then the page's own.
pub fn decode_html(bytes: &[u8], charset: Option<&str>) -> String {
    // The encoding is only in doubt for invalid UTF-8, or for the escapes of ISO-2022-JP.
    let is_in_doubt = str::from_utf8(bytes).is_err() || bytes.contains(&0x1B);
    let own = is_in_doubt.then(|| declared_charset(bytes)).flatten();
    // A header that declares UTF-8 for bytes that are not is only the server's default.
    let charset = charset.filter(|label| !label.eq_ignore_ascii_case("utf-8")).or(own.as_deref());
    match charset.and_then(|label| Encoding::for_label(label.as_bytes())) {
        // This encoding only uses seven bits, so it would be mistaken for UTF-8.
        Some(encoding) if encoding == ISO_2022_JP && bytes.is_ascii() => {
            encoding.decode(bytes).0.into_owned()
        }
        _ => gatepost_text::decode(bytes, charset).text,
    }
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
            ("<meta content='Video encoding guide'><meta charset=koi8-r>", None, "дЮ "),
            ("<!-- <meta charset=koi8-r> --><meta charset=windows-1251>", None, "Да "),
            ("<meta charset=koi8-r>", Some("windows-1251"), "Да "),
            ("<meta charset=windows-1251>", Some("UTF-8"), "Да "),
        ] {
            assert!(decode_html(&page(head), header).ends_with(text), "{head}");
        }
        assert_eq!(decode_html(b"\x1B$BF|\x1B(B", Some("ISO-2022-JP")), "日");
    }
}
