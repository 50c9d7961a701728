use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};

use super::*;

const LIMIT: usize = 1000;

fn record(name: &str, block: &str) -> Vec<u8> {
    let len = block.len();
    format!("WARC/1.0\r\nWARC-Target-URI: <{name}>\r\nContent-Length: {len}\r\n\r\n{block}\r\n\r\n")
        .into()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Each record as its name, and then its block or its damage.
fn read(bytes: Vec<u8>) -> Vec<String> {
    let (mut reader, mut found) = (Reader::new(Cursor::new(bytes), LIMIT).unwrap(), Vec::new());
    while let Some(record) = reader.next_record().unwrap() {
        let block = String::from_utf8_lossy(&record.block[..record.block.len().min(9)]).into();
        let what = record.damage.map_or(block, |damage| format!("{damage:?}"));
        found.push(format!("{} {what}", record.uri("warc-target-uri").unwrap_or("?")));
    }
    found
}

fn around(middle: &[u8]) -> [Vec<u8>; 3] {
    [record("a", "one"), middle.to_vec(), record("c", "three")]
}

fn edited(old: &str, new: &str) -> Vec<u8> {
    String::from_utf8(record("b", "two words")).unwrap().replace(old, new).into()
}

#[test]
fn members_may_be_cut_anywhere() {
    let plain = around(&record("b", &"x".repeat(700_000))).concat();
    let pieces = |size| Vec::from_iter(plain.chunks(size).flat_map(gzip));
    for bytes in [plain.clone(), pieces(77), pieces(plain.len())] {
        assert_eq!(read(bytes), ["a one", "b xxxxxxxxx", "c three"]);
    }
}

#[test]
fn old_and_sloppy_writers_are_read() {
    for middle in [
        edited("1.0", "0.17"),
        edited("\r\n", "\n"),
        edited("words\r\n\r\n", "words"),
        edited("Content-Length: ", "content-length:\r\n\t"),
    ] {
        assert_eq!(read(around(&middle).concat()), ["a one", "b two words", "c three"]);
    }
}

#[test]
fn a_damaged_record_is_named_once_and_costs_no_other() {
    for (middle, found) in [
        (edited(": 9", ": 2"), "b Length"),
        (edited(": 9", ": 30"), "b Length"),
        (edited(": 9", ": 900"), "b Length"),
        (edited(": 9", ": 99999999999"), "b Length"),
        (edited(": 9", ": nine"), "b Length"),
        (edited(" words\r\n\r\n", ""), "b Length"),
        (edited("WARC/", "junk"), "? NoRecord"),
    ] {
        let parts = around(&middle);
        for bytes in [parts.concat(), parts.map(|part| gzip(&part)).concat()] {
            assert_eq!(read(bytes), ["a one", found, "c three"]);
        }
    }
}

#[test]
fn a_header_may_be_long_but_ends_before_the_next_record() {
    let long = format!("Note: {}\r\nContent-Length", "x".repeat(100_000));
    let records = around(&edited("Content-Length", &long));
    assert_eq!(read(records.concat()), ["a one", "b two words", "c three"]);
    let found = read(around(&b"WARC/1.0\n".repeat(1000)).concat());
    assert_eq!([&found[1], found.last().unwrap()], ["? Length", "c three"]);
}

#[test]
fn a_damaged_member_costs_no_other() {
    let whole = gzip(&record("b", "two words"));
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x55;
        for middle in [&flipped, &whole[..=at]] {
            let found =
                read([&gzip(&record("a", "one")), middle, &gzip(&record("c", "three"))].concat());
            assert!(
                matches!(&found[..], [a, b, c] if a == "a one" && c == "c three" && (b == "b two words" || b.ends_with("Gzip"))),
                "{at}: {found:?}"
            );
        }
    }
}

#[test]
fn a_file_that_is_cut_gives_its_whole_records() {
    let plain = around(&record("b", "two words")).concat();
    for (bytes, cut) in [(gzip(&plain), 8 + 6), (plain, 6)] {
        assert_eq!(read(bytes[..bytes.len() - cut].to_vec()), ["a one", "b two words", "c Cut"]);
    }
}

#[test]
fn other_formats_are_refused_by_name() {
    for (bytes, what) in
        [(&b""[..], "empty"), (b"filedesc://a.arc", "ARC"), (&gzip(b"<html>"), "no web archive")]
    {
        let error = Reader::new(Cursor::new(bytes.to_vec()), LIMIT).err().unwrap();
        assert!(error.to_string().contains(what), "{error}");
    }
}

#[test]
fn a_body_is_read_by_its_own_framing() {
    for (headers, body, data, is_short) in [
        ("Transfer-Encoding: Chunked", "2;x\r\nab\r\n1\r\nc\r\n0\r\n\r\n", "abc", false),
        ("Transfer-Encoding: chunked", "2\r\nab\r\n9\r\nc", "abc", true),
        ("Transfer-Encoding: chunked", "Allow: /\n", "Allow: /\n", false),
        ("Transfer-Encoding: chunked", "a\nb and more words\n", "a\nb and more words\n", false),
        ("Content-Length: 4", "abc", "abc", true),
        ("Content-Length: 2", "abc", "abc", false),
        ("Content-Length: 23\r\nContent-Encoding: gzip", "abc", "abc", false),
    ] {
        let block = format!("HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200\r\n{headers}\r\n\r\n{body}");
        let response = HttpResponse::parse(block.as_bytes()).unwrap();
        assert_eq!(
            (response.status, &*response.body, response.is_short),
            (200, data.as_bytes(), is_short)
        );
    }
    assert!(HttpResponse::parse(b"User-agent: *\n\n").is_none());
}
