//! The file itself.

use super::*;

#[test]
fn a_body_is_stored_once_and_of_long_junk_only_the_start() {
    let (file, junk) = (listing(&["/a.md"; 2000]), Reply::html("Home", &"Words. ".repeat(9000)));
    let sites = ["a.test", "b.test"].map(|name| {
        Site::named(name)
            .at("/robots.txt", junk.clone())
            .at("/llms.txt", Reply::text(file.clone()))
            .start()
    });
    let fixture = Fixture::of_sites("a.test\nb.test", &[&sites[0], &sites[1]]);
    fixture.run(&[]);
    // The junk, the file, and the control's 404.
    assert_eq!(fixture.ask::<i64>("SELECT count(*) FROM bodies"), 3);
    let body_of = |name: &str| {
        let packed: Vec<u8> = fixture.ask(&format!(
            "SELECT zstd FROM files JOIN bodies b ON b.id = body_id WHERE file = '{name}'"
        ));
        zstd::decode_all(packed.as_slice()).unwrap()
    };
    assert_eq!((body_of("llms"), body_of("robots").len()), (file.into_bytes(), 8192));
    let exchanges = fixture.exchanges();
    let ends: Value = exchanges
        .as_array()
        .unwrap()
        .iter()
        .map(|exchange| json!([exchange["role"], exchange["response"]["end"]]))
        .collect();
    assert_eq!(
        ends,
        json!([
            ["unanswered", null],
            ["robots", "trimmed"],
            ["llms", "complete"],
            ["llms_control", "complete"]
        ])
    );
    assert!(fixture.db().execute("UPDATE files SET status = 200", []).is_err());
    assert!(fixture.db().execute("DELETE FROM observations", []).is_err());
}

#[test]
fn a_missing_foreign_damaged_or_newer_file_is_refused_and_left_untouched() {
    let fixture = Fixture::of_sites(&names(300), &[]);
    std::fs::write(fixture.file("labels"), "domain,state\nd0.test,absent").unwrap();
    fixture.run(&[]);
    let good = std::fs::read(fixture.path()).unwrap();
    let after = |sql: &str| {
        fixture.db().execute_batch(sql).unwrap();
        let bytes = std::fs::read(fixture.path()).unwrap();
        std::fs::write(fixture.path(), &good).unwrap();
        bytes
    };
    let scrambled = [&good[..4096], &vec![0x55; good.len() - 4096]].concat();
    let files = [
        ("1,a.test\n".repeat(100).into_bytes(), "not a gatepost census"),
        (after("PRAGMA application_id = 0"), "not a gatepost census"),
        (after("PRAGMA user_version = 3"), "needs a newer gatepost"),
        (after("PRAGMA foreign_keys = off; DROP TABLE files"), "is damaged"),
        (good[..good.len() / 2].to_vec(), "is damaged"),
        (scrambled, "is damaged"),
    ];
    let commands = || {
        let reading = [
            "report",
            "export",
            "show d0.test",
            "sample",
            "reanalyze",
            "crosscheck --labels=labels",
            "diff run.db",
        ];
        reading
            .map(|command| fixture.try_read(command))
            .into_iter()
            .chain([fixture.try_probe("recheck --state=unreachable")])
    };
    for (bytes, cause) in files {
        std::fs::write(fixture.path(), &bytes).unwrap();
        commands().chain([fixture.try_run(&[])]).for_each(|run| run.assert_refused(cause));
        assert!(std::fs::read(fixture.path()).unwrap() == bytes, "{cause}");
    }
    std::fs::remove_file(fixture.path()).unwrap();
    commands().for_each(|run| run.assert_refused("does not exist"));
    assert_eq!(std::fs::read_dir(fixture.folder.path()).unwrap().count(), 2);
}

#[test]
fn a_body_that_has_rotted_is_not_judged() {
    let fixture = Fixture::of_numbered(1, |_, seen| serving(seen, llms_txt()));
    fixture.run(&[]);
    fixture
        .db()
        .execute("UPDATE bodies SET zstd = ?", [zstd::bulk::compress(b"rot", 1).unwrap()])
        .unwrap();
    for command in ["reanalyze", "report", "show d0.test"] {
        fixture.try_read(command).assert_refused("does not match its hash");
    }
}

#[test]
fn every_table_and_column_is_documented() {
    let fixture = Fixture::of_sites("a.test", &[]);
    fixture.run(&[]);
    let docs = std::fs::read_to_string(project().join("docs/census-schema.md")).unwrap();
    let columns: String = fixture.ask("SELECT group_concat(t.name || '.' || c.name) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'");
    for (table, column) in columns.split(',').map(|name| name.split_once('.').unwrap()) {
        let section = docs
            .split("\n### ")
            .find(|section| section.starts_with(&format!("`{table}`")))
            .expect(table);
        assert!(section.contains(&format!("`{column}`")), "{table}.{column}");
    }
}

#[test]
fn a_run_waits_while_another_program_writes_to_its_file() {
    let web = Web::start(WebPlan { latency: 100, ..plain(100) });
    let fixture = Fixture::of_web(&web);
    let running = fixture.spawn(&["--concurrency=8"]);
    let stored = || fixture.db().query_row("SELECT 1 FROM observations", [], |_| Ok(())).is_ok();
    wait_until(|| fixture.path().exists() && stored());
    let other = fixture.db();
    other.execute_batch("BEGIN IMMEDIATE; CREATE INDEX mine ON domains (rank)").unwrap();
    std::thread::sleep(Duration::from_millis(1500));
    other.execute_batch("COMMIT").unwrap();
    running.finish().succeeded();
    fixture.assert_matches_truth(&web);
}
