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
