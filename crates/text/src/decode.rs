//! Decodes bytes in any encoding, with any line ends, to one form of text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How much of a text is read to guess a legacy encoding.
const GUESS_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub struct Decoded {
    /// The text, without a byte-order mark, and with every line ending in LF.
    pub text: String,
    encoding: &'static Encoding,
}

impl Decoded {
    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    pub fn is_utf8(&self) -> bool {
        self.encoding == UTF_8
    }

    pub fn is_utf16(&self) -> bool {
        self.encoding == UTF_16LE || self.encoding == UTF_16BE
    }

    /// The bytes of `text` in the encoding that this text had.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        // encoding_rs decodes UTF-16, but does not encode it.
        match self.encoding {
            it if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            it if it == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            it => it.encode(text).0.into_owned(),
        }
    }
}

/// Decodes a file. The declared `charset` only counts if the bytes are not UTF-8 or UTF-16, since
/// servers often declare one charset for a whole site.
pub fn decode(bytes: &[u8], charset: Option<&str>) -> Decoded {
    let (encoding, mark_len) =
        Encoding::for_bom(bytes).unwrap_or_else(|| (detect(bytes, charset), 0));
    let (text, _) = encoding.decode_without_bom_handling(&bytes[mark_len..]);
    let text = text.trim_start_matches('\u{FEFF}');
    let text = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    };
    Decoded { text, encoding }
}

/// Decodes a stream as UTF-8, or as UTF-16 if its first bytes show that.
#[derive(Default)]
pub struct StreamDecoder(Option<Decoder>);

impl StreamDecoder {
    /// Decodes `bytes` and appends them to `text`. An empty slice marks the end of the stream.
    pub fn decode(&mut self, bytes: &[u8], text: &mut String) {
        let decoder =
            self.0.get_or_insert_with(|| unmarked_utf16(bytes).unwrap_or(UTF_8).new_decoder());
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = decoder.decode_to_string(bytes, text, bytes.is_empty());
    }
}

fn detect(bytes: &[u8], charset: Option<&str>) -> &'static Encoding {
    if let Some(encoding) = unmarked_utf16(bytes).or_else(|| is_mostly_utf8(bytes).then_some(UTF_8))
    {
        return encoding;
    }
    let declared = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
    let declared = declared.filter(|it| *it != UTF_8 && it.is_ascii_compatible());
    declared.unwrap_or_else(|| {
        let sample = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(64)..];
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&sample[..sample.len().min(GUESS_BYTES)], false);
        detector.guess(None, Utf8Detection::Deny)
    })
}

/// Recognises UTF-16 that has no byte-order mark, by the start of a text.
pub fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [1..0x80, 0, 1..0x80, 0, ..] => Some(UTF_16LE),
        [0, 1..0x80, 0, 1..0x80, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// A text still counts as UTF-8 if its last character is cut, or a few were pasted in from another encoding.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none()) {
        return true;
    }
    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        invalid += chunk.invalid().len();
    }
    valid > 2 * invalid
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_save_a_file_gives_the_same_text() {
        let text = "# Café déjà vu\nà côté\n";
        let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()
        };
        let saved = [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            format!("\u{FEFF}\u{FEFF}{text}").into_bytes(),
            utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes, None).text, text);
        }
    }

    #[test]
    fn a_declared_charset_counts_only_where_the_bytes_are_not_utf8() {
        assert_eq!(decode("Довідка".as_bytes(), Some("iso-8859-1")).text, "Довідка");
        assert_eq!(decode(b"\xC4\xE0 ", Some("windows-1251")).text, "Да ");
    }

    #[test]
    fn a_character_cut_at_the_end_leaves_the_text_utf8() {
        assert!(decode(&"ab日".as_bytes()[..4], None).is_utf8());
    }
}
