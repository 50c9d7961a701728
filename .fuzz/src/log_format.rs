use std::sync::LazyLock;

use gatepost_crawlers::Registry;
use gatepost_logs::{LogAnalyser, LogSettings, check_log_format};

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::builtin);

/// The input is a format in nginx's syntax on its first line, and then a log.
pub fn log_format(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let Some((Ok(format), log)) =
        text.split_once('\n').map(|(it, log)| (check_log_format(it), log))
    else {
        return;
    };
    let settings = LogSettings { log_format: Some(format), ..LogSettings::new(REGISTRY.clone()) };
    let mut analyser = LogAnalyser::new(&settings);
    analyser.add("log".to_owned(), log.as_bytes());
    if let Ok(report) = analyser.finish() {
        assert!(report.traffic.requests + report.unparsed <= report.lines);
    }
}
