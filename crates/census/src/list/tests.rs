use std::collections::HashSet;
use std::io::{self, Write};

use super::*;

fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<(String, ListSummary), ListError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let (mut seen, mut entries) = (HashSet::new(), Vec::new());
    let summary = read(&mut ListFile::open(&Input::named(&file))?, |Entry { name, rank }| {
        let is_new = seen.insert(name.clone());
        entries.extend(is_new.then(|| rank.map_or(name.clone(), |rank| format!("{rank}:{name}"))));
        Ok::<_, ListError>(is_new)
    })?;
    Ok((entries.join(" "), summary))
}

#[track_caller]
fn assert_reads(bytes: impl AsRef<[u8]>, expected: &str) {
    let (entries, summary) = read_bytes(&bytes).unwrap();
    assert_eq!(
        (entries.as_str(), summary.first_bad_rows),
        (expected, vec![]),
        "{}",
        String::from_utf8_lossy(bytes.as_ref())
    );
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

const RANKED: &str = "1:a.test 2:b.test";

#[test]
fn published_lists() {
    assert_reads(zipped(&[("top-1m.csv", "1,a.test\r\n2,b.test\r\n")]), RANKED);
    assert_reads(
        "GlobalRank,TldRank,Domain,TLD,RefSubNets,RefIPs,IDN_Domain,IDN_TLD\n1,9,a.test,test,5,6,a.test,test\n2,8,b.test,co.uk,5,6,b.test,co.uk",
        RANKED,
    );
    assert_reads("rank,domain,categories\n1,a.test,Search;Ads\n2,b.test,\"News, Media\"", RANKED);
    assert_reads("domain\n0.test\na.test\n", "0.test a.test");
    assert_reads(
        gzipped("origin,rank\nhttps://b.test,5000\nhttp://www.a.test,1000\n"),
        "5000:b.test 1000:www.a.test",
    );
    assert_reads(
        "a.test.\t172800\tin\tns\tns1.c.test.\nb.test.\t172800\tin\tns\tns1.c.test.",
        "a.test b.test",
    );
}

#[test]
fn lists_saved_from_a_spreadsheet() {
    for text in [
        "\u{FEFF}Rank;Domain\r\n1;A.test\r\n;\r\n2;b.test\r\n;\r\n",
        "sep=;\nTop sites, December;;\n;;\nNotes;Web site;Rank\n\"x;y\";a.test;1\n;b.test;2,0",
        ",\"1\",\"a.test\"\r,\"2\",\"b.test\"\r",
        "Rank\tDomain\n1\ta.test\nRank\tDomain\n2\tb.test",
        "Notes\tRank\tDomain\n\t1\ta.test\nnew\t2\tb.test",
        "#,URL\n1,a.test\n2,b.test",
        "a.test,1\nb.test,2",
    ] {
        assert_reads(text, RANKED);
    }
    for mark in ["\u{FEFF}", ""] {
        let text = format!("{mark}Rank\tDomain\r\n1\ta.test\r\n2\tb.test");
        assert_reads(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(), RANKED);
    }
    assert_reads("Domain,Score\na.test,1\nb.test,7", "a.test b.test");
    assert_reads("Domain,Notes\na.test,\"see\nc.test\nd.test\"\nb.test,", "a.test b.test");
    assert_reads("Domain,Visits\na.test,30\nb.test,40", "a.test b.test");
    assert_reads(
        zipped(&[("l/", ""), ("l/top.csv", "1,a.test\n2,b.test"), ("__MACOSX/l/._top.csv", "x")]),
        RANKED,
    );
}

#[test]
fn lists_as_typed() {
    assert_reads("# mine\n a.test  # shop\n\nhttps://B.test/x,y.test\n", "a.test b.test");
    assert_reads("a.test, b.test,\nc.test", "a.test b.test c.test");
    assert_reads("```\n- a.test\n- b.test\n```", "a.test b.test");
    assert_eq!(read_bytes("a.test\nb.test, c.test, oops").unwrap().1.bad_rows, 1);
    assert_reads("1.  a.test\n2. b.test\nc.test", "1:a.test 2:b.test c.test");
}

#[test]
fn duplicates_and_bad_rows_are_counted_with_their_lines() {
    let (entries, summary) = read_bytes(
        b"1,com\r\n2,a.test\r\n\r\n3,A.test.\r\n4,\"b\r\n#N/A,c.test\r\n6,m\xFCnchen.test\r\n7,d.test",
    )
    .unwrap();
    assert_eq!(
        (entries.as_str(), summary.domains, summary.duplicates),
        ("2:a.test 7:d.test", 2, 1)
    );
    assert_eq!(Vec::from_iter(summary.first_bad_rows.iter().map(|row| row.line)), [1, 5, 6, 7]);
}

#[test]
fn the_hash_is_of_the_bytes_as_given() {
    let sha256 = read_bytes("a.test\n").unwrap().1.sha256;
    assert_eq!(sha256, "5f0f8175e59f623c3016f1ab6162b8a1118702ee5b1bb773b1dad2969ddd7857");
}

#[test]
fn what_is_no_list_is_refused_with_the_cause() {
    let whole = gzipped(&"a.test\n".repeat(5000));
    for (bytes, cause) in [
        (Vec::new(), "has no domain"),
        (b"<html>\n<body>".to_vec(), "line 1"),
        (vec![0; 100], "not text"),
        (zipped(&[("[Content_Types].xml", "")]), "a spreadsheet"),
        (zipped(&[("a.csv", "a.test"), ("b.csv", "b.test")]), "a.csv and b.csv"),
        (whole[..whole.len() - 10].to_vec(), "fetch it again"),
        (gzipped(&"a".repeat(2 << 20)), "1 MiB"),
        (gzipped(&format!("a.test\n{}", "x\n".repeat(200_000))), "100,000 lines from line 2"),
    ] {
        let error = read_bytes(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
