use gatepost_page::{Coverage, Som};

pub fn som(bytes: &[u8]) {
    let Some(som) = str::from_utf8(bytes).ok().and_then(Som::read) else { return };
    for coverage in [Coverage::MainContent, Coverage::FullPage] {
        let _ = som.to_markdown(coverage, &crate::page_url());
    }
    assert!(
        som.has_dropped_text(Coverage::FullPage) || !som.has_dropped_text(Coverage::MainContent)
    );
}
