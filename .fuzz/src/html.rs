use gatepost_page::{Conversion, Coverage, Document, Som, decode_html, find_section, headings};

pub fn html(bytes: &[u8]) {
    let Ok(document) = Document::parse(&decode_html(bytes, None), &crate::page_url()) else {
        return;
    };
    for coverage in [Coverage::ArticleBody, Coverage::FullPage] {
        let Conversion { markdown, anchors, .. } = document.convert(coverage);
        let section = find_section(&markdown, &anchors, "a");
        assert!(section.is_none_or(|section| !section.is_empty()));
        assert!(
            headings(&markdown).into_iter().all(|heading| markdown.get(heading.section).is_some())
        );
        let som = serde_json::to_string(&document.to_som(coverage)).unwrap();
        assert!(Som::read(&som).is_some(), "we cannot read our own SOM: {som}");
    }
}
