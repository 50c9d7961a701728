use gatepost_page::{Coverage, Document, Som, decode_html, headings};

pub fn html(bytes: &[u8]) {
    let Ok(document) = Document::parse(&decode_html(bytes, None), &crate::page_url()) else {
        return;
    };
    for coverage in [Coverage::ArticleBody, Coverage::FullPage] {
        let (markdown, _) = document.to_markdown_with_anchors(coverage);
        assert!(
            headings(&markdown).into_iter().all(|heading| markdown.get(heading.section).is_some())
        );
        let som = serde_json::to_string(&document.to_som(coverage)).unwrap();
        assert!(Som::read(&som).is_some(), "we cannot read our own SOM: {som}");
    }
}
