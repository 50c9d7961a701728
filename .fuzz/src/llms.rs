use gatepost_llms::LlmsTxt;
use gatepost_text::decode;

pub fn llms(bytes: &[u8]) {
    let (file, text) = (LlmsTxt::parse(bytes), decode(bytes, None).text);
    let lines = Vec::from_iter(text.split('\n'));
    for link in file.links() {
        // Findings underline these columns.
        assert!(lines[link.line - 1].get(link.columns.clone()).is_some(), "{link:?}");
        let _ = file.resolve(link, &crate::page_url());
    }
    assert!(file.departures.iter().all(|departure| (1..=lines.len()).contains(&departure.line)));
    if !text.contains(['\0', '\u{FEFF}']) {
        let saved_on_windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        assert_eq!(LlmsTxt::parse(saved_on_windows), file);
    }
}
