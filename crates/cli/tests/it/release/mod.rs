//! What a release promises: its flags, its JSON keys, and that what it stored can be opened.

mod help;
mod shapes;
mod stored;

use tempfile::TempDir;

use crate::harness::*;

/// A copy of all that a release stored.
fn restored() -> TempDir {
    let (stored, work) = (project().join("crates/cli/tests/stored"), folder(&[]));
    for entry in
        walkdir::WalkDir::new(&stored).into_iter().flatten().filter(|it| it.path().is_file())
    {
        let copy = work.path().join(entry.path().strip_prefix(&stored).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::copy(entry.path(), copy).unwrap();
    }
    work
}

/// `line` is split at spaces.
fn run_line(work: &TempDir, line: &str) -> Run {
    run_in(work.path(), &Vec::from_iter(line.split_whitespace()), b"")
}
