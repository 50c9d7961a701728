use gatepost_site::{embedded_pages, without_markers};

pub fn full_text(bytes: &[u8]) {
    let (text, file) = (&*String::from_utf8_lossy(bytes), crate::page_url());
    let mut end = 0;
    for page in embedded_pages(text, &file, &[("A".to_owned(), file.clone())]) {
        assert!(text[end..page.range.start].trim().is_empty(), "text is in no page");
        assert!(page.url.is_none_or(|url| matches!(url.scheme(), "http" | "https")));
        end = page.range.end;
        without_markers(&text[page.range], &file);
    }
    assert!(text[end..].trim().is_empty());
}
