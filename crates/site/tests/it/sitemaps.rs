use std::io::{Read, Write};

use gatepost_site::SitemapFormat::*;
use gatepost_site::*;

const ONE_PAGE: &str = "<urlset><url><loc>https://a.test/café</loc></url></urlset>";

fn read(bytes: impl AsRef<[u8]>) -> Sitemap {
    read_sitemap(bytes.as_ref()).unwrap()
}

fn paths(entries: &[SitemapEntry]) -> Vec<&str> {
    entries.iter().map(|entry| &entry.url[url::Position::BeforePath..]).collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn comments_and_extensions_are_no_pages_and_entities_are_resolved() {
    let sitemap = read(
        r#"<s:urlset xmlns:s="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
        <!-- <s:url><s:loc>https://a.test/old</s:loc></s:url> -->
        <s:url><s:lastmod> 2024-05-01 </s:lastmod><s:loc> https://a.test/a?b=1&amp;c=&#50;&#x33; </s:loc>
          <image:image><image:loc>https://a.test/1.png</image:loc><loc>https://a.test/2.png</loc></image:image>
          <image:loc>https://a.test/3.png</image:loc><loc xmlns="urn:image">https://a.test/4.png</loc></s:url>
        <url xmlns=""><loc><![CDATA[https://a.test/b?c&amp;d]]></loc></url>
        <s:url><s:loc>https://a.test/c?d=1&e=2;f&g</s:loc></s:url></s:urlset>"#,
    );
    assert_eq!(paths(&sitemap.pages), ["/a?b=1&c=23", "/b?c&amp;d", "/c?d=1&e=2;f&g"]);
    let dates = Vec::from_iter(sitemap.pages.iter().map(|it| it.last_modified.as_deref()));
    assert_eq!((dates, sitemap.notes()), (vec![Some("2024-05-01"), None, None], vec![]));
}

#[test]
fn every_format_is_read_plain_and_gzipped() {
    let index = "<sitemapindex><sitemap><loc>https://a.test/a</loc><lastmod>D</lastmod></sitemap></sitemapindex>";
    let rss = "<rss xmlns:atom='urn:atom'><channel><link>https://a.test/</link><image><url>https://a.test/i</url></image>
        <item><description>One<br>two</description><atom:link href='https://a.test/x'/><link>https://a.test/a</link><pubDate>D</pubDate></item></channel></rss>";
    let atom = "<feed xmlns='http://www.w3.org/2005/Atom'><link href='https://a.test/'/><entry><link rel='edit' href='https://a.test/x'/>
        <link href='https://a.test/&#97;'/><updated>D</updated><source><updated>E</updated></source></entry></feed>";
    for (text, format) in
        [(index, Index), (rss, Rss), (atom, Atom), ("\r\nhttps://a.test/a\r", Text)]
    {
        let sitemap = read(text);
        let entries = if format == Index { &sitemap.sitemaps } else { &sitemap.pages };
        assert_eq!((sitemap.format, paths(entries), sitemap.notes()), (format, vec!["/a"], vec![]));
        assert_eq!(entries[0].last_modified.as_deref(), (format != Text).then_some("D"));
        assert_eq!(read(gzip(text)), sitemap);
    }
}

#[test]
fn encodings_and_junk_around_the_document_change_nothing() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    let declared = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{ONE_PAGE}");
    for bytes in [
        format!("\u{FEFF}\n\n{ONE_PAGE}<script>a < b").into_bytes(),
        format!("<br><b>Warning</b>: 1 < 2, isn't it\n{declared}").into_bytes(),
        format!("Notice: undefined index\n{ONE_PAGE}").into_bytes(),
        utf16(&format!("\u{FEFF}{ONE_PAGE}"), u16::to_le_bytes),
        utf16(ONE_PAGE, u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(&declared).0.into_owned(),
    ] {
        let sitemap = read(&bytes);
        assert_eq!((paths(&sitemap.pages), sitemap.notes()), (vec!["/caf%C3%A9"], vec![]));
    }
}

#[test]
fn missing_tags_lose_no_entry() {
    let (a, b) = ("<loc>https://a.test/a</loc>", "<loc>https://a.test/b</loc>");
    for text in [
        format!("<url>{a}</url><url>{b}</url>"),
        format!("<urlset><url>{a}<url>{b}</urlset>"),
        format!("<urlset>{a}{b}</urlset>"),
        format!("<urlset><url>{a}</url></urlset><urlset><url>{b}</url></urlset>"),
    ] {
        assert_eq!(paths(&read(&text).pages), ["/a", "/b"], "{text}");
    }
}

#[test]
fn other_files_are_no_sitemaps() {
    for (text, error) in [
        (format!("<!DOCTYPE html><pre><?xml version='1.0'?>{ONE_PAGE}"), NotASitemap::Html),
        (format!("<HTML>{ONE_PAGE}"), NotASitemap::Html),
        ("<project><url>https://a.test/</url></project>".to_owned(), NotASitemap::UnknownFormat),
        ("Not found".to_owned(), NotASitemap::UnknownFormat),
        (" \n".to_owned(), NotASitemap::Empty),
    ] {
        assert_eq!(read_sitemap(text.as_bytes()), Err(error), "{text}");
    }
}

#[test]
fn skipped_entries_are_reported_with_their_reason() {
    let long = format!("https://a.test/{}", "x".repeat(2048));
    let entries =
        ["", "/relative", "ftp://a.test/", &long, "https://a.test/&own;", "https://a.test/a"]
            .map(|location| format!("<url><loc>{location}</loc></url>"));
    let sitemap =
        read(format!("<!DOCTYPE urlset [<!ENTITY own 'x'>]><urlset>{}</urlset>", entries.concat()));
    assert_eq!(paths(&sitemap.pages), ["/a"]);
    assert_eq!(Vec::from_iter(sitemap.skipped.values().map(|it| it.count)), [1, 2, 1, 1]);
    assert_eq!(
        sitemap.notes()[1],
        r#"skipped 2 entries with no absolute http or https URL: "/relative""#
    );
}

#[test]
fn reading_stops_at_each_limit_and_never_gives_part_of_a_url() {
    let outcome = |sitemap: Sitemap| (sitemap.pages.len(), sitemap.cutoff);
    let (start, line) = ("<urlset><url><loc>https://a.test/a</loc></url>", "https://a.test/a\n");
    assert_eq!(outcome(read(line.repeat(50_000))), (50_000, None));
    assert_eq!(outcome(read(line.repeat(50_001))), (50_000, Some(SitemapCutoff::TooManyEntries)));
    assert_eq!(
        outcome(read(start.to_owned() + &"<a>".repeat(200))),
        (1, Some(SitemapCutoff::TooDeep))
    );
    assert_eq!(
        outcome(read(format!("{start}<url><loc>https://a.test/b"))),
        (1, Some(SitemapCutoff::Truncated))
    );
    let rootless = read("<url><loc>https://a.test/a</loc></url><!-><url>");
    assert!(matches!(outcome(rootless), (1, Some(SitemapCutoff::MalformedXml(_)))));
    let endless = b"https://a.test/a\nhttps://a.test/".chain(std::io::repeat(b'b'));
    assert_eq!(outcome(read_sitemap(endless).unwrap()), (1, Some(SitemapCutoff::TooLarge)));
    let packed = gzip(format!("{line}https://a.test/b"));
    assert!(matches!(
        outcome(read(&packed[..packed.len() - 4])),
        (1, Some(SitemapCutoff::Damaged(_)))
    ));
}

#[test]
#[ignore = "needs ../shared"]
fn the_samples_of_crawler_commons_are_read_whole() {
    for (name, format, entries, dated) in [
        ("atom.xml", Atom, 1, 1),
        ("sitemap-images.xml", UrlSet, 1, 0),
        ("sitemap-links.xml", UrlSet, 3, 0),
        ("sitemap-news.xml", UrlSet, 2, 0),
        ("sitemap-videos.xml", UrlSet, 3, 0),
        ("sitemap-with-bom.txt", Text, 2, 0),
        ("sitemap.badns.xml", UrlSet, 2, 0),
        ("sitemap.index.xml", Index, 15, 0),
        ("sitemap.ns.xml", UrlSet, 2, 0),
        ("sitemap.txt", Text, 2, 0),
        ("sitemap.txt.gz", Text, 5, 0),
        ("xmlSitemap.gz", UrlSet, 5, 4),
    ] {
        let path = format!("{}/../../../shared/data/sitemaps/{name}", env!("CARGO_MANIFEST_DIR"));
        let sitemap = read(std::fs::read(path).unwrap());
        let all = Vec::from_iter(sitemap.pages.iter().chain(&sitemap.sitemaps));
        let with_date = all.iter().filter(|entry| entry.last_modified.is_some()).count();
        assert_eq!(
            (sitemap.format, all.len(), with_date, sitemap.notes()),
            (format, entries, dated, vec![]),
            "{name}"
        );
    }
}
