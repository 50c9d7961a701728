//! Real files through the whole command.

use crate::harness::*;

fn check_each(folder: &str, kind: &str) -> usize {
    let files: Vec<_> =
        std::fs::read_dir(shared(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    for file in &files {
        let run = run(&["check", file.to_str().unwrap(), "--as", kind]);
        assert!(run.code < 2 && run.stderr.is_empty(), "{}: {}", file.display(), run.stderr);
    }
    files.len()
}

#[test]
#[ignore = "reads ../shared"]
fn every_real_robots_txt_is_checked() {
    assert_eq!(check_each("robots/files", "robots"), 1347);
}

#[test]
#[ignore = "reads ../shared"]
fn every_real_answer_for_llms_txt_is_checked() {
    assert_eq!(check_each("bodies/files", "llms"), 892);
}

/// Each of these has the same pattern as an `Allow` and a `Disallow` within one group.
#[test]
#[ignore = "reads ../shared"]
fn only_the_real_files_with_a_tie_have_a_cancelled_rule() {
    let files =
        std::fs::read_dir(shared("robots/files")).unwrap().map(|entry| entry.unwrap().path());
    let with_ties = files.filter(|file| {
        run(&["check", file.to_str().unwrap(), "--as=robots"])
            .stdout
            .contains("[robots-rule-cancelled]")
    });
    let mut names = Vec::from_iter(with_ties.map(|file| file.file_name().unwrap().to_owned()));
    names.sort();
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
