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
    let study = Study::of_sites("a.test\nb.test", &[&sites[0], &sites[1]]);
    study.run(&[]);
    // The junk, the file, and the control's 404.
    assert_eq!(study.ask::<i64>("SELECT count(*) FROM bodies"), 3);
    let body_of = |name: &str| {
        let packed: Vec<u8> = study.ask(&format!(
            "SELECT zstd FROM files JOIN bodies b ON b.id = body_id WHERE file = '{name}'"
        ));
        zstd::decode_all(packed.as_slice()).unwrap()
    };
    assert_eq!((body_of("llms"), body_of("robots").len()), (file.into_bytes(), 8192));
    let exchanges = study.exchanges();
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
    assert!(study.db().execute("UPDATE files SET state = 'present'", []).is_err());
    assert!(study.db().execute("DELETE FROM observations", []).is_err());
}

#[test]
fn a_file_that_is_not_ours_or_is_newer_is_refused_and_left_untouched() {
    let [text, database, newer] = ["a.test"; 3].map(|list| Study::of_sites(list, &[]));
    std::fs::write(text.path(), "1,a.test\n".repeat(100)).unwrap();
    database.db().execute_batch("CREATE TABLE notes (text)").unwrap();
    newer.run(&[]);
    newer.db().pragma_update(None, "user_version", 2).unwrap();
    for (study, cause) in [
        (text, "not a gatepost census"),
        (database, "not a gatepost census"),
        (newer, "needs a newer gatepost"),
    ] {
        let before = std::fs::read(study.path()).unwrap();
        for run in [study.try_run(&[]), study.export()] {
            assert!(run.code == 2 && run.stderr.contains(cause), "{}", run.stderr);
        }
        assert!(std::fs::read(study.path()).unwrap() == before);
    }
    assert!(Study::of_sites("", &[]).export().stderr.contains("does not exist"));
}

#[test]
fn every_table_and_column_is_documented() {
    let study = Study::of_sites("a.test", &[]);
    study.run(&[]);
    let docs = std::fs::read_to_string(project().join("docs/census-schema.md")).unwrap();
    let columns: String = study.ask("SELECT group_concat(t.name || '.' || c.name) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'");
    for (table, column) in columns.split(',').map(|name| name.split_once('.').unwrap()) {
        let section = docs
            .split("\n### ")
            .find(|section| section.starts_with(&format!("`{table}`")))
            .expect(table);
        assert!(section.contains(&format!("`{column}`")), "{table}.{column}");
    }
}
