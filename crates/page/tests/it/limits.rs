//! Pages that are built to take long.

use gatepost_page::{MAX_HTML_BYTES, PageError};

use super::*;

#[test]
fn each_limit_has_its_own_error() {
    let attributes = String::from_iter((0..50_000).map(|nth| format!(" a{nth}")));
    let reopened = String::from_iter((0..500).map(|nth| format!("<b id={nth}>")));
    for (html, error) in [
        ("<div>".repeat(200_000), PageError::TooDeep),
        ("<table><td>".repeat(200_000), PageError::TooDeep),
        (format!("<p{attributes}>"), PageError::TooManyAttributes),
        (format!("<p>{reopened}{}", "<p>x".repeat(100_000)), PageError::TooManyNodes),
        (
            String::from_iter((0..50_000).map(|nth| format!("<body a{nth}>"))),
            PageError::TooManyAttributes,
        ),
        ("<span>".repeat(1900) + &"</x>".repeat(1_000_000), PageError::TooTangled),
        (" ".repeat(MAX_HTML_BYTES + 1), PageError::TooLarge),
    ] {
        assert_eq!(Document::parse(&html, &"https://a.test".parse().unwrap()).err(), Some(error));
    }
}

#[test]
fn nesting_within_the_limit_keeps_its_text_and_the_stack() {
    for tag in ["<div>", "<blockquote>", "<ul><li>", "<b>", "<table><td>"] {
        let document = parse(&format!("{}deep <script>no</script>", tag.repeat(450)));
        let markdown = document.to_markdown(Coverage::MainContent);
        assert!(markdown.contains("deep") && markdown.len() < 100, "{markdown}");
        assert!(
            serde_json::to_string(&document.to_som(Coverage::FullPage)).unwrap().contains("deep")
        );
    }
}
