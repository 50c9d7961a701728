use gatepost_site::read_sitemap;

pub fn sitemap(bytes: &[u8]) {
    let Ok(sitemap) = read_sitemap(bytes) else { return };
    assert_eq!(sitemap.notes().is_empty(), sitemap.skipped.is_empty() && sitemap.cutoff.is_none());
    let entries = sitemap.pages.iter().chain(&sitemap.sitemaps);
    assert!(entries.clone().count() <= 50_000);
    for entry in entries.take(20) {
        assert!(matches!(entry.url.scheme(), "http" | "https"), "{}", entry.url);
        // Written into a sitemap again, a URL reads back as itself, unless escapes made it too long.
        let escaped = entry.url.as_str().replace('&', "&amp;");
        let again = format!("<urlset><url><loc>{escaped}</loc></url></urlset>");
        if entry.url.as_str().len() <= 2048 {
            assert_eq!(read_sitemap(again.as_bytes()).unwrap().pages[0].url, entry.url);
        }
    }
}
