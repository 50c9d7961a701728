//! Real files through the whole command.

use std::collections::BTreeMap;
use std::ffi::OsString;

use crate::harness::*;

/// Returns each file's name with its report, in the order of the names.
fn check_each(folder: &str, kind: &str) -> BTreeMap<OsString, String> {
    let check = |entry: std::io::Result<std::fs::DirEntry>| {
        let file = entry.unwrap().path();
        let run = run(&["check", file.to_str().unwrap(), "--as", kind]);
        assert!(run.code < 2 && run.stderr.is_empty(), "{}: {}", file.display(), run.stderr);
        (file.file_name().unwrap().to_owned(), run.stdout)
    };
    std::fs::read_dir(shared(folder)).unwrap().map(check).collect()
}

#[test]
#[ignore = "reads ../shared"]
fn every_real_answer_for_llms_txt_is_checked() {
    assert_eq!(check_each("bodies/files", "llms").len(), 892);
}

/// Each of the named files has the same pattern as an `Allow` and a `Disallow` within one group.
#[test]
#[ignore = "reads ../shared"]
fn every_real_robots_txt_is_checked_and_only_those_with_a_tie_have_a_cancelled_rule() {
    let mut reports = check_each("robots/files", "robots");
    assert_eq!(reports.len(), 1347);
    reports.retain(|_, report| report.contains("[robots-rule-cancelled]"));
    let names = Vec::from_iter(reports.into_keys());
    assert_eq!(
        names,
        [
            "de2025_www.esslinger-zeitung.de.txt",
            "de2025_www.insuedthueringen.de.txt",
            "de2025_www.stuttgarter-nachrichten.de.txt",
            "de2025_www.stuttgarter-zeitung.de.txt",
            "top2024_doubleclick.net.txt",
            "top2024_marketwatch.com.txt",
        ]
    );
}
