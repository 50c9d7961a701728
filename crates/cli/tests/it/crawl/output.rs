//! Chunks, and the folder of Markdown files.

use super::*;

#[test]
fn chunks_come_from_the_file_with_no_request() {
    let rows = "<tr><td>Sencha<td>70".repeat(40);
    let html = format!(
        "<h1>Tea</h1><p>Hello.<h2 id=heat>Water</h2><table><tr><th>Tea<th>Degrees{rows}</table>"
    );
    let crawl = Crawl::of([("/", Reply::html("Tea", &html))]);
    crawl.run("/", &[]).succeeded();
    let requests = crawl.site.seen().len();
    let chunks = crawl.run("/", &["--offline", "--format=jsonl", "--chunk-tokens=80"]).json_lines();
    assert!(chunks.len() > 3 && crawl.site.seen().len() == requests);
    for (nth, chunk) in chunks.iter().enumerate().skip(1) {
        assert_eq!(
            (&chunk["chunk"], &chunk["anchor"], &chunk["headings"][1]),
            (&nth.into(), &"heat".into(), &"Water".into())
        );
        assert!(
            chunk["tokens"].as_u64() <= Some(80)
                && chunk["content"].as_str().unwrap().contains("Degrees")
        );
    }
    crawl.run("/", &["--chunk-tokens=80"]).assert_refused("--format jsonl");
}

#[test]
#[cfg(unix)]
fn no_file_is_written_outside_the_folder_or_over_the_users_own() {
    let paths = ["/..%2f..%2fescaped", "/linked/a", "/notes", "/A", "/a", "/a?b=/../c"];
    let crawl = Crawl::of(
        paths
            .map(|path| (path, linking(&path.replace('/', "_"), &[])))
            .into_iter()
            .chain([("/", linking("Home", &paths))]),
    );
    let (work, out) = (crawl.work.path(), crawl.work.path().join("deep/out"));
    std::fs::create_dir_all(&out).unwrap();
    std::os::unix::fs::symlink(work, out.join("linked")).unwrap();
    std::fs::write(out.join("notes.md"), "Mine").unwrap();
    let files = || {
        let all = walkdir::WalkDir::new(work).into_iter().flatten().map(|it| it.into_path());
        Vec::from_iter(all.filter(|it| it.extension() == Some("md".as_ref())))
    };
    let run = crawl.run("/", &["--out=deep/out"]).succeeded();
    assert!(
        run.stderr.contains("5 Markdown files") && run.stderr.contains("notes.md"),
        "{}",
        run.stderr
    );
    assert!(
        files().len() == 6 && files().iter().all(|it| it.parent() == Some(&out)),
        "{:?}",
        files()
    );
    let read = |name: &str| std::fs::read_to_string(out.join(name)).unwrap();
    assert_eq!(read("notes.md"), "Mine");
    assert_eq!(
        read("index.md"),
        "---\nurl: \"http://site.test/\"\ntitle: \"Home\"\n---\n\n# Home\n\nAll about Home.\n"
    );

    crawl.set("/A", None);
    crawl.run("/", &[]).succeeded();
    crawl.run("/", &["--out=deep/out"]).succeeded();
    assert_eq!(files().len(), 5);
}
