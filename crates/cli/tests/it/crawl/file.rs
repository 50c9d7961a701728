//! A crawl's file that cannot be used.

use super::*;

#[test]
fn a_file_that_is_not_this_crawl_is_left_alone() {
    let crawl = Crawl::of([("/a/", linking("A", &[]))]);
    let path = crawl.work.path().join("crawl.db");
    let census = std::fs::read(project().join("crates/cli/tests/stored/census-1.db")).unwrap();
    for foreign in [&b"some notes of the user's own"[..], &census] {
        std::fs::write(&path, foreign).unwrap();
        crawl.run("/a/", &[]).assert_refused("is not a gatepost crawl");
        crawl.search(&["a"]).assert_refused("is not a gatepost crawl");
        assert_eq!(std::fs::read(&path).unwrap(), foreign);
    }
    std::fs::remove_file(&path).unwrap();
    crawl.run("/a/", &[]).succeeded();
    crawl.run("/b/", &[]).assert_refused("holds a crawl of http://site.test/a/");
    let lock = gatepost_files::WriterLock::take(&path).unwrap();
    crawl.run("/a/", &[]).assert_refused("in use by another crawl");
    drop(lock);
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 2).unwrap();
    crawl.search(&["a"]).assert_refused("needs a newer gatepost");
}
