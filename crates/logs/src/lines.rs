//! Splits a log into lines, however it is compressed or encoded.

use std::io::{self, Read};
use std::ops::ControlFlow;

use flate2::read::MultiGzDecoder;
use gatepost_text::StreamDecoder;

use crate::json_documents::ObjectSplitter;

/// A chunk of this size stays in the processor's cache while it is parsed.
const CHUNK_BYTES: usize = 128 << 10;
/// A longer line is cut a little after this length.
pub(crate) const MAX_LINE_BYTES: usize = 1 << 20;
/// A file with this many bytes and no line is not a log.
const MAX_GAP_BYTES: usize = 64 << 20;

/// Calls `visit` with the number and text of each line that is not blank. In a JSON array, each
/// object counts as a line.
pub(crate) fn for_each_line(
    log: impl Read,
    mut visit: impl FnMut(usize, &str) -> ControlFlow<()>,
) -> io::Result<()> {
    let (mut log, mut decoder) = (decompressed(log)?, StreamDecoder::default());
    let (mut chunk, mut text) = (Vec::with_capacity(CHUNK_BYTES), String::new());
    let (mut number, mut gap, mut follows_cr) = (0, 0, false);
    let mut objects = None;
    loop {
        chunk.clear();
        // The bytes that came before an error are still parsed.
        let outcome = log.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk);
        let (searched, mut start) = (text.len(), 0);
        decoder.decode(&chunk, &mut text);
        gap += chunk.len();
        if let Some(splitter) =
            objects.get_or_insert_with(|| ObjectSplitter::for_log(&text, MAX_LINE_BYTES))
        {
            let mut visit = |number, object: &str| {
                gap = 0;
                visit(number, object)
            };
            if splitter.split(&text, &mut visit).is_break()
                || chunk.is_empty() && splitter.finish(visit).is_break()
            {
                return Ok(());
            }
            text.clear();
        }
        if chunk.is_empty() && outcome.is_ok() {
            text.push('\n');
        }
        for end in memchr::memchr2_iter(b'\n', b'\r', &text.as_bytes()[searched..]) {
            let (end, is_cr) = (searched + end, text.as_bytes()[searched + end] == b'\r');
            number += usize::from(!follows_cr || is_cr || end > start);
            // A crash leaves NULs, and joining files leaves byte-order marks.
            let line = match &text[start..end] {
                line if matches!(line.as_bytes(), [0 | 0xEF, ..]) => {
                    line.trim_start_matches(['\0', '\u{FEFF}'])
                }
                line => line,
            }
            .trim_ascii();
            (start, follows_cr) = (end + 1, is_cr);
            if !line.is_empty() {
                gap = 0;
                if visit(number, line).is_break() {
                    return Ok(());
                }
            }
        }
        text.drain(..text.len() - text[start..].trim_start_matches('\0').len());
        text.truncate(text.ceil_char_boundary(MAX_LINE_BYTES + 1));
        if outcome? == 0 {
            return Ok(());
        } else if gap > MAX_GAP_BYTES {
            return Err(io::Error::other("it has 64 MiB without a line, so it is not a log"));
        }
    }
}

/// Detects compression by the first bytes, since a rotated file may have any name.
fn decompressed<'r>(mut log: impl Read + 'r) -> io::Result<Box<dyn Read + 'r>> {
    let mut start = Vec::new();
    log.by_ref().take(4).read_to_end(&mut start)?;
    let whole = io::Cursor::new(start.clone()).chain(log);
    let remedy = "unpack it, or pipe it to `gatepost logs -`";
    let unsupported = |kind| Err(io::Error::other(format!("it is packed with {kind}; {remedy}")));
    match start[..] {
        [0x1F, 0x8B, ..] => Ok(Box::new(MultiGzDecoder::new(whole))),
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
            Ok(Box::new(zstd::Decoder::new(whole)?))
        }
        [b'B', b'Z', b'h', b'1'..=b'9'] => unsupported("bzip2"),
        [0xFD, b'7', b'z', b'X'] => unsupported("xz"),
        [b'P', b'K', 3, 4] => unsupported("zip"),
        _ => Ok(Box::new(whole)),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn lines(log: impl Read) -> (Vec<(usize, String)>, io::Result<()>) {
        let mut lines = Vec::new();
        let outcome = for_each_line(log, |number, line| {
            lines.push((number, line.to_owned()));
            ControlFlow::Continue(())
        });
        (lines, outcome)
    }

    fn gzip(text: &str) -> Vec<u8> {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        packer.write_all(text.as_bytes()).unwrap();
        packer.finish().unwrap()
    }

    #[test]
    fn every_way_to_save_a_log_gives_the_same_lines() {
        let text = "é\n\nb\n";
        for bytes in [
            "\u{feff}é\r\n\r\n\u{feff}b".into(),
            "é\r\r\0\0b \r".into(),
            "\u{feff}é\r\n\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [gzip("é\n"), gzip("\nb\n")].concat(),
            zstd::encode_all(text.as_bytes(), 1).unwrap(),
            format!("é\n\n{}b", "\0".repeat(3 << 20)).into(),
        ] {
            assert_eq!(lines(&bytes[..]).0, [(1, "é".to_owned()), (3, "b".to_owned())]);
        }
    }

    #[test]
    fn json_arrays_and_indented_objects_give_an_object_at_a_time() {
        for (log, expected) in [
            (
                r#"[{"a":"}\"{"},{"b":{"c":[]}}][{}]"#,
                &[(1, r#"{"a":"}\"{"}"#), (1, r#"{"b":{"c":[]}}"#), (1, "{}")][..],
            ),
            ("[\r\n {\"a\":\r\n1},\r\n {\"cut", &[(2, "{\"a\":\r\n1}"), (4, "{\"cut")]),
            ("{\n}\njunk }\n{\"a\n{}", &[(1, "{\n}"), (3, "junk }"), (4, "{\"a"), (5, "{}")]),
            ("[ ]", &[]),
        ] {
            let found = lines(log.as_bytes()).0;
            assert_eq!(Vec::from_iter(found.iter().map(|(number, it)| (*number, &**it))), expected);
        }
        let long = format!("[{}{{}}]", r#"{"a":"é"},"#.repeat(200_000));
        assert_eq!(lines(long.as_bytes()).0.len(), 200_001);
    }

    #[test]
    fn an_archive_that_is_cut_short_gives_its_whole_lines() {
        let packed = gzip("one\ntwo\nthree\n");
        let (lines, outcome) = lines(&packed[..packed.len() - 11]);
        assert_eq!((lines.len(), outcome.is_err()), (2, true));
    }

    #[test]
    fn a_long_line_is_bounded_and_an_endless_one_ends_the_file() {
        let (found, _) = lines(io::repeat(b'a').take(5 << 20).chain(&b"\nb"[..]));
        assert!((MAX_LINE_BYTES + 1..2 * MAX_LINE_BYTES).contains(&found[0].1.len()));
        assert_eq!(found[1], (2, "b".to_owned()));
        assert!(lines(io::repeat(b'a')).1.unwrap_err().to_string().contains("64 MiB"));
    }
}
