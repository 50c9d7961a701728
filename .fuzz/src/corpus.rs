use std::sync::LazyLock;

use gatepost_crawlers::Registry;
use gatepost_files::Input;
use gatepost_filter::{Columns, Destination, FilterOptions, Judge, JudgeOptions, filter};

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::builtin);

pub fn corpus(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let judge = JudgeOptions {
        censuses: Vec::new(),
        agents: vec!["GPTBot".into()],
        purpose: None,
        as_of: None,
    };
    let columns = Columns { url: None, date: bytes.ends_with(b"}").then(|| "date".into()) };
    let (options, mut output) = (
        FilterOptions { columns, annotates: true, prefers_json: true, ..FilterOptions::default() },
        Vec::new(),
    );
    let destination = Destination::Stream { writer: &mut output, is_terminal: false };
    let Ok(summary) = filter(
        &Input::named(&file),
        &mut Judge::new(judge, &REGISTRY).unwrap(),
        &options,
        destination,
    ) else {
        return;
    };
    // Each row comes out as one line of JSON. Its other values are not parsed, since they may be too large for a number.
    let text = String::from_utf8(output).unwrap();
    assert_eq!(text.lines().count(), summary.all.documents);
    for line in text.lines() {
        assert!(
            serde_json::from_str::<&serde_json::value::RawValue>(line).is_ok()
                && line.contains("\"decision\":\"unknown\""),
            "{line}"
        );
    }
}
